import { timeOf } from "@/server/model/kubernetes/object";
import {
  Claims,
  PersistentVolumes,
  reclaimPolicyOf,
  type Claim,
  type PersistentVolume,
} from "@/server/model/kubernetes/storage";
import { parseQuantity } from "@/server/model/quantity";
import type { Ref } from "@/server/model/ref";
import type { Inventory } from "./inventory";
import { boundClaim } from "./links";
import { movedOn, type Incoming } from "./moves";

/** Where the claim's name stands. */
export type Stage =
  /** On the new PV, or about to be. */
  | { stage: "on-new"; claim: Claim }
  | { stage: "on-old"; claim: Claim }
  /** Being deleted. A pod may hold it there. */
  | { stage: "going"; claim: Claim }
  | { stage: "no-claim"; claim?: undefined }
  /** Something else has made a claim of that name, which has neither PV. */
  | { stage: "taken"; claim: Claim }
  /** Someone has given the new PV to another claim, so only its mark is left of the swap. */
  | { stage: "abandoned"; claim?: undefined };

/** An unfinished swap, from the marks on its objects alone. */
export type SwapState = Incoming &
  Stage & {
    name: Ref;
    /** While the claim is on it, or could go back to it. */
    old: PersistentVolume | undefined;
    doubt: string | null;
  };

export function oldPvOf({ pv, mark }: Incoming, inventory: Inventory): PersistentVolume | undefined {
  const old = inventory.at(pv).get(PersistentVolumes, mark.from.name);
  return old?.uid === mark.from.uid ? old : undefined;
}

/** Why the new PV may lack something that the old one has, as a sentence. */
export function whyMayBeOutdated({ mark }: Incoming, old: PersistentVolume | undefined): string | null {
  const name = `PV ${mark.from.name}`;
  if (mark.outdatedBy) return `${mark.outdatedBy} used ${name} after the copy was made.`;
  const moved = movedOn(old);
  if (!old || !moved)
    return `The PVC of ${name} was deleted by something else, so a pod may have used it after the copy was made.`;
  if (old.spec.claimRef?.uid !== mark.claimUid)
    return `${name} has been offered to another PVC since the copy was made.`;
  const releasedAt = old.status.phase === "Released" ? timeOf(old.status.lastPhaseTransitionTime) : null;
  return releasedAt !== null && releasedAt > moved.releaseBy
    ? `The PVC of ${name} took minutes to be deleted, so a pod may have used it after the copy was made.`
    : null;
}

/** Why a claim will not get a PV that is reserved for its name. A reservation overrides its class, and nothing else. */
export function whyNotFor(pv: PersistentVolume, { spec, deletedAt }: Claim): string | null {
  if (deletedAt !== null) return "is being deleted";
  if (spec.volumeName) return spec.volumeName === pv.name ? null : `has PV ${spec.volumeName}`;
  const fits =
    (parseQuantity(spec.resources?.requests?.storage) ?? 0) <= (parseQuantity(pv.spec.capacity?.storage) ?? 0) &&
    (spec.accessModes ?? []).every((mode) => pv.spec.accessModes?.includes(mode)) &&
    (spec.volumeMode ?? "Filesystem") === (pv.spec.volumeMode ?? "Filesystem") &&
    (spec.volumeAttributesClassName ?? "") === (pv.spec.volumeAttributesClassName ?? "");
  return fits ? null : `asks for something that PV ${pv.name} does not offer`;
}

function isHeadedFor(pv: PersistentVolume, claim: Claim): boolean {
  const { name, uid = claim.uid } = pv.spec.claimRef ?? {};
  const isReserved = name === claim.name && uid === claim.uid;
  return (isReserved || claim.spec.volumeName === pv.name) && whyNotFor(pv, claim) === null;
}

function stageOf({ pv, mark }: Incoming, old: PersistentVolume | undefined, inventory: Inventory): Stage {
  // The PV's own claimRef says where the data may go. The mark is only as trusty as whoever last edited it.
  const { namespace, name = "" } = pv.spec.claimRef ?? {};
  if (namespace !== mark.claim.namespace || ![mark.claim.name, mark.formerClaim.name].includes(name))
    return { stage: "abandoned" };
  const claim = inventory.at(pv).get(Claims, mark.claim.name, namespace);
  if (!claim) return { stage: "no-claim" };
  if (claim.deletedAt !== null) return { stage: "going", claim };
  if (isHeadedFor(pv, claim)) return { stage: "on-new", claim };
  return { stage: old && isHeadedFor(old, claim) ? "on-old" : "taken", claim };
}

/** One that has been given to another claim is that claim's, whatever the mark says. */
function usableOldPv({ pv, mark }: Incoming, inventory: Inventory): PersistentVolume | undefined {
  const old = inventory.at(pv).get(PersistentVolumes, mark.from.name);
  const { namespace, name } = old?.spec.claimRef ?? mark.claim;
  if (!old || namespace !== mark.claim.namespace || name !== mark.claim.name) return undefined;
  if (boundClaim(inventory.at(old), old)) return old;
  return old.uid === mark.from.uid && old.deletedAt === null && reclaimPolicyOf(old) === "Retain" ? old : undefined;
}

export function swapStateOf(incoming: Incoming, inventory: Inventory): SwapState {
  const { pv, mark } = incoming;
  const [found, old] = [oldPvOf(incoming, inventory), usableOldPv(incoming, inventory)];
  const name = { source: pv.source, kind: Claims.kind, namespace: mark.claim.namespace, name: mark.claim.name };
  return { ...incoming, ...stageOf(incoming, old, inventory), name, old, doubt: whyMayBeOutdated(incoming, found) };
}
