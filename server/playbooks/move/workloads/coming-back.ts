// Why the pods that a stop ends may not come back as they were.
import type { Scope } from "@/server/inventory/inventory";
import { boundPv } from "@/server/inventory/links";
import { Claims } from "@/server/model/kubernetes/storage";
import {
  claimNamesOf,
  isPodReady,
  podSpecOf,
  ReplicaSets,
  type Pod,
  type StatefulSet,
  type Templated,
} from "@/server/model/kubernetes/workloads";
import type { Blocker } from "@/server/model/plan";
import { describeRef } from "@/server/model/ref";
import { listOf } from "@/server/model/words";
import { isScratchOf } from "../../parts/pod-effects";
import { canRunOn } from "./placement";
import { isStatefulSet, makesPods } from "./users";

const REVISION_LABEL = "controller-revision-hash";

/** `bystanders` stop with the others, and have no claim that moves. A cordon or a taint lets a pod stay, but not return. */
export function strandedBlockers(workload: Templated, bystanders: readonly Pod[], cluster: Scope): Blocker[] {
  return bystanders.filter(isPodReady).flatMap((pod) => {
    const claims = claimNamesOf(pod).flatMap((name) => cluster.get(Claims, name, pod.namespace) ?? []);
    const pvs = claims.filter((claim) => !isScratchOf(pod, claim)).flatMap((claim) => boundPv(cluster, claim) ?? []);
    if (canRunOn(pvs, [podSpecOf(workload) ?? {}], cluster)) return [];
    return {
      message: `${pod.name} would stop too, and could not start again: node ${pod.spec.nodeName}, and any other that can mount its volumes, is cordoned, tainted or otherwise closed to it. Open that node first, or move its PVCs too.`,
    };
  });
}

/** Even a partition does not hold: a set takes its rollout to be over once every pod that is left is new. */
export function rolloutWarnings(workload: Templated, pods: readonly Pod[], cluster: Scope): string[] {
  const name = describeRef(workload);
  const advice = "even if the move is called off. Finish the rollout or roll it back first, unless you want that.";
  if (isStatefulSet(workload)) {
    const { updateRevision } = (workload as StatefulSet).status;
    const old = pods.filter(
      ({ labels }) => updateRevision && (labels[REVISION_LABEL] ?? updateRevision) !== updateRevision,
    );
    return old.length > 0
      ? [
          `${name} has a change that not all its pods have yet. ${listOf(
            old.map((pod) => pod.name),
            8,
          )} may start again from its newest template, ${advice}`,
        ]
      : [];
  }
  const revisions = cluster.inventory
    .optional(() => cluster.list(ReplicaSets, workload.namespace))
    .filter((set) => set.owners.some(({ uid }) => uid === workload.uid) && makesPods(set));
  return revisions.length > 1
    ? [`${name} is part of the way through a rollout. All its pods start again from its newest template, ${advice}`]
    : [];
}
