import type { Inventory } from "@/server/inventory/inventory";
import { boundClaim } from "@/server/inventory/links";
import {
  attachmentsOn,
  isNodeDown,
  isOutOfService,
  localPvsOn,
  machineOfNode,
  podsWithClaimsOn,
  readinessChangedAt,
} from "@/server/inventory/nodes";
import { probeScope } from "@/server/inventory/scope";
import type { Evidence, Remedy } from "@/server/model/finding";
import { isForOnePod } from "@/server/model/kubernetes/binding";
import { Nodes, type Node } from "@/server/model/kubernetes/cluster";
import { Claims } from "@/server/model/kubernetes/storage";
import { claimNamesOf } from "@/server/model/kubernetes/workloads";
import { qualifiedName, refKey } from "@/server/model/ref";
import { count, listOf } from "@/server/model/words";
import { podsWaitingFor } from "../pods/waiting";
import type { ObjectRule } from "../rule";
import { attachmentContextOf, volumeIdsOf } from "./attachments";

function isLongDown(node: Node, inventory: Inventory): boolean {
  return isNodeDown(node) && inventory.isOverdue(readinessChangedAt(node));
}

function powerEvidence(node: Node, inventory: Inventory): Evidence {
  const machine = machineOfNode(inventory, node);
  return machine && machine.power !== "unknown"
    ? { text: `The provider says that its machine is ${machine.power}.`, ref: machine }
    : { text: "Whether its machine is off is not known. It may only be cut off, and still writing.", missing: true };
}

export const deadNode: ObjectRule<Node> = {
  id: "dead-node",
  title: "Volumes held by a down node",
  kind: Nodes,
  check(node, inventory) {
    if (!isLongDown(node, inventory)) return null;
    const cluster = inventory.at(node);
    const { value: pods } = probeScope(inventory, () => podsWithClaimsOn(cluster, node.name));
    const terminating = pods.filter(({ deletedAt }) => deletedAt !== null);
    const contexts = inventory
      .optional(() => attachmentsOn(cluster, node.name).map((attachment) => attachmentContextOf(attachment, cluster)))
      .filter(({ users, waiting }) => waiting.length > 0 || users.some(({ deletedAt }) => deletedAt !== null));
    if (terminating.length === 0 && contexts.length === 0) return null;

    const waiting = [...new Set(contexts.flatMap((context) => context.waiting))];
    const local = inventory.optional(() => localPvsOn(cluster, node).flatMap((pv) => boundClaim(cluster, pv) ?? []));
    const mounted = inventory.optional(() =>
      terminating.flatMap((pod) => claimNamesOf(pod).flatMap((name) => cluster.get(Claims, name, pod.namespace) ?? [])),
    );
    const unscheduled = podsWaitingFor(cluster, [...local, ...mounted.filter(isForOnePod)]).filter(
      ({ spec }) => !spec.nodeName,
    );
    const effects = [
      ...(terminating.length > 0 ? [`${count(terminating.length, "pod")} cannot finish terminating`] : []),
      ...(contexts.length > 0 ? [`${count(contexts.length, "volume")} cannot move`] : []),
    ];
    const fence: Remedy[] = isOutOfService(node)
      ? []
      : [{ playbook: "fence-node", target: node, title: "Mark the node out of service" }];
    const reclaim: Remedy[] =
      local.length > 0
        ? [{ playbook: "reclaim-node", target: node, title: "Rebuild its local replicas elsewhere" }]
        : [];
    return {
      verdict: "stuck",
      consequence: `${listOf(effects)}. This node is down.`,
      summary: `${listOf(effects)}. Node ${node.name} is down.`,
      evidence: [
        powerEvidence(node, inventory),
        ...terminating.map((pod) => ({
          text: `Pod ${qualifiedName(pod)} is Terminating, and no kubelet is there to confirm that it has stopped. It still counts as wanting its volumes, so the six-minute forced detach never starts.`,
          ref: pod,
        })),
        ...waiting.map((pod) => ({
          text: `Pod ${qualifiedName(pod)} waits on node ${pod.spec.nodeName}, with a Multi-Attach error.`,
          ref: pod,
        })),
        ...unscheduled.map((pod) => ({
          text: `Pod ${qualifiedName(pod)} cannot be scheduled while this node has its volume.`,
          ref: pod,
        })),
        ...(isOutOfService(node)
          ? [{ text: "It is already marked out of service. What is left tolerates the taint, or does not detach." }]
          : []),
      ],
      related: [
        ...terminating,
        ...waiting,
        ...unscheduled,
        ...contexts.flatMap(({ attachment, claim }) => (claim ? [claim, attachment] : attachment)),
        ...local,
        ...mounted,
      ],
      remedies: contexts.length > 0 ? [...fence, ...reclaim] : [...reclaim, ...fence],
      volumeIds: [...new Set([...contexts.flatMap(volumeIdsOf), ...[...local, ...mounted].map(refKey)])],
      since: readinessChangedAt(node),
    };
  },
};
