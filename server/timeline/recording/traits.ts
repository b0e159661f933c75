import { hash } from "node:crypto";
import type { Registry } from "@/server/extension-points/registry";
import { backendsIn, backendVolumeInfo } from "@/server/inventory/backends";
import { Disks, type Disk } from "@/server/model/cloud";
import type { Fact, Kind } from "@/server/model/fact";
import { sameJson } from "@/server/model/json";
import { isKubeObject, type KubeObject } from "@/server/model/kubernetes/object";
import {
  Claims,
  PersistentVolumes,
  reclaimPolicyOf,
  type Claim,
  type PersistentVolume,
} from "@/server/model/kubernetes/storage";
import { parseQuantity } from "@/server/model/quantity";
import { kindId, refKey, refOf, type Ref } from "@/server/model/ref";
import type { Settings } from "@/server/model/settings";

export const isClaim = (ref: Ref): ref is Claim => kindId(ref) === Claims.id;
export const isPv = (ref: Ref): ref is PersistentVolume => kindId(ref) === PersistentVolumes.id;
export const isDisk = (ref: Ref): ref is Disk => kindId(ref) === Disks.id;

/** The kinds of a volume's links, in the order in which they go when it is deleted. */
export function linkKindsIn(registry: Registry): Kind[] {
  return [Claims, PersistentVolumes, ...backendsIn(registry).map(({ volumes }) => volumes), Disks];
}

/** The fields of a link whose changes are events. */
export interface Traits {
  /** Absent before it is bound, and for a PV that is Available again. */
  phase?: "Bound" | "Released";
  phaseSince?: string;
  /** A claim's PV, or the claim that a PV names. */
  partner?: Ref;
  capacity?: number;
  request?: number;
  storageClass?: string;
  requestedClass?: string;
  attributesClass?: string;
  diskType?: string;
  policy?: string;
}

const bytesOf = (quantity: string | undefined): number | undefined => parseQuantity(quantity) ?? undefined;

function traitsOfClaim({ source, spec, status }: Claim): Traits {
  return {
    phase: status.phase === "Bound" || status.phase === "Lost" ? "Bound" : undefined,
    partner: spec.volumeName ? { source, kind: PersistentVolumes.kind, name: spec.volumeName } : undefined,
    capacity: bytesOf(status.capacity?.storage),
    request: bytesOf(spec.resources?.requests?.storage),
    storageClass: spec.storageClassName || undefined,
    requestedClass: spec.volumeAttributesClassName || undefined,
    attributesClass: status.currentVolumeAttributesClassName || undefined,
  };
}

function traitsOfPv(pv: PersistentVolume): Traits {
  const { source, spec, status } = pv;
  const { namespace, name, uid } = spec.claimRef ?? {};
  // Failed is a Released PV whose reclaim went wrong.
  const isReleased = status.phase === "Released" || status.phase === "Failed";
  return {
    phase: isReleased ? "Released" : status.phase === "Bound" ? "Bound" : undefined,
    phaseSince: status.lastPhaseTransitionTime ?? undefined,
    partner: name ? refOf({ source, kind: Claims.kind, namespace, name, uid }) : undefined,
    capacity: bytesOf(spec.capacity?.storage),
    storageClass: spec.storageClassName || undefined,
    attributesClass: spec.volumeAttributesClassName || undefined,
    policy: reclaimPolicyOf(pv),
  };
}

export function traitsOf(link: Fact, registry: Registry): Traits {
  if (isClaim(link)) return traitsOfClaim(link);
  if (isPv(link)) return traitsOfPv(link);
  if (isDisk(link)) return { capacity: link.bytes ?? undefined, diskType: link.type ?? undefined };
  return { capacity: backendVolumeInfo(link as KubeObject, registry).bytes ?? undefined };
}

/** All of a link that its record must follow. A PV's whole spec is in it, since the PV may have to be made again. */
function substanceOf(link: Fact, registry: Registry, { owners }: Settings): unknown[] {
  const traits = traitsOf(link, registry);
  if (isDisk(link)) return [traits, link.displayName, owners.tag && link.tags?.[owners.tag]];
  if (!isKubeObject(link) || !(isClaim(link) || isPv(link))) return [traits];
  const { label, annotation } = owners;
  return [traits, link.spec, label && link.labels[label], annotation && link.annotations[annotation]];
}

export function altersRecord(before: Fact, after: Fact, registry: Registry, settings: Settings): boolean {
  return !sameJson(substanceOf(before, registry, settings), substanceOf(after, registry, settings));
}

export function shortHash(value: unknown): string {
  return hash("sha256", JSON.stringify(value)).slice(0, 16);
}

export function digestOf(link: Fact, place: string | null, registry: Registry, settings: Settings): string {
  return shortHash([refKey(link), place, substanceOf(link, registry, settings)]);
}

export function digestOfOwner(owner: string | null): string {
  return owner === null ? "" : shortHash(owner);
}
