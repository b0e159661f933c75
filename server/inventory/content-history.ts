import type { KubeObject } from "@/server/model/kubernetes/object";
import { defineTopic } from "@/server/model/notes";
import type { Idle } from "@/server/model/volume";
import type { Inventory } from "./inventory";

/** By the UID of a snapshot content that we have seen wanted. `wantedUntil` is null while it still is. */
export const ContentHistories = defineTopic<{ place: string; wantedUntil: number | null }>("snapshot-content");

/** For a snapshot or a content that nothing wants now. If it was wanted when we last looked, that ended just now. */
export function idleOfSnapshot(object: KubeObject, inventory: Inventory): Idle {
  const history = inventory.recall(ContentHistories, object.uid);
  return history
    ? { since: history.wantedUntil ?? inventory.now, known: true, basis: "the last time Unberth saw it wanted" }
    : { since: object.createdAt, known: false, basis: "its creation" };
}
