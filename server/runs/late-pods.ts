import type { Inventory, Scope } from "@/server/inventory/inventory";
import { boundPv, podsNaming } from "@/server/inventory/links";
import { hasUnseenPv } from "@/server/inventory/scope";
import type { Remedy } from "@/server/model/finding";
import { Claims, reclaimPolicyOf, type Claim } from "@/server/model/kubernetes/storage";
import { isActive, isFinished, Pods, type Pod } from "@/server/model/kubernetes/workloads";
import type { Step } from "@/server/model/plan";
import { describeRef, kindId, type Ref } from "@/server/model/ref";
import { capitalize, listOf } from "@/server/model/words";

export interface LatePods {
  /** Whether they keep the claim in Terminating, where it can still be rescued. */
  holdClaim: boolean;
  note: string;
}

function claimDeletedBy({ act }: Step): Ref | null {
  return act?.type === "delete" && kindId(act.target) === Claims.id ? act.target : null;
}

const named = (pods: readonly Pod[]): string => capitalize(listOf(pods.map(describeRef)));

function lossWith(claim: Claim, cluster: Scope): string {
  if (hasUnseenPv(cluster, claim)) return ", and its data may be destroyed,";
  const pv = boundPv(cluster, claim);
  return pv && reclaimPolicyOf(pv) === "Delete" ? ", and its data is destroyed," : "";
}

/** No precondition can cover the moment between the last look and a claim's delete. These are the pods that came in it. */
export function latePodsOf(step: Step, inventory: Inventory): LatePods | null {
  const target = claimDeletedBy(step);
  if (!target) return null;
  const cluster = inventory.at(target);
  const claim = cluster.get(Claims, target.name, target.namespace);
  const stays = (pod: Pod): boolean => pod.deletedAt === null && !isFinished(pod);
  if (!claim) {
    // Nothing can be saved any more, so it is not worth a list for every claim that goes.
    const hinted = inventory.optional(() => podsNaming(cluster, target));
    const pods = hinted.flatMap((pod) => inventory.resolve(pod, Pods) ?? []).filter(stays);
    const note = `${named(pods)} asked for it too late, and cannot start without it.`;
    return pods.length > 0 ? { holdClaim: false, note } : null;
  }
  if (claim.uid !== target.uid || claim.deletedAt === null) return null;
  const pods = podsNaming(cluster, target).filter((pod) => stays(pod) && isActive(pod));
  if (pods.length === 0) return null;
  const loss = lossWith(claim, cluster);
  const them = pods.length === 1 ? "that pod ends" : "those pods end";
  return {
    holdClaim: true,
    note: `${named(pods)} began to use ${describeRef(target)} just as its delete was sent. The PVC is deleted${loss} as soon as ${them}. To keep it, rescue it before then.`,
  };
}

/** For a step that stopped after sending a claim's delete. `landed` spares waiting for the watch to show that. */
export function rescueAfter(step: Step, landed: boolean, inventory: Inventory): Remedy | null {
  const target = claimDeletedBy(step);
  const claim = target && inventory.resolve(target, Claims);
  if (!claim?.spec.volumeName || (!landed && claim.deletedAt === null)) return null;
  return target && { playbook: "rescue-volume", target, title: `Rescue ${describeRef(target)}` };
}
