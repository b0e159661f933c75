import type { Inventory } from "@/server/inventory/inventory";
import type { Ref } from "@/server/model/ref";
import type { Timing } from "./change";
import type { RecordBatch, When } from "./record-batch";
import type { Stamp } from "./volume-record";

/** All that applying a change may know. */
export interface Context {
  batch: RecordBatch;
  inventory: Inventory;
  /** When the last watch period ended that covered such an object. */
  watchedUntil(object: Omit<Ref, "name">): number | null;
}

/** False if another replica has recorded a later state. Time counts too, since a restored etcd repeats its versions. */
export function isNews({ version = 0, asOf }: Timing, stamp: Stamp): boolean {
  return version > (stamp.version ?? 0) || asOf >= stamp.seenAt;
}

/** `lastKnown` is a time at which the change had certainly not happened yet. */
export function whenOf({ at, missedSince }: Timing, watchedUntil: number | null, lastKnown: number): When {
  if (missedSince === undefined) return { at };
  return { at, notBefore: Math.min(at, Math.max(lastKnown, Math.min(watchedUntil ?? 0, missedSince))) };
}
