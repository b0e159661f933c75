import type { Inventory, Scope } from "@/server/inventory/inventory";
import { warningsAbout } from "@/server/inventory/links";
import { ownerRef } from "@/server/inventory/owners";
import type { ClaimRequest } from "@/server/inventory/quotas";
import { eventTime, Warnings, type ClusterEvent } from "@/server/model/kubernetes/cluster";
import type { KubeObject } from "@/server/model/kubernetes/object";
import { Claims } from "@/server/model/kubernetes/storage";
import { isPodReady, Pods, StatefulSets, type Pod, type StatefulSet } from "@/server/model/kubernetes/workloads";
import { describeRef, kindId } from "@/server/model/ref";
import { MINUTE } from "@/server/model/words";
import { waitingSince } from "../../nodes/stranded-pod";
import type { Draft, ObjectRule } from "../../rule";
import { blocked } from "../blocked";
import { refusalOf } from "./refusal";
import { refusedClaimIn, reportedRefusal } from "./reported-refusal";

const NAMED = { id: "claim-refused", title: "PVC refused by a quota" };

/** Longer than a controller's longest wait between tries. */
const STILL_TRYING_MS = 20 * MINUTE;

/** `since` is the last thing that may have set the controller trying, for when no event says when it began. */
function refused(
  subject: KubeObject,
  wanted: ClaimRequest[],
  since: number | null,
  inventory: Inventory,
): Draft | null {
  const cluster = inventory.at(subject);
  const missing = wanted.filter(({ name }) => !cluster.get(Claims, name, subject.namespace));
  if (missing.length === 0) return null;
  const events = warningsAbout(inventory, subject).filter((event) =>
    missing.some(({ name }) => name === refusedClaimIn(event)),
  );
  const began = events.length > 0 ? Math.min(...events.map((event) => event.createdAt ?? eventTime(event))) : since;
  if (!inventory.isOverdue(began)) return null;
  const blockage = refusalOf(missing, cluster) ?? (events[0] && reportedRefusal(events[0], cluster));
  return blockage ? blocked(subject, began, inventory, blockage) : null;
}

/** The first pod that the set lacks, unless it is still waiting for an earlier one. */
function nextPodOf(set: StatefulSet, cluster: Scope): { name: string; since: number | null } | null {
  const { replicas = 1, ordinals, podManagementPolicy } = set.spec;
  let since = set.createdAt;
  for (let i = 0; i < replicas; i++) {
    const name = `${set.name}-${(ordinals?.start ?? 0) + i}`;
    const pod = cluster.get(Pods, name, set.namespace);
    if (!pod) return { name, since };
    const isInTurn = podManagementPolicy !== "Parallel";
    if (isInTurn && !isPodReady(pod)) return null;
    since = Math.max(since ?? 0, (isInTurn ? waitingSince(pod) : pod.createdAt) ?? 0);
  }
  return null;
}

const refusedReplica: ObjectRule<StatefulSet> = {
  ...NAMED,
  kind: StatefulSets,
  check(set, inventory) {
    const { namespace, generation = 0, spec, status } = set;
    const { replicas = 1, volumeClaimTemplates = [] } = spec;
    if (set.deletedAt !== null || volumeClaimTemplates.length === 0 || (status.replicas ?? 0) >= replicas) return null;
    if ((status.observedGeneration ?? generation) < generation) return null;
    const next = nextPodOf(set, inventory.at(set));
    if (!next) return null;
    const wanted = volumeClaimTemplates.map((template): ClaimRequest => ({
      name: `${template.metadata?.name}-${next.name}`,
      namespace,
      spec: template.spec ?? {},
      status: {},
    }));
    const draft = refused(set, wanted, next.since, inventory);
    return (
      draft && {
        ...draft,
        consequence: `It cannot create its next pod. ${draft.cause?.text}`,
        summary: `${describeRef(set)} cannot create pod ${next.name}. ${draft.cause?.text}`,
      }
    );
  },
};

const refusedEphemeralVolume: ObjectRule<Pod> = {
  ...NAMED,
  kind: Pods,
  check(pod, inventory) {
    if (pod.status.phase !== "Pending" || pod.deletedAt !== null) return null;
    const wanted = (pod.spec.volumes ?? []).flatMap(({ name, ephemeral }): ClaimRequest | [] =>
      ephemeral
        ? {
            name: `${pod.name}-${name}`,
            namespace: pod.namespace,
            spec: ephemeral.volumeClaimTemplate?.spec ?? {},
            status: {},
          }
        : [],
    );
    return refused(pod, wanted, pod.createdAt, inventory);
  },
};

/** An operator that makes claims itself leaves no template that we know, only its complaint. */
const refusedOperator: ObjectRule<ClusterEvent> = {
  ...NAMED,
  kind: Warnings,
  check(event, inventory) {
    const claimName = refusedClaimIn(event);
    const { apiVersion = "v1", kind, name, uid } = event.involvedObject ?? {};
    if (!claimName || !kind || !name || !uid) return null;
    const subject = ownerRef(inventory, event, { apiVersion, kind, name, uid });
    if (kindId(subject) === Pods.id || kindId(subject) === StatefulSets.id) return null;
    if (!inventory.isOverdue(event.createdAt) || inventory.isOlderThan(eventTime(event), STILL_TRYING_MS)) return null;
    const [cluster, known] = [inventory.at(event), inventory.kindOf(subject)];
    if (known && cluster.hasRead(known, subject.namespace) && !inventory.resolve(subject)) return null;
    const blockage = cluster.get(Claims, claimName, event.namespace) ? undefined : reportedRefusal(event, cluster);
    return blockage ? blocked(subject, event.createdAt, inventory, blockage) : null;
  },
};

export const claimRefused = [refusedReplica, refusedEphemeralVolume, refusedOperator];
