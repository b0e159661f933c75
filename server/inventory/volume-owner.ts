import type { Disk } from "@/server/model/cloud";
import { Namespaces, type Namespace } from "@/server/model/kubernetes/cluster";
import { isKubeObject, timeOf } from "@/server/model/kubernetes/object";
import { Claims, type Claim } from "@/server/model/kubernetes/storage";
import { hasOwners, type VolumeOwner } from "@/server/model/owner";
import { refOf, type Ref } from "@/server/model/ref";
import type { Holder, Volume } from "@/server/model/volume";
import { historyOf } from "./disks/history";
import { diskOriginOf } from "./disks/marks";
import { ownershipOf } from "./disks/ownership";
import type { Inventory } from "./inventory";
import { ownerMarkedOn, ownerTaggedOn } from "./owner-marks";
import { rememberedOwnerOf, type OwnerReading } from "./remembered-owners";
import { claimSavedOn } from "./safety-copies";
import { isScratch } from "./scratch";
import { workloadMarksOf } from "./workload-owner";

type Found = OwnerReading | undefined;

function named(name: string | undefined, from: Ref): Found {
  return name === undefined ? undefined : { name, from: refOf(from) };
}

/** What was remembered, unless `object` gave it. That one is still here, and speaks for itself. */
function unlessFrom(object: Ref | undefined, past: Found): Found {
  return object && past?.from.uid === object.uid ? undefined : past;
}

/** What was remembered, unless a link of the volume gave it. Of those, only the head speaks, and for itself. */
function pastOf(volume: Volume, inventory: Inventory): Found {
  const past = rememberedOwnerOf(volume, inventory);
  const { head, pv, backend, disks } = volume;
  return past && [head, pv, backend, ...disks].some((link) => link && link.uid === past.from.uid) ? undefined : past;
}

/** The namespace never displaces a closer mark, even one whose object is gone. */
function orNamespace(past: Found, find: () => Namespace | undefined, inventory: Inventory): Found {
  if (past && past.from.kind !== Namespaces.kind) return past;
  const namespace = find();
  return (namespace && named(ownerMarkedOn(namespace, inventory), namespace)) ?? unlessFrom(namespace, past);
}

/** A name can come back. One that is younger than the last sign of the claim is another namespace. */
export function namespaceAsOf(
  at: number | null,
  { source, namespace: name }: { source: string; namespace?: string | null },
  inventory: Inventory,
): Namespace | undefined {
  const namespace = name ? inventory.at(source).get(Namespaces, name) : undefined;
  return namespace && at !== null && (namespace.createdAt ?? Infinity) <= at ? namespace : undefined;
}

function ofClaim(claim: Claim, volume: Volume, holders: readonly Holder[], inventory: Inventory): Found {
  const own = named(ownerMarkedOn(claim, inventory), claim);
  if (own) return own;
  const past = pastOf(volume, inventory);
  const marks = workloadMarksOf(claim, volume, holders, inventory);
  const ofPast = marks.filter(({ workload }) => past && workload.uid === past.from.uid);
  const isCloser = past !== undefined && past.from.kind !== Namespaces.kind;
  // A workload goes piece by piece, and its last pod must not pass the volume to a label of its own.
  const mark = marks.find(({ name, isGoing }) => name !== undefined && !(isGoing && isCloser));
  if (mark?.name) return { name: mark.name, from: mark.workload, ...(mark.viaPods && { viaPods: true }) };
  const isUnmarked = ofPast.some(({ isGoing, hasPod }) => !isGoing && (hasPod || !past?.viaPods));
  const namespace = (): Namespace | undefined => inventory.at(claim).get(Namespaces, claim.namespace ?? "");
  return orNamespace(isUnmarked ? undefined : past, namespace, inventory);
}

/** A PV or a backend's object that has no claim. */
function ofUnclaimed(volume: Volume, inventory: Inventory): Found {
  const { head, pv, namespace } = volume;
  const saved = pv && claimSavedOn(pv);
  const former = saved && { source: head.source, kind: Claims.kind, namespace: saved.namespace, name: saved.name };
  const ofSaved = former && named(ownerMarkedOn(saved, inventory), former);
  const remembered = pastOf(volume, inventory);
  const marked = (ofSaved && { ...ofSaved, remembered: true as const }) ?? named(ownerMarkedOn(head, inventory), head);
  const past = remembered && remembered.from.kind !== Namespaces.kind ? remembered : (marked ?? remembered);
  const releasedAt =
    pv?.status.phase === "Available" ? null : (timeOf(pv?.status.lastPhaseTransitionTime) ?? head.createdAt);
  return orNamespace(past, () => namespaceAsOf(releasedAt, { source: head.source, namespace }, inventory), inventory);
}

/** A disk's tags name a namespace and do not say of which cluster, so that has to be known from elsewhere. */
function formerNamespaceOf(disk: Disk, inventory: Inventory): Namespace | undefined {
  const { claim, namedUntil } = historyOf(disk, inventory) ?? {};
  if (claim) return namespaceAsOf(disk.createdAt ?? namedUntil ?? null, claim, inventory);
  const { namespace } = diskOriginOf(disk, inventory.registry);
  const source = namespace && ownershipOf(disk, inventory).cluster;
  return source ? namespaceAsOf(disk.createdAt, { source, namespace }, inventory) : undefined;
}

function ofDisk(disk: Disk, volume: Volume, inventory: Inventory): Found {
  const past = rememberedOwnerOf(volume, inventory);
  return (
    named(ownerTaggedOn(disk, inventory, past?.name), disk) ??
    orNamespace(unlessFrom(disk, past), () => formerNamespaceOf(disk, inventory), inventory)
  );
}

/** As `ownerOf`, with what is to be remembered of it. */
export function readOwner(volume: Volume, inventory: Inventory, holders: readonly Holder[]): OwnerReading | null {
  const { head, claim, disks } = volume;
  if (!hasOwners(inventory.settings.owners) || isScratch(head)) return null;
  if (claim) return ofClaim(claim, volume, holders, inventory) ?? null;
  if (disks[0]?.uid === head.uid) return ofDisk(disks[0], volume, inventory) ?? null;
  return (isKubeObject(head) && ofUnclaimed(volume, inventory)) || null;
}

/**
 * From the claim, else its workload, else its namespace; from a bare disk's tags; or as it was remembered. A read that
 * fails leaves a gap. Without `holders`, an operator's object that only names the claim counts as it was remembered.
 */
export function ownerOf(volume: Volume, inventory: Inventory, holders: readonly Holder[] = []): VolumeOwner | null {
  return readOwner(volume, inventory, holders);
}
