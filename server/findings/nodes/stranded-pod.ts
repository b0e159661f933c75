import { replicaOf } from "@/server/holders/replicas";
import type { Scope } from "@/server/inventory/inventory";
import { ownerRef } from "@/server/inventory/owners";
import { isOutOfSight } from "@/server/inventory/scope";
import type { Remedy } from "@/server/model/finding";
import { conditionOf, groupOf, timeOf } from "@/server/model/kubernetes/object";
import { Claims, PersistentVolumes, type Claim } from "@/server/model/kubernetes/storage";
import { isFinished, isPodReady, Pods, StatefulSets, type Pod } from "@/server/model/kubernetes/workloads";
import { describeRef, qualifiedName, refKey } from "@/server/model/ref";
import { capitalize, listOf } from "@/server/model/words";
import { podsWaitingFor } from "../pods/waiting";
import type { Draft, ObjectRule } from "../rule";

export interface MissingClaim {
  claimName: string;
  claim?: Claim;
  cause: "claim-gone" | "pv-gone";
}

const WORDS: Record<MissingClaim["cause"], string> = {
  "claim-gone": "does not exist",
  "pv-gone": "has lost its PV",
};

/** Ephemeral volumes are left out: their claims are made after the pod. */
function namedClaims({ spec }: Pod): string[] {
  return [...new Set(spec.volumes?.flatMap((volume) => volume.persistentVolumeClaim?.claimName ?? []))];
}

/** The claims without which a pod that is not ready can never start. It reads nothing for a healthy pod. */
export function missingClaimsOf(pod: Pod, cluster: Scope): MissingClaim[] {
  if (isPodReady(pod) || isFinished(pod) || pod.deletedAt !== null) return [];
  return namedClaims(pod).flatMap((claimName): MissingClaim | [] => {
    const claim = cluster.get(Claims, claimName, pod.namespace);
    if (!claim) return { claimName, cause: "claim-gone" };
    // A delete that is still pending is the claim's own finding.
    if (claim.deletedAt !== null) return [];
    // With PVs out of sight, only the claim's own phase tells of a loss, and that has a finding too.
    if (isOutOfSight(cluster, PersistentVolumes)) return [];
    const { volumeName } = claim.spec;
    const lost = volumeName && claim.status.phase !== "Pending" && !cluster.get(PersistentVolumes, volumeName);
    return lost ? { claimName, claim, cause: "pv-gone" } : [];
  });
}

/** Whether the pod's controller makes its claims too. A Deployment or a Job would only strand the next pod. */
export function makesItsClaims(pod: Pod, missingClaims: readonly MissingClaim[], cluster: Scope): boolean {
  const owner = pod.owners.find(({ controller }) => controller);
  if (!owner) return false;
  const group = groupOf(owner.apiVersion);
  if (group !== undefined && group !== "apps" && group !== "batch") return true;
  const set = owner.kind === StatefulSets.kind ? cluster.get(StatefulSets, owner.name, pod.namespace) : undefined;
  const made = set?.spec.volumeClaimTemplates?.map(({ metadata }) => `${metadata?.name}-${pod.name}`) ?? [];
  return missingClaims.every(({ claimName }) => made.includes(claimName));
}

export function waitingSince(pod: Pod): number | null {
  return timeOf((conditionOf(pod, "Ready") ?? conditionOf(pod, "PodScheduled"))?.lastTransitionTime) ?? pod.createdAt;
}

function remediesFor(pod: Pod, missingClaims: MissingClaim[], cluster: Scope): Remedy[] {
  const lost = missingClaims.find(({ cause }) => cause === "pv-gone")?.claim;
  if (lost)
    return replicaOf(lost, cluster)
      ? [{ playbook: "rebuild-replica", target: lost, title: "Rebuild the replica" }]
      : [];
  return makesItsClaims(pod, missingClaims, cluster)
    ? [{ playbook: "delete-stranded-pod", target: pod, title: "Delete the pod" }]
    : [];
}

/** With nothing to do to each pod, all those that lack the same claims are one finding. */
function adviceWithoutRemedy(
  { namespace }: Pod,
  lack: string,
  lost: Claim | undefined,
): Pick<Draft, "cause" | "nextStep"> {
  if (lost)
    return {
      nextStep: `If the disk still exists, create PV ${lost.spec.volumeName} for it again. Otherwise delete the PVC, and restore from a backup.`,
    };
  return {
    cause: { id: `${namespace}/${lack}`, text: `${capitalize(lack)}.`, brief: "They name a PVC that does not exist." },
    nextStep: "Create the PVC, or change the workload so that it names one that exists.",
  };
}

export const strandedPod: ObjectRule<Pod> = {
  id: "stranded-pod",
  title: "Pod's PVC or PV is missing",
  kind: Pods,
  check(pod, inventory) {
    const cluster = inventory.at(pod);
    const missingClaims = missingClaimsOf(pod, cluster);
    if (missingClaims.length === 0 || !inventory.isOverdue(waitingSince(pod))) return null;
    const remedies = inventory.optional(() => remediesFor(pod, missingClaims, cluster));
    // A lost PV is the claim's trouble, and gives one finding however many pods wait on it.
    const lost = missingClaims.find(({ cause }) => cause === "pv-gone")?.claim;
    if (lost?.status.phase === "Lost" && remedies.length === 0) return null;
    const owner = pod.owners.find(({ controller }) => controller);
    const workload = owner && ownerRef(inventory, pod, owner);
    const advice =
      workload && remedies.length > 0
        ? `${capitalize(describeRef(workload))} builds no replacement while this pod is there.`
        : "Nothing that Unberth knows of would make the PVC again. Create it, or change the workload that names it.";
    const lack = listOf(missingClaims.map(({ claimName, cause }) => `PVC ${claimName} ${WORDS[cause]}`));

    return {
      verdict: "stuck",
      consequence: lost
        ? "Its pod can never start. The PV of this PVC is gone."
        : `It can never start. ${missingClaims.length > 1 ? "Its PVCs do" : "Its PVC does"} not exist.`,
      summary: `Pod ${qualifiedName(pod)} can never start: ${lack}.`,
      ...(remedies.length === 0 && adviceWithoutRemedy(pod, lack, lost)),
      evidence: [
        ...missingClaims.map(({ claimName, claim, cause }) => ({
          text: `It mounts PVC ${claimName}, which ${WORDS[cause]}.`,
          ref: claim,
        })),
        { text: advice, ref: workload },
      ],
      ...(lost && { subject: lost, volumeIds: [refKey(lost)] }),
      related: [
        pod,
        ...podsWaitingFor(cluster, lost ? [lost] : []),
        ...missingClaims.flatMap(({ claim }) => claim ?? []),
      ],
      remedies,
      since: waitingSince(pod),
    };
  },
};
