import type { Inventory } from "@/server/inventory/inventory";
import { stateOfNode } from "@/server/inventory/nodes";
import { topOwner } from "@/server/inventory/owners";
import type { Remedy } from "@/server/model/finding";
import { Nodes } from "@/server/model/kubernetes/cluster";
import { isFinished, type Pod } from "@/server/model/kubernetes/workloads";
import type { Blocker, Check } from "@/server/model/plan";
import { describeRef, refOf } from "@/server/model/ref";
import { capitalize } from "@/server/model/words";
import { claimsGoingWith, isScratchOf, takesOnlyClaims } from "@/server/playbooks/parts/pod-effects";
import { awaitGoneStep, deleteStep } from "@/server/playbooks/parts/steps";
import type { StepDraft } from "@/server/playbooks/playbook";

export function isRunning(pod: Pod): boolean {
  return !isFinished(pod) && pod.deletedAt === null;
}

export function stopStep(pod: Pod, guards: Check[], inventory: Inventory): StepDraft {
  const target = refOf(pod);
  if (pod.deletedAt !== null)
    return awaitGoneStep(target, { reason: "It is terminating, and holds the Dataset's PVC until it is deleted." });
  const preconditions = [
    ...guards,
    takesOnlyClaims({ target, known: claimsGoingWith(pod, inventory.at(pod)).map(({ uid }) => uid) }),
  ];
  if (isFinished(pod))
    return deleteStep(target, {
      reason: "It has finished, but would still hold the PVC in Terminating.",
      preconditions,
    });
  return awaitGoneStep(target, {
    title: `Evict ${describeRef(pod)}`,
    reason: "Its pods are stopped first: a cache that is torn down under a pod breaks its mount.",
    preconditions,
    act: { type: "evict", target },
  });
}

/** `doomed` has the UIDs of the claims that the plan means to see go. */
export function objectionsToStopping(
  pod: Pod,
  doomed: readonly string[],
  claimIsTerminating: boolean,
  inventory: Inventory,
): Blocker[] {
  const [cluster, name] = [inventory.at(pod), describeRef(pod)];
  const node = pod.spec.nodeName && !isFinished(pod) ? cluster.get(Nodes, pod.spec.nodeName) : undefined;
  if (node && stateOfNode(node) === "down") {
    const remedy: Remedy = { playbook: "fence-node", target: refOf(node), title: "Mark the node out of service" };
    return [{ message: `${capitalize(name)} is on node ${node.name}, which is down, so it cannot stop.`, remedy }];
  }
  if (pod.deletedAt !== null) return [];
  const bystanders = claimsGoingWith(pod, cluster).filter(
    (claim) => !doomed.includes(claim.uid) && !isScratchOf(pod, claim),
  );
  // A replacement cannot be scheduled on a claim that is being deleted, and so would not hold it.
  const returns = isRunning(pod) && !claimIsTerminating && pod.owners.some(({ controller }) => controller);
  return [
    ...bystanders.map((claim) => ({
      message: `Stopping ${name} would also delete ${describeRef(claim)}. Deal with that PVC first.`,
    })),
    ...(returns
      ? [
          {
            message: `${capitalize(describeRef(topOwner(inventory, pod)))} would replace ${name}, and the new pod would hold the Dataset. Scale it down or delete it first.`,
          },
        ]
      : []),
  ];
}
