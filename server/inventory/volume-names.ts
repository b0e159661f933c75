import type { Registry } from "@/server/extension-points/registry";
import { DiskCopies, Disks, type Disk, type DiskCopy } from "@/server/model/cloud";
import type { Fact } from "@/server/model/fact";
import { Snapshots, type Snapshot } from "@/server/model/kubernetes/snapshots";
import {
  Attachments,
  Claims,
  PersistentVolumes,
  type Attachment,
  type PersistentVolume,
} from "@/server/model/kubernetes/storage";
import { QUARANTINE_ANNOTATION } from "@/server/model/marks";
import type { NamedVolume } from "@/server/model/named-volume";
import type { AuthScope } from "@/server/model/principal";
import { describeRef, kindId, lastPart, refKey, refOf, uniqueRefs, type Ref } from "@/server/model/ref";
import { chainOf, type Volume } from "@/server/model/volume";
import { volumeOf } from "./chains";
import { pvsOfDisk } from "./disks/clusters";
import { historyOf, type DiskHistory } from "./disks/history";
import { diskOriginOf, shortName } from "./disks/marks";
import type { Inventory } from "./inventory";
import { lastSeenOf } from "./last-seen";
import { CopyOrigins } from "./safety-copies";

function claimAt(source: string, named: { namespace?: string; name?: string; uid?: string } = {}): Ref | null {
  const { namespace, name, uid } = named;
  return name ? refOf({ source, kind: Claims.kind, namespace, name, uid }) : null;
}

/** The claim that a PV is or was bound to. An Available PV is only reserved for one, unless a restore left it so. */
export function claimNamedBy(pv: PersistentVolume): Ref | null {
  const reserved = pv.status.phase === "Available" && !(QUARANTINE_ANNOTATION in pv.annotations);
  return reserved ? null : claimAt(pv.source, pv.spec.claimRef);
}

/** The claim that a driver's tags say a disk was made for. They do not say in which cluster. */
export function claimTaggedOn(disk: Disk, registry: Registry): Ref | null {
  const { namespace, claim: name } = diskOriginOf(disk, registry);
  return claimAt(disk.source, { namespace, name });
}

function diskHistoryOf({ pv, disks: [disk], pastWithheld }: Volume, inventory: Inventory): DiskHistory | undefined {
  return disk && !pv && !pastWithheld ? historyOf(disk, inventory) : undefined;
}

/** Where the last PV of a disk that has none was. Its name, and its claim's, are for those who have a role there. */
export function formerPlaceOf(volume: Volume, inventory: Inventory): AuthScope | undefined {
  const { pv, claim } = diskHistoryOf(volume, inventory) ?? {};
  return pv ? { source: pv.source, namespace: claim?.namespace ?? volume.namespace } : undefined;
}

/** The claim that a volume has or, once that has gone, the last that it is known to have had. */
export function claimOf(volume: Volume, inventory: Inventory): Ref | null {
  const { claim, pv, disks, namespace } = volume;
  if (claim) return refOf(claim);
  if (pv) return claimNamedBy(pv);
  const [disk] = disks;
  const seen = disk ? diskHistoryOf(volume, inventory)?.claim : lastSeenOf(volume, inventory)?.lastClaim;
  // Whoever may see the volume's namespace sees this name, so it must not be one from another.
  if (seen && (namespace === null || namespace === seen.namespace)) return seen;
  return disk ? claimTaggedOn(disk, inventory.registry) : null;
}

/** The links that a volume has lost: its claim, then its PV. */
export function formerLinksOf(volume: Volume, inventory: Inventory): Ref[] {
  const { claim, pv, disks, head } = volume;
  if (claim) return [];
  const lastPv = pv || disks[0] ? undefined : lastSeenOf(volume, inventory)?.lastPv;
  const formerPv = lastPv
    ? { source: head.source, kind: PersistentVolumes.kind, name: lastPv }
    : diskHistoryOf(volume, inventory)?.pv;
  return [claimOf(volume, inventory), formerPv].flatMap((ref) => ref || []);
}

/** Whoever may read a plan has a role in `sources`, and perhaps in no other. There, only a disk's own tags may name it. */
export function namedVolume(volume: Volume, sources: ReadonlySet<string>, inventory: Inventory): NamedVolume {
  const { head, pv, disks, attachments } = volume;
  const links = uniqueRefs([...formerLinksOf(volume, inventory), ...chainOf(volume), ...attachments]);
  const [claim, [disk]] = [claimOf(volume, inventory), disks];
  const isShown = sources.has(head.source) && (!claim || sources.has(claim.source));
  if (disk && !isShown)
    return {
      claim: pv ? null : claimTaggedOn(disk, inventory.registry),
      label: `disk ${shortName(disk)}`,
      claimed: false,
      links,
    };
  const label = disk?.uid === head.uid ? `disk ${shortName(disk)}` : describeRef(head);
  return { claim, label, claimed: volume.claim !== undefined, links };
}

function ofDiskCopy(copy: DiskCopy, inventory: Inventory): NamedVolume {
  const { pv, claim: saved } = (copy.key && inventory.recall(CopyOrigins, copy.key)) || {};
  const claim = pv ? claimAt(pv.source, saved ?? (pv.spec.claimRef as object | undefined)) : null;
  const links = [
    claim,
    pv && { source: pv.source, kind: PersistentVolumes.kind, name: pv.name },
    copy.disk && { source: copy.source, kind: Disks.kind, name: copy.disk },
    refOf(copy),
  ];
  return {
    claim,
    label: `${copy.form} ${lastPart(copy.name)}`,
    claimed: false,
    links: links.flatMap((ref) => ref || []),
  };
}

function ofSnapshot(snapshot: Snapshot, inventory: Inventory): NamedVolume {
  const { source, namespace, spec } = snapshot;
  const claim = claimAt(source, { namespace, name: spec.source?.persistentVolumeClaimName });
  const isGone = !claim || (inventory.at(source).hasRead(Claims, namespace) && !inventory.resolve(claim, Claims));
  const links = [...(claim ? [claim] : []), refOf(snapshot)];
  return { claim, label: describeRef(snapshot), claimed: false, ...(!isGone && { claimRemains: true }), links };
}

/** A disk and an attachment head no volume while a PV stands on them. */
function pvAbove(fact: Fact, inventory: Inventory): PersistentVolume | undefined {
  if (kindId(fact) === Disks.id) return pvsOfDisk(fact as Disk, inventory)[0];
  const name = kindId(fact) === Attachments.id && (fact as Attachment).spec.source?.persistentVolumeName;
  return name ? inventory.at(fact).get(PersistentVolumes, name) : undefined;
}

function volumeAround(fact: Fact, sources: ReadonlySet<string>, inventory: Inventory): NamedVolume | undefined {
  if (kindId(fact) === DiskCopies.id) return ofDiskCopy(fact as DiskCopy, inventory);
  if (kindId(fact) === Snapshots.id) return ofSnapshot(fact as Snapshot, inventory);
  const volume = volumeOf(pvAbove(fact, inventory) ?? fact, inventory);
  return volume && namedVolume(volume, sources, inventory);
}

/** The volumes that these objects are links in, or copies of. A name that cannot be read blocks nothing. */
export function volumesNamedBy(refs: readonly Ref[], inventory: Inventory): NamedVolume[] {
  const volumes: NamedVolume[] = [];
  const named = new Set<string>();
  const sources = new Set(refs.map(({ source }) => source));
  const identity = (ref: Ref): string => `${refKey(ref)}|${ref.uid ?? ""}`;
  for (const ref of refs) {
    if (named.has(identity(ref)) || !inventory.kindOf(ref) || !inventory.source(ref.source)) continue;
    const volume = inventory.optional(() => {
      const fact = inventory.resolve(ref);
      return fact && volumeAround(fact, sources, inventory);
    });
    for (const link of [ref, ...(volume?.links ?? [])]) named.add(identity(link));
    if (volume) volumes.push(volume);
  }
  return volumes;
}
