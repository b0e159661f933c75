import type { Registry } from "@/server/extension-points/registry";
import { backendOfDriver, backendOfObject } from "@/server/inventory/backends";
import { handleOfDisk, handleOfPv, type DiskHandle } from "@/server/inventory/disk-handles";
import type { Inventory } from "@/server/inventory/inventory";
import { pvsOnSameStorage } from "@/server/inventory/links";
import { keysToFindUsersOf } from "@/server/inventory/storage-keys";
import { placesOf } from "@/server/inventory/storage-places";
import type { Fact } from "@/server/model/fact";
import { isRecord } from "@/server/model/json";
import type { KubeObject } from "@/server/model/kubernetes/object";
import type { PersistentVolume } from "@/server/model/kubernetes/storage";
import { isDisk, isPv, shortHash } from "./traits";

type Spec = PersistentVolume["spec"];

const NOT_A_SOURCE = new Set(["capacity", "claimRef", "nodeAffinity"]);

/** A CSI driver's name, or the field of an in-tree volume: "nfs". */
export function driverOf(spec: Spec): string | null {
  const fields = Object.entries<unknown>(spec);
  return spec.csi?.driver ?? fields.find(([key, value]) => isRecord(value) && !NOT_A_SOURCE.has(key))?.[0] ?? null;
}

/** What the storage's own admin would look for, best first. */
export function handlesOf(pv: PersistentVolume, registry: Registry): string[] {
  const { csi, nfs, local, hostPath } = pv.spec;
  const places = placesOf(pv.spec, registry).map(({ host, folders }) =>
    folders ? `${host}:/${folders.join("/")}` : host.replace(/^other:/, ""),
  );
  const own = [
    handleOfPv(pv, registry)?.id,
    csi?.volumeHandle,
    nfs && `${nfs.server}:${nfs.path}`,
    (local ?? hostPath)?.path,
  ];
  return [...own.flatMap((handle) => handle || []), ...places];
}

function partsOfStorage(link: Fact, registry: Registry): unknown[] {
  const ofDisk = ({ provider, id }: DiskHandle): string[] => [provider, id.toLowerCase()];
  if (isDisk(link)) return ofDisk(handleOfDisk(link));
  if (!isPv(link)) {
    const backend = backendOfObject(link, registry);
    return [link.source, backend?.driver, backend?.describe(link as KubeObject).handle?.toLowerCase() ?? link.uid];
  }
  const [handle, { csi }] = [handleOfPv(link, registry), link.spec];
  if (handle) return ofDisk(handle);
  if (csi && backendOfDriver(csi.driver, registry)) return [link.source, csi.driver, csi.volumeHandle?.toLowerCase()];
  const keys = keysToFindUsersOf(link, registry);
  return [link.source, keys.length > 0 ? keys : link.uid];
}

/** The same for a PV and for the disk or the backend's object that it stands on. */
export function storageIdOf(link: Fact, registry: Registry): string {
  return shortHash(partsOfStorage(link, registry));
}

/** Whether a path is all that names it. A provisioner of local disks wipes one, and offers the same path again. */
export function isOnlyAPath(pv: PersistentVolume, registry: Registry): boolean {
  return !pv.spec.csi && !handleOfPv(pv, registry);
}

export function sharesStorage(pv: PersistentVolume, inventory: Inventory): boolean {
  return !pvsOnSameStorage(inventory, pv).next().done;
}
