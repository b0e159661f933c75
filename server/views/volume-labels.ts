import { lastSeenKey, LastSeenNotes, type LastSeen } from "@/server/inventory/last-seen";
import { claimNamedBy, claimOf, formerLinksOf } from "@/server/inventory/volume-names";
import { zonesOf } from "@/server/inventory/zones";
import type { InventoryService } from "@/server/inventory-service/inventory-service";
import { isActor } from "@/server/model/actor";
import { PersistentVolumes } from "@/server/model/kubernetes/storage";
import { qualifiedName, uniqueRefs, type Ref } from "@/server/model/ref";
import { shortKind } from "@/server/model/short-kind";
import type { Volume } from "@/server/model/volume";
import { byIdentity } from "./memo";
import { searchText } from "./text-search";

/** What people call a volume: a disk goes by the name that its console shows. */
export function nameOf({ head, disks }: Volume): string {
  return disks.find((disk) => disk.uid === head.uid)?.displayName || head.name;
}

/** What a page calls a volume: the name of its PVC, present or past, since a PV's or a disk's is mostly a UUID. */
export function titleOf(volume: Volume, inventoryService: InventoryService): string {
  return volume.claim?.name ?? formerClaimOf(volume, inventoryService)?.name ?? actorOf(volume)?.name ?? nameOf(volume);
}

/** An actor's disk has no PVC, so it goes by its actor. */
function actorOf(volume: Volume): Ref | undefined {
  return volume.claim ? undefined : actorsOf(volume).find(isActor);
}

/** What the top of its chain is, so that one that is only named after a PVC does not pass for it. */
export function describeHead(volume: Volume, inventoryService: InventoryService): string {
  const kind = shortKind(volume.head.kind);
  if (!formerClaimOf(volume, inventoryService)) return actorOf(volume) ? `${kind} of this actor` : kind;
  // Only these phases prove that the PVC is gone. Otherwise it may just be unread.
  const isReleased = ["Released", "Failed"].includes(volume.pv?.status.phase ?? "");
  return isReleased ? "PV of a deleted PVC" : `${kind}, named after its PVC`;
}

export function handleOf({ pv, disks, unlistedDisk }: Volume): string | null {
  return disks[0]?.name ?? pv?.spec.csi?.volumeHandle ?? unlistedDisk ?? null;
}

/** The workloads and actors that name it, those that use it now first. */
export const actorsOf = byIdentity(({ users }: Volume): Ref[] =>
  uniqueRefs(
    users
      .filter(({ helper }) => !helper)
      .toSorted((a, b) => Number(b.active) - Number(a.active))
      .map(({ workload }) => workload),
  ),
);

/** The last claim of a volume that has none now. */
export function formerClaimOf(volume: Volume, inventoryService: InventoryService): Ref | null {
  return volume.claim ? null : claimOf(volume, inventoryService.inventory());
}

/** The claim that an Available PV waits for, as `namespace/name`. */
export function reservationOf({ claim, pv }: Volume): string | undefined {
  const { namespace, name } = pv?.spec.claimRef ?? {};
  return pv && !claim && name && !claimNamedBy(pv) ? qualifiedName({ namespace, name }) : undefined;
}

/** The last PV of a volume that has none now. */
export function formerPvOf(volume: Volume, inventoryService: InventoryService): Ref | null {
  if (volume.claim || volume.pv) return null;
  return (
    formerLinksOf(volume, inventoryService.inventory()).find(({ kind }) => kind === PersistentVolumes.kind) ?? null
  );
}

/** Who had a volume that nobody has now: the workload that we last saw on it, else its former claim. */
export function lastOwnerOf(volume: Volume, inventoryService: InventoryService): Ref | null {
  if (volume.users.some(({ helper }) => !helper)) return null;
  const lastSeenNote = inventoryService.facts.note(LastSeenNotes.id, lastSeenKey(volume)) as unknown as
    LastSeen | undefined;
  const [workload, claim] = [
    volume.pastWithheld ? null : lastSeenNote?.lastWorkload,
    formerClaimOf(volume, inventoryService),
  ];
  // A leaked disk may have been seen on a machine, which says less of whose it was.
  return workload?.namespace ? workload : (claim ?? workload ?? null);
}

/** The PV's word comes first, since the scheduler goes by it. */
export function zonesOfVolume({ pv, disks }: Volume): string[] {
  const named = pv ? zonesOf(pv) : [];
  const read = disks.flatMap(({ zone, setup }) => (setup?.replicaZones.length ? setup.replicaZones : (zone ?? [])));
  return named.length > 0 ? named : [...new Set(read)];
}

/** Where a PV keeps its data, when that is no disk. */
export function pathOf({ pv }: Volume): string | undefined {
  const { local, hostPath, nfs } = pv?.spec ?? {};
  return local?.path ?? hostPath?.path ?? (nfs && `${nfs.server}:${nfs.path}`);
}

/** Every name by which a volume can be found, with what it is the name of. */
export function namesOf(volume: Volume, inventoryService: InventoryService): [what: string, name: string][] {
  const { claim, pv, backend, disks, users, nodes, storageClass } = volume;
  const [owner, former] = [lastOwnerOf(volume, inventoryService), formerClaimOf(volume, inventoryService)];
  const names: [string, string | null | undefined][] = [
    ["PVC", claim && qualifiedName(claim)],
    ["PV", pv?.name],
    ["disk", handleOf(volume)],
    ...disks.flatMap(({ name, displayName }) =>
      [name, displayName].map((text): [string, string | null] => ["disk", text]),
    ),
    [backend?.kind ?? "", backend && qualifiedName(backend)],
    [volume.head.kind, qualifiedName(volume.head)],
    ...users.flatMap(({ ref, workload }) =>
      [workload, ref].map((user): [string, string] => [user.kind, qualifiedName(user)]),
    ),
    ...nodes.map((node): [string, string] => ["node", node]),
    ...users.map(({ worker }): [string, string | undefined] => ["worker", worker]),
    ...disks.flatMap(({ attachments }) => attachments.map(({ machine }): [string, string] => ["machine", machine])),
    ["former PVC", former && qualifiedName(former)],
    ["reserved for", reservationOf(volume)],
    ["former PV", formerPvOf(volume, inventoryService)?.name],
    ["last used by", owner && qualifiedName(owner)],
    ["StorageClass", storageClass],
    ["path", pathOf(volume)],
    ...disks.map(({ uid }): [string, string] => ["disk id", uid]),
    ["UID", volume.head.uid],
  ];
  return names.filter((pair): pair is [string, string] => Boolean(pair[1]));
}

export const searchTextOf = byIdentity((volume: Volume, inventoryService: InventoryService): string =>
  searchText(namesOf(volume, inventoryService).map(([, name]) => name)),
);
