import { isComplete, newestChangeIn } from "@/server/model/contents";
import { defineTopic } from "@/server/model/notes";
import type { Volume } from "@/server/model/volume";
import { MINUTE } from "@/server/model/words";
import { idleOf } from "./idle-time";
import { inspectionOf, type Inspection } from "./inspections";
import type { Inventory } from "./inventory";
import { lastSeenKey, watchedPlace } from "./last-seen";
import { hadWatchBegun } from "./watch-history";

/** A change to a volume's files that no use which we know of explains. */
export interface UnseenWrite {
  at: number;
  /** When the look that found it began. */
  foundAt: number;
  /**
   * `unwatched`: it may be from an ordinary pod that came while we were not reading.
   * `hidden`: we would have seen a pod, so the writer is something else, and we cannot see it stop.
   * `future`: the storage's clock is ahead, so there is no telling when it was.
   */
  kind: "unwatched" | "hidden" | "future";
}

/** By `lastSeenKey`. A later look replaces the inspection, and may have missed the file. */
export const UnseenWrites = defineTopic<UnseenWrite & { place: string }>("unseen-write");

/** A policy with a short `idleFor` is no reason to overlook a writer. */
function graceOf({ settings, configured }: Inventory): number {
  return Math.max(settings.graceMs, configured.graceMs);
}

/** Files are dated by the clock of a node or a file server. A short grace period has no room for much of a difference. */
function clockSlack({ settings }: Inventory): number {
  return Math.min(5 * MINUTE, settings.graceMs / 10);
}

function wasWatchedAt(time: number, { head, namespace }: Volume, inventory: Inventory): boolean {
  return hadWatchBegun(watchedPlace(head.source, inventory, namespace), time, inventory);
}

/** A PV's release only bounds its last use. It explains nothing at a time when we would have seen that use. */
function withoutRelease(volume: Volume): Volume {
  const { pv } = volume;
  return pv ? { ...volume, pv: { ...pv, status: { ...pv.status, lastPhaseTransitionTime: undefined } } } : volume;
}

/** Whether it is no later than the last use that we know of. The idle time then counts from that use. */
export function isExplained(changedAt: number, volume: Volume, inventory: Inventory): boolean {
  const { since } = idleOf(
    wasWatchedAt(changedAt, volume, inventory) ? withoutRelease(volume) : volume,
    inventory,
    "use",
  );
  return changedAt <= (since ?? -Infinity) + clockSlack(inventory);
}

function wouldHaveSeenPod(at: number, volume: Volume, inventory: Inventory): boolean {
  return wasWatchedAt(at, volume, inventory) || idleOf(volume, inventory, "use").known;
}

function foundBy(inspection: Inspection, volume: Volume, inventory: Inventory): UnseenWrite | undefined {
  const [at, foundAt] = [newestChangeIn(inspection), inspection.at];
  if (at === null || at + graceOf(inventory) <= foundAt) return undefined;
  if (at > foundAt + inspection.tookMs + clockSlack(inventory)) return { at, foundAt, kind: "future" };
  return { at, foundAt, kind: wouldHaveSeenPod(at, volume, inventory) ? "hidden" : "unwatched" };
}

/**
 * The write that keeps a volume from being an orphan, if a look inside has found one within the grace period. A part
 * of a walk is enough to find one, and only a whole one shows that the writer has stopped.
 */
export function unseenWriteOn(volume: Volume, inventory: Inventory): UnseenWrite | undefined {
  const inspection = inspectionOf(volume, inventory);
  if (!inspection || graceOf(inventory) === 0) return undefined;
  const found = foundBy(inspection, volume, inventory);
  const noted = inventory.recall(UnseenWrites, lastSeenKey(volume));
  const stands = noted && (found?.at === noted.at || (!isComplete(inspection) && (found?.at ?? 0) < noted.at));
  const write = stands ? noted : found;
  if (!write || isExplained(write.at, volume, inventory)) return undefined;
  return write.kind === "unwatched" && inventory.isOlderThan(write.at, graceOf(inventory)) ? undefined : write;
}
