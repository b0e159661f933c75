import type { Inventory, Scope } from "@/server/inventory/inventory";
import { attachmentsOf, boundPv, MOST_NAMED } from "@/server/inventory/links";
import { isMountedOn } from "@/server/inventory/nodes";
import { topOwner } from "@/server/inventory/owners";
import type { Evidence, Remedy } from "@/server/model/finding";
import { Claims, type Attachment } from "@/server/model/kubernetes/storage";
import { claimNamesOf, Deployments, Pods, type Pod } from "@/server/model/kubernetes/workloads";
import { parseQuantity } from "@/server/model/quantity";
import { describeRef, qualifiedName } from "@/server/model/ref";
import { capitalize } from "@/server/model/words";
import type { ObjectRule } from "../rule";
import { allowsOneNode, attachmentContextOf, volumeIdsOf, type AttachmentContext } from "./attachments";
import { waitingSince } from "./stranded-pod";

interface Cause {
  /** Completes "… is attached to node N, ". */
  clause: string;
  /** The same with no pod's name, where `clause` has one. */
  brief?: string;
  evidence?: Evidence;
  nextStep?: string;
  remedies?: Remedy[];
}

function attachmentsInTheWay(pod: Pod, cluster: Scope): Attachment[] {
  return claimNamesOf(pod).flatMap((name) => {
    const claim = cluster.get(Claims, name, pod.namespace);
    const pv = claim && boundPv(cluster, claim);
    const attachments = pv && allowsOneNode(pv) ? attachmentsOf(cluster, pv.name) : [];
    return attachments.some(({ spec, status }) => spec.nodeName === pod.spec.nodeName && status.attached)
      ? []
      : attachments.filter(({ spec }) => spec.nodeName !== pod.spec.nodeName);
  });
}

function rivalCause(pod: Pod, rival: Pod, inventory: Inventory): Cause {
  if (rival.deletedAt !== null)
    return {
      clause: `where pod ${rival.name} is still terminating`,
      brief: "where a pod is still terminating",
      evidence: { text: "The volume moves once that pod has stopped.", ref: rival },
      nextStep: `See what holds pod ${rival.name}, and do not force the volume off a live node.`,
    };
  const [workload, rivalWorkload] = [topOwner(inventory, pod), topOwner(inventory, rival)];
  const words = { clause: `where pod ${rival.name} is using it`, brief: "where a pod is using it" };
  if (workload.uid !== rivalWorkload.uid || workload.kind !== Deployments.kind)
    return {
      ...words,
      nextStep:
        "Stop one of the two pods, run both on one node, or use a ReadWriteMany volume. In a rolling update, use the Recreate strategy.",
    };
  const text = `${capitalize(describeRef(workload))} runs both pods, and a rolling update stops the old one only once the new one is ready. The Recreate strategy stops it first.`;
  return {
    ...words,
    evidence: { text, ref: workload },
    nextStep: `Give ${describeRef(workload)} one replica and the Recreate strategy.`,
  };
}

function causeOf(
  pod: Pod,
  { attachment, node, nodeState, pv, users }: AttachmentContext,
  inventory: Inventory,
): Cause | null {
  if (nodeState !== "up" || attachment.deletedAt !== null) return null;
  if (users[0]) return rivalCause(pod, users[0], inventory);
  if (node && isMountedOn(node, attachment, pv))
    return {
      clause: "whose kubelet has not unmounted it",
      evidence: { text: "No pod there wants it, but the node lists it as in use.", ref: node },
      nextStep: `Read the log of the kubelet on node ${node.name}. A detach now could corrupt the data.`,
    };
  return {
    clause: "where nothing uses it",
    evidence: {
      text: "No pod there wants it and the kubelet has unmounted it, so the attachment is left over.",
      ref: attachment,
    },
    remedies: [{ playbook: "release-attachment", target: attachment, title: "Release the attachment" }],
  };
}

/** Where the cause is a down node or a stuck attachment, that finding names the waiting pod. */
export const multiAttach: ObjectRule<Pod> = {
  id: "multi-attach",
  title: "Multi-Attach",
  kind: Pods,
  check(pod, inventory) {
    if (pod.status.phase !== "Pending" || !pod.spec.nodeName || pod.deletedAt !== null) return null;
    const cluster = inventory.at(pod);
    const [attachment] = attachmentsInTheWay(pod, cluster);
    if (!attachment || !inventory.isOverdue(waitingSince(pod))) return null;
    const context = attachmentContextOf(attachment, cluster);
    const cause = causeOf(pod, context, inventory);
    if (!cause) return null;
    return {
      verdict: "stuck",
      consequence: `It cannot start. Its PVC is attached to another node, ${cause.brief ?? cause.clause}.`,
      summary: `Pod ${qualifiedName(pod)} cannot start on node ${pod.spec.nodeName}: PVC ${context.claim?.name} is attached to node ${attachment.spec.nodeName}, ${cause.clause}.`,
      evidence: [
        { text: `PV ${context.pv?.name} can be attached to one node at a time.`, ref: context.pv },
        ...(cause.evidence ? [cause.evidence] : []),
      ],
      nextStep: cause.nextStep,
      related: [context.claim, context.pv, attachment, ...context.users.slice(0, MOST_NAMED)].filter(
        (each) => each !== undefined,
      ),
      remedies: cause.remedies,
      volumeIds: volumeIdsOf(context),
      bytes: parseQuantity(context.pv?.spec.capacity?.storage),
      since: waitingSince(pod),
    };
  },
};
