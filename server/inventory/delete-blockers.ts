import type { KubeObject } from "@/server/model/kubernetes/object";
import { ClaimSearches } from "@/server/model/kubernetes/search";
import { Snapshots, type Snapshot } from "@/server/model/kubernetes/snapshots";
import {
  CLAIM_PROTECTION,
  Claims,
  dataSourceOf,
  PROVISIONER_FINALIZER,
  PV_PROTECTION,
  reclaimPolicyOf,
  type Attachment,
  type Claim,
  type PersistentVolume,
} from "@/server/model/kubernetes/storage";
import { isFinished, type Pod } from "@/server/model/kubernetes/workloads";
import { describeRef, qualifiedName } from "@/server/model/ref";
import { capitalize } from "@/server/model/words";
import { defineIndex } from "./fact-index";
import type { Scope } from "./inventory";
import { attachmentsOf, boundClaim, podsNaming, warningsAbout } from "./links";
import { probeScope } from "./scope";

const SNAPSHOT_SOURCE = "snapshot.storage.kubernetes.io/pvc-as-source-protection";
const CLONE_SOURCE = "provisioner.storage.kubernetes.io/cloning-protection";
const RECLAIMERS = [PROVISIONER_FINALIZER, "kubernetes.io/pv-controller"];
const ATTACHER_PREFIX = "external-attacher/";
export const FOREGROUND_FINALIZER = "foregroundDeletion";

/** Why one finalizer of a Terminating object has not been released. */
export type DeleteBlocker = { finalizer: string } & (
  | { type: "pod"; object: Pod }
  | { type: "snapshot"; object: Snapshot }
  | { type: "clone" | "claim"; object: Claim }
  | { type: "attachment"; object: Attachment }
  | { type: "reclaim"; error: string | undefined }
  /** Its purpose is met, yet its controller has not removed it. */
  | { type: "spent" }
  | { type: "collector" }
  | { type: "foreign" }
);

const unreadySnapshotsBySource = defineIndex(Snapshots, ({ namespace, spec, status }) =>
  spec.source?.persistentVolumeClaimName && !status.readyToUse
    ? [`${namespace}/${spec.source.persistentVolumeClaimName}`]
    : [],
);

const pendingClonesBySource = defineIndex(Claims, ({ namespace, spec, status }) => {
  const source = dataSourceOf({ spec });
  return source?.kind === Claims.kind && status.phase !== "Bound"
    ? [`${source.namespace ?? namespace}/${source.name}`]
    : [];
});

export function isBuiltInFinalizer(finalizer: string): boolean {
  const known = [CLAIM_PROTECTION, PV_PROTECTION, SNAPSHOT_SOURCE, CLONE_SOURCE, ...RECLAIMERS];
  return known.includes(finalizer) || finalizer.startsWith(ATTACHER_PREFIX);
}

/** What `--cascade=foreground` and `--cascade=orphan` add. */
export function isCollectorFinalizer(finalizer: string): boolean {
  return finalizer === FOREGROUND_FINALIZER || finalizer === "orphan";
}

/** Whether nothing can be done about a blocker but to remove its finalizer. */
export function isOnlyAFinalizer({ type }: DeleteBlocker): boolean {
  return type === "spent" || type === "collector" || type === "foreign";
}

/** A deleted PV with no reclaimer's finalizer goes as soon as it is released, and leaves its disk behind. */
export function outrunsItsReclaim({ deletedAt, finalizers }: PersistentVolume): boolean {
  return deletedAt !== null && !finalizers.some((finalizer) => RECLAIMERS.includes(finalizer));
}

export function unreadySnapshotsOf(cluster: Scope, claim: Claim): readonly Snapshot[] {
  return cluster.find(unreadySnapshotsBySource, qualifiedName(claim), claim.namespace);
}

/** Such a clone needs a ReferenceGrant beside the claim, and puts a finalizer on it once it has begun. */
function mayBeClonedElsewhere(cluster: Scope, { namespace, finalizers }: Claim): boolean {
  const [search] = cluster.inventory.optional(() => cluster.list(ClaimSearches, namespace));
  return finalizers.includes(CLONE_SOURCE) || (search?.objects.some(({ kind }) => kind === "ReferenceGrant") ?? false);
}

export function pendingClonesOf(cluster: Scope, claim: Claim): Claim[] {
  const find = (namespace?: string): readonly Claim[] =>
    cluster.find(pendingClonesBySource, qualifiedName(claim), namespace);
  // A clone in another namespace needs an alpha feature, so it is not worth a cluster-wide list before each delete.
  const { inventory } = cluster;
  const { value: all, unseen } = probeScope(inventory, () =>
    inventory.heedingScope(cluster.source, () => inventory.optional(() => find())),
  );
  if (unseen.length > 0 && mayBeClonedElsewhere(cluster, claim)) for (const gap of unseen) inventory.addGap(gap);
  const elsewhere = all.filter(({ namespace }) => namespace !== claim.namespace);
  return [...find(claim.namespace).filter(({ namespace }) => namespace === claim.namespace), ...elsewhere];
}

/** Mirrors the PVC protection controller: any scheduled pod counts, finished or not. */
function podsProtecting(cluster: Scope, claim: Claim): Pod[] {
  return podsNaming(cluster, claim).filter((pod) => {
    if (!pod.spec.nodeName) return false;
    if (pod.spec.volumes?.some((volume) => volume.persistentVolumeClaim?.claimName === claim.name)) return true;
    const shutDown = pod.deletedAt !== null && pod.deletionGracePeriodSeconds === 0;
    return !shutDown && claim.owners.some(({ uid }) => uid === pod.uid);
  });
}

function blockersOf(object: KubeObject, causes: (finalizer: string) => DeleteBlocker[] | null): DeleteBlocker[] {
  return object.finalizers.flatMap((finalizer): DeleteBlocker[] => {
    // It often waits for a dependent that goes with the other blockers, so it is named only when it is all that is left.
    if (isCollectorFinalizer(finalizer))
      return object.finalizers.every(isCollectorFinalizer) ? [{ finalizer, type: "collector" }] : [];
    const found = causes(finalizer);
    if (!found) return [{ finalizer, type: "foreign" }];
    return found.length > 0 ? found : [{ finalizer, type: "spent" }];
  });
}

export function claimDeleteBlockers(cluster: Scope, claim: Claim): DeleteBlocker[] {
  return blockersOf(claim, (finalizer) => {
    if (finalizer === CLAIM_PROTECTION)
      return podsProtecting(cluster, claim).map((object) => ({ finalizer, type: "pod", object }));
    if (finalizer === SNAPSHOT_SOURCE)
      return unreadySnapshotsOf(cluster, claim).map((object) => ({ finalizer, type: "snapshot", object }));
    if (finalizer === CLONE_SOURCE)
      return pendingClonesOf(cluster, claim).map((object) => ({ finalizer, type: "clone", object }));
    return null;
  });
}

export function pvDeleteBlockers(cluster: Scope, pv: PersistentVolume): DeleteBlocker[] {
  return blockersOf(pv, (finalizer) => {
    if (finalizer === PV_PROTECTION)
      return [boundClaim(cluster, pv)].flatMap((object) =>
        object ? { finalizer, type: "claim" as const, object } : [],
      );
    if (finalizer.startsWith(ATTACHER_PREFIX))
      return attachmentsOf(cluster, pv.name).map((object) => ({ finalizer, type: "attachment", object }));
    if (!RECLAIMERS.includes(finalizer)) return null;
    const error = warningsAbout(cluster.inventory, pv)[0]?.message ?? pv.status.message;
    return reclaimPolicyOf(pv) === "Delete" ? [{ finalizer, type: "reclaim", error }] : [];
  });
}

function podState(pod: Pod): string {
  if (pod.deletedAt !== null) return `is itself stuck Terminating on node ${pod.spec.nodeName}`;
  return isFinished(pod)
    ? `has finished (${pod.status.phase}), but a finished pod still holds its PVCs`
    : `is ${pod.status.phase ?? "scheduled"} on node ${pod.spec.nodeName} and mounts it`;
}

function podInBrief(pod: Pod): string {
  if (pod.deletedAt !== null) return "A pod that mounts it is stuck Terminating too.";
  return isFinished(pod) ? "A finished pod still holds it." : "A pod still mounts it.";
}

const IN_BRIEF: Record<Exclude<DeleteBlocker["type"], "pod">, string> = {
  snapshot: "A snapshot of it is not ready.",
  clone: "Another PVC is still being cloned from it.",
  claim: "A PVC is still bound to it.",
  attachment: "It is still attached to a node.",
  reclaim: "The provisioner has not deleted its disk.",
  spent: "A finalizer that is no longer needed has not been removed.",
  collector: "The garbage collector has not finished with its dependents.",
  foreign: "An unknown controller has not removed its finalizer.",
};

/** One short sentence, with no name or error in it. */
export function describeBlockerInBrief(blocker: DeleteBlocker): string {
  return blocker.type === "pod" ? podInBrief(blocker.object) : IN_BRIEF[blocker.type];
}

/** One sentence. */
export function describeBlocker(blocker: DeleteBlocker): string {
  const name = "object" in blocker ? capitalize(describeRef(blocker.object)) : "";
  switch (blocker.type) {
    case "pod":
      return `${name} ${podState(blocker.object)}.`;
    case "snapshot":
      return blocker.object.status.error
        ? `${name} of it failed, and a failed snapshot blocks the delete until it is removed: ${blocker.object.status.error.message}`
        : `${name} of it is not ready yet.`;
    case "clone":
      return `${name} is still being cloned from it.`;
    case "claim":
      return `${name} is still bound to it.`;
    case "attachment":
      return `${name} still attaches it to node ${blocker.object.spec.nodeName}.`;
    case "reclaim":
      return `The provisioner has not deleted its disk${blocker.error ? `: ${blocker.error}` : ", and has reported no error. It may not be running."}`;
    case "spent":
      return `Finalizer ${blocker.finalizer} has nothing left to wait for, but its controller has not removed it.`;
    case "collector":
      return `The garbage collector keeps finalizer ${blocker.finalizer} until it has ${blocker.finalizer === FOREGROUND_FINALIZER ? "deleted" : "orphaned"} this object's dependents.`;
    case "foreign":
      return `Finalizer ${blocker.finalizer} belongs to a controller that Unberth does not know, and has not been removed.`;
  }
}
