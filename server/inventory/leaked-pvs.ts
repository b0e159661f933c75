import { defineKind, type Fact } from "@/server/model/fact";
import { sha256 } from "@/server/model/hash";
import { PersistentVolumes, type PersistentVolume } from "@/server/model/kubernetes/storage";
import { defineTopic, noteOn, type Note } from "@/server/model/notes";
import type { Ref } from "@/server/model/ref";
import { handleOfPv } from "./disk-handles";
import type { Inventory } from "./inventory";
import type { SavedPv } from "./kept-records";
import { placeOfNotes } from "./last-seen";
import { disksFor, pvsOnStorageOf } from "./links";
import { haveSameRoot, keysToFindUsersOf } from "./storage-keys";

/** A PV with policy Retain that was deleted outside Unberth, so that nothing is left to tell of its disk. */
export interface LeakedPv {
  /** Its cluster, as `placeOfNotes` gives it. A source's id can change. */
  place: string;
  uid: string;
  pv: SavedPv;
  /** The fields of its spec whose values looked like secrets, and were not kept. */
  leftOut: string[];
  handle: string | null;
  owner: string | null;
  deletedAt: number;
  /** Set when it went while we were not watching. */
  notBefore?: number;
}

/** By `leakKey`. */
export const LeakedPvs = defineTopic<LeakedPv>("leaked-pv");

/** No source has this kind. It gives the rule something to be asked of, and plans a target that no new PV can shadow. */
export const DeletedPvs = defineKind<Fact>({
  system: "kubernetes",
  kind: "DeletedPersistentVolume",
  plural: "deleted PVs",
  namespaced: false,
});

/** What stands for a note in the findings cache. */
export function factOfLeak(key: string): Fact {
  return { source: "", kind: DeletedPvs.kind, name: key, uid: key, createdAt: null };
}

/** As it was, for whatever asks where a PV's storage is. */
export function asPv({ uid, pv }: Pick<LeakedPv, "uid" | "pv">, source: string): PersistentVolume {
  const record = { source, kind: PersistentVolumes.kind, apiVersion: "v1", uid, resourceVersion: "" };
  return { ...record, ...pv, createdAt: null, deletedAt: null, owners: [], status: {} };
}

/** By the storage, so that a later PV on the same disk takes the earlier one's place. */
export function leakKey(pv: PersistentVolume, inventory: Inventory): string {
  const [storage = pv.uid] = keysToFindUsersOf(pv, inventory.registry);
  return sha256(`${placeOfNotes(pv.source, inventory)}|${storage}`);
}

/** The PV as it was in the source that now reads its cluster, if one does. */
export function leakedPvOf(leak: LeakedPv, inventory: Inventory): PersistentVolume | undefined {
  const sources = inventory.sources("kubernetes").filter(({ live }) => live);
  const source = sources.find(({ id }) => placeOfNotes(id, inventory) === leak.place);
  return source && asPv(leak, source.id);
}

/** A PV that stands on the same storage now, in this cluster or another. A path on a node means nothing in another. */
export function successorOf(pv: PersistentVolume, inventory: Inventory): Ref | undefined {
  const isSame = (other: PersistentVolume): boolean =>
    other.uid !== pv.uid && haveSameRoot(pv, other, inventory.registry);
  const peers = pv.spec.local || pv.spec.hostPath ? [] : inventory.peers(pv, "kubernetes");
  const live = peers.filter(({ source }) => source !== pv.source && inventory.source(source)?.live);
  return (
    pvsOnStorageOf(inventory.at(pv), pv).find(isSame) ??
    inventory.optional(() => live.flatMap((peer) => pvsOnStorageOf(peer, pv).find(isSame) ?? []))[0]
  );
}

/** Whether its storage shows among the volumes, under another PV or as a disk that a cloud lists. */
export function isAccountedFor(pv: PersistentVolume, inventory: Inventory): boolean {
  const handle = handleOfPv(pv, inventory.registry);
  const disks = handle ? inventory.optional(() => disksFor(inventory, pv, handle)) : [];
  return disks.some(({ source }) => inventory.source(source)?.live) || successorOf(pv, inventory) !== undefined;
}

export function lapsedLeakNotes(inventory: Inventory): Note[] {
  return [...inventory.recallAll(LeakedPvs)].flatMap(([key, leak]) => {
    const pv = leakedPvOf(leak, inventory);
    return pv && isAccountedFor(pv, inventory) ? noteOn(LeakedPvs, key, null) : [];
  });
}
