import type { Inventory, Scope } from "@/server/inventory/inventory";
import type { Kind } from "@/server/model/fact";
import type { KubeObject } from "@/server/model/kubernetes/object";
import type { Claim } from "@/server/model/kubernetes/storage";
import { describeRef, refKey, refOf, type Ref } from "@/server/model/ref";
import type { Holder, Volume } from "@/server/model/volume";
import { capitalize } from "@/server/model/words";
import type { Reconciler, StopAndStart } from "./reconciler";
import type { Replication } from "./replica";
import type { UnsearchedKinds } from "./search/kinds";

/** What we know of one operator, or of one built-in way to want a volume. */
export interface HolderSource {
  /** Unique among them all. */
  id: string;
  /** The kinds that it adds to what we read. */
  kinds?: readonly Kind[];
  /** The kinds that the search of custom resources must pass over. */
  unsearched?: readonly UnsearchedKinds[];
  /** Asked only of claims that no active pod uses. */
  holdsClaim?(claim: Claim, cluster: Scope): Holder[];
  /** Asked of every volume that nothing uses, whatever its head. */
  holdsVolume?(volume: Volume, inventory: Inventory): Holder[];
  /** A sentence, if it would bring this claim back empty after a delete. */
  recreates?(claim: Claim, cluster: Scope): string | null;
  /** If it keeps this claim's size in a record of its own: what a patch would upset, and where to set `size` instead. */
  ownsSize?(claim: Claim, size: string, cluster: Scope): string | null;
  /** If it would undo a change to this claim or workload. */
  reconciles?(object: KubeObject, cluster: Scope): Reconciler | null;
  /** If `owner` is one of its objects: how a person makes it stop running or scaling pods, and keep their claims. */
  stopAndStart?(owner: Ref, kubectl: string): StopAndStart | null;
  /** Asked of a VolumeSnapshot or a VolumeSnapshotContent. */
  holdsSnapshot?(snapshot: KubeObject, cluster: Scope): Holder[];
  /** For an operator that rebuilds a replica once its claims and its pod are gone. */
  replication?: Replication;
}

/** A holder that is an object. */
export function heldBy(object: Ref, reason: string, { overrulable = true } = {}): Holder {
  return {
    id: object.uid ?? refKey(object),
    ref: refOf(object),
    title: capitalize(describeRef(object)),
    reason,
    overrulable,
  };
}

/** A holder that is known only from a label, an annotation or a field. Give `name` if the title has one and `id` does not. */
export function heldByMark(id: string, title: string, reason: string, name?: string): Holder {
  return { id, title, reason, overrulable: true, ...(name && { name }) };
}
