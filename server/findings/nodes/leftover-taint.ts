import { isOutOfService, OUT_OF_SERVICE, readinessChangedAt } from "@/server/inventory/nodes";
import { isNodeReady, Nodes, type Node } from "@/server/model/kubernetes/cluster";
import type { ObjectRule } from "../rule";

export const leftoverTaint: ObjectRule<Node> = {
  id: "leftover-out-of-service",
  title: "Out-of-service taint on a live node",
  kind: Nodes,
  check(node) {
    if (!isOutOfService(node) || !isNodeReady(node)) return null;
    return {
      verdict: "at-risk",
      consequence: "Volumes on it could be corrupted. It is Ready, but is still marked out of service.",
      summary: `Volumes on node ${node.name} could be corrupted. It is Ready, but is still marked out of service.`,
      evidence: [
        { text: `It has the taint ${OUT_OF_SERVICE}, which Kubernetes never removes by itself.` },
        { text: "Volumes are detached from it with no wait for an unmount, which can corrupt them." },
      ],
      remedies: [{ playbook: "return-node", target: node, title: "Remove the taint" }],
      since: readinessChangedAt(node),
    };
  },
};
