import type { Scope } from "@/server/inventory/inventory";
import { podsNaming } from "@/server/inventory/links";
import { isHelper } from "@/server/inventory/scratch";
import { Autoscalers } from "@/server/model/kubernetes/autoscalers";
import type { Claim } from "@/server/model/kubernetes/storage";
import type { Pod } from "@/server/model/kubernetes/workloads";
import { uniqueBy } from "@/server/model/lists";
import type { Blocker } from "@/server/model/plan";
import { describeRef, refOf } from "@/server/model/ref";
import { capitalize, count, listOf } from "@/server/model/words";
import { budgetObjectionTo } from "../../nodes/reclaim/health";
import { isScratchOf } from "../../parts/pod-effects";
import { kubectlFor, objectArguments } from "../../shell/kubectl";
import { claimsLostWith, finishedPodsOf, silentNodeOf } from "./checks";
import type { RealStop } from "./stop-steps";
import { podsOf } from "./users";

function blockersOfClaim(claim: Claim, cluster: Scope): Blocker[] {
  const name = describeRef(claim);
  const pods = podsNaming(cluster, claim);
  const owner = pods.find((pod) => isScratchOf(pod, claim));
  if (owner)
    return [
      {
        message: `${capitalize(name)} is an ephemeral volume of ${describeRef(owner)}, and is deleted when that pod stops. Change the pod's volumeClaimTemplate instead, and the next pod gets a new, empty volume.`,
      },
    ];
  const helpers = pods.filter(isHelper).map((pod): Blocker => ({
    message: `Helper ${describeRef(pod)} of another run has ${name}. Wait for that run or, if it has ended, delete the pod.`,
    command: `${kubectlFor(cluster.inventory, pod.source)} delete ${objectArguments(pod)}`,
  }));
  const node = silentNodeOf(claim, cluster);
  if (!node) return helpers;
  return [
    ...helpers,
    {
      message: `Node ${node.name} does not answer, so nothing can show that it has stopped writing to ${name}. Bring it back, or make sure that it is off and mark it out of service.`,
      remedy: { playbook: "fence-node", target: refOf(node), title: "Mark the node out of service" },
    },
  ];
}

/** What rules out any stop. `stopping` may have pods that do not name the claims. */
export function blockersTo(claims: readonly Claim[], stopping: readonly Pod[], cluster: Scope): Blocker[] {
  const pods = uniqueBy([...stopping, ...podsOf(claims, cluster)], ({ uid }) => uid);
  const losses = pods.flatMap((pod) =>
    claimsLostWith(pod, cluster).map((lost) => ({
      message: `Stopping ${describeRef(pod)} would delete ${describeRef(lost)}, which ${lost.deletedAt === null ? "the pod owns. Remove that ownerReference first, or let the set's scale-down end" : "is Terminating and waits only for its pods. Deal with that PVC first"}.`,
    })),
  );
  return [...claims.flatMap((claim) => blockersOfClaim(claim, cluster)), ...losses];
}

export function cautionsAbout(claims: readonly Claim[], stops: readonly RealStop[], cluster: Scope): string[] {
  const finished = finishedPodsOf(claims, cluster).map(({ name }) => name);
  const budget = cluster.inventory.optional(() =>
    budgetObjectionTo(
      stops.flatMap(({ pods }) => pods),
      cluster,
    ),
  );
  const scaled = stops.find(({ restart }) => restart.mark.stopped.replicas !== undefined)?.workload;
  return [
    finished.length > 0 &&
      `${count(finished.length, "finished pod")} will be deleted, logs and all: ${listOf(finished)}. A PVC cannot be swapped while such a pod names it.`,
    budget && `The stop breaks a disruption budget, which does not hold back scaling. ${budget}`,
    scaled &&
      !cluster.hasRead(Autoscalers, scaled.namespace) &&
      "Autoscalers could not be read. If one starts the workload again, the move is called off.",
  ].filter((warning) => typeof warning === "string");
}
