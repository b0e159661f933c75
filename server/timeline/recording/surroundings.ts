import { isBeyondNamespaces, isObservedElsewhere } from "@/server/findings/elsewhere";
import { backendVolumeOf, pvsOfBackendVolume } from "@/server/inventory/backends";
import { volumeOf } from "@/server/inventory/chains";
import { handleOfPv } from "@/server/inventory/disk-handles";
import { pvsOfDisk } from "@/server/inventory/disks/clusters";
import type { Inventory } from "@/server/inventory/inventory";
import { disksFor } from "@/server/inventory/links";
import { isScratch } from "@/server/inventory/scratch";
import { isOnRecord, Visits } from "@/server/inventory/visits";
import { ownerOf } from "@/server/inventory/volume-owner";
import type { Fact } from "@/server/model/fact";
import { isKubeObject, timeOf, type KubeObject } from "@/server/model/kubernetes/object";
import { PersistentVolumes, type PersistentVolume } from "@/server/model/kubernetes/storage";
import { refOf } from "@/server/model/ref";
import type { RecordedManifest } from "@/server/model/timeline";
import type { Volume } from "@/server/model/volume";
import type { Link } from "./link-events";
import { manifestOfFact } from "./manifests";
import { driverOf, handlesOf, isOnlyAPath, sharesStorage, storageIdOf } from "./storage";
import { isClaim, isDisk, isPv, traitsOf } from "./traits";

/** All that a record takes from a link and from the inventory around it. */
export interface Description extends Link {
  manifest?: RecordedManifest;
  /** Other names to find it by. For a PV, the first is the best name of its disk. */
  names: string[];
  driver: string | null;
  /** Of the volume that it is in. Undefined where that cannot be told. */
  volume?: { owner: string | null; namespace: string | null; bytes: number | null };
  /** Its PV is out of sight, so only the claim can tell that it was bound. */
  standsAlone: boolean;
}

/** The PVs that stand on a disk or on a backend's object. */
export function pvsAbove(link: Fact, inventory: Inventory): readonly PersistentVolume[] {
  if (isClaim(link) || isPv(link)) return [];
  return isDisk(link) ? pvsOfDisk(link, inventory) : pvsOfBackendVolume(inventory.at(link), link as KubeObject);
}

export function linksBelow(pv: PersistentVolume, inventory: Inventory): Fact[] {
  const handle = handleOfPv(pv, inventory.registry);
  return handle ? disksFor(inventory, pv, handle) : [backendVolumeOf(inventory.at(pv), pv) ?? []].flat();
}

/** The aliases under which a record that has lost its PV waits for another on the same storage, most telling first. */
export function vacanciesOf(link: Fact, inventory: Inventory): string[] {
  if (isClaim(link)) return [];
  const alias = `storage:${storageIdOf(link, inventory.registry)}`;
  if (!isPv(link)) return [alias];
  // Among many PVs on one share, only the name says which one is back.
  return [`${alias}:${link.name}`, ...(sharesStorage(link, inventory) ? [] : [alias])];
}

export function leavesVacancy(pv: PersistentVolume, inventory: Inventory): boolean {
  return !isOnlyAPath(pv, inventory.registry) || traitsOf(pv, inventory.registry).policy === "Retain";
}

function volumeAround(link: Fact, inventory: Inventory): Volume | undefined {
  return volumeOf(pvsAbove(link, inventory)[0] ?? link, inventory);
}

/** The second PV on a volume's disk that a look inside makes, or its claim. */
function isTwin(link: Fact, inventory: Inventory): boolean {
  if (!isScratch(link) || !isClaim(link)) return isOnRecord(link, inventory);
  const objects = [...inventory.recallAll(Visits).values()].flatMap((visit) => visit.objects);
  return objects.some(({ kind, name }) => kind === PersistentVolumes.kind && name === link.spec.volumeName);
}

/** False for what is in none of the volumes that its source shows. */
export function deservesRecord(link: Fact, inventory: Inventory): boolean {
  if (isTwin(link, inventory) || isObservedElsewhere(link, inventory)) return false;
  if (!inventory.sources("kubernetes").some(({ namespaces }) => namespaces)) return true;
  const volume = volumeAround(link, inventory);
  return volume !== undefined && !isBeyondNamespaces(volume, inventory);
}

export function describeLink(link: Fact, at: number, inventory: Inventory): Description {
  const { registry } = inventory;
  const aheadMs = inventory.source(link.source)?.clockAheadMs ?? 0;
  const byOurClock = (time: number | null): number | null => time && time - aheadMs;
  const manifest = isClaim(link) || isPv(link) ? manifestOfFact(link, at) : undefined;
  // From the redacted spec, since a volume's options can hold a password.
  const pv = isPv(link) ? { ...link, spec: manifest?.manifest.spec as PersistentVolume["spec"] } : undefined;
  const volume = volumeAround(link, inventory);
  return {
    ref: refOf(link),
    traits: traitsOf(link, registry),
    writers: (isKubeObject(link) && link.writers) || {},
    createdAt: byOurClock(link.createdAt),
    phaseSince: byOurClock(timeOf(pv?.status.lastPhaseTransitionTime)),
    manifest,
    names: pv ? handlesOf(pv, registry) : isDisk(link) && link.displayName ? [link.displayName] : [],
    driver: pv ? driverOf(pv.spec) : null,
    volume: volume && {
      owner: ownerOf(volume, inventory)?.name ?? null,
      namespace: volume.namespace,
      bytes: volume.bytes,
    },
    standsAlone: isClaim(link) && !inventory.at(link).hasRead(PersistentVolumes),
  };
}
