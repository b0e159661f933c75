import { replicaOf } from "@/server/holders/replicas";
import { isLocal } from "@/server/inventory/locality";
import { topOwner } from "@/server/inventory/owners";
import { refusalOf, type Refusal } from "@/server/inventory/placement";
import type { Remedy } from "@/server/model/finding";
import type { Node } from "@/server/model/kubernetes/cluster";
import type { PersistentVolume } from "@/server/model/kubernetes/storage";
import { describeRef, refKey } from "@/server/model/ref";
import type { Blockage } from "../blocked";
import { movesToUnblock } from "./move-offers";
import { about, disksAre, placeOf, tiedVolumes } from "./place";
import { mentions, reasonsOf } from "./scheduler-report";
import type { WaitingPod } from "./waiting-pod";

/** The easiest to lift comes first. */
const REFUSALS = ["cordon", "down", "taint", "selector"] as const;

/** Kubernetes sets these from a node's conditions, and puts them back if they are removed. */
const CONDITION_TAINT = "node.kubernetes.io/";

function stateOf(refusal: Refusal): string {
  if (refusal.type === "taint") return `tainted ${refusal.key}`;
  return { cordon: "cordoned", down: "not ready", selector: "ruled out by the pod's node selector or affinity" }[
    refusal.type
  ];
}

function stepFor(refusal: Refusal, node: string, pv: PersistentVolume, workload: string): string {
  const orAdd = isLocal(pv) ? "" : ` Or add a node ${placeOf(pv)}.`;
  switch (refusal.type) {
    case "cordon":
      return `Once the work on node ${node} is done, run: kubectl uncordon ${node}.${orAdd}`;
    case "down":
      return `Bring node ${node} back: check its machine and its kubelet.${orAdd}`;
    case "taint":
      if (refusal.key.startsWith(CONDITION_TAINT))
        return `Fix the condition that kubectl describe node ${node} shows. The taint is then removed by itself.${orAdd}`;
      return `${isLocal(pv) ? "" : `Add a node ${placeOf(pv)}. `}Remove the taint ${refusal.key} from node ${node}, or give the pod a toleration for it, only if the pod belongs there.`;
    case "selector":
      return `Change the node selector or affinity of ${workload} to allow a node ${isLocal(pv) ? "that has its disk" : placeOf(pv)}, or give node ${node} the labels that it asks for.`;
  }
}

function reclaimOf(node: Node, { bound, cluster }: WaitingPod): Remedy[] {
  const rebuildable = cluster.inventory.optional(() =>
    bound.some(({ claim, pv }) => isLocal(pv) && replicaOf(claim, cluster)),
  );
  const caution = "The data on its local volumes is given up, even if the node comes back.";
  return rebuildable
    ? [{ playbook: "reclaim-node", target: node, title: "Rebuild its local replicas elsewhere", caution }]
    : [];
}

/** Where the nodes by its disk may soon take the pod again, a move is not the first thing to try. */
function movesInstead(waiting: WaitingPod): Remedy[] {
  const caution = "It copies all the data, and a helper pod must be able to run where the disk is now.";
  return movesToUnblock(waiting).map((remedy) => ({ ...remedy, caution }));
}

function remediesFor({ type }: Refusal, node: Node, waiting: WaitingPod): Remedy[] {
  if (type === "down") return reclaimOf(node, waiting);
  return type === "selector" ? movesToUnblock(waiting) : movesInstead(waiting);
}

/** For a pod that other nodes would take, but none of those that reach its volumes. */
export function closedNodes(waiting: WaitingPod, reaching: readonly Node[]): Blockage | null {
  const { pod, cluster } = waiting;
  const tied = tiedVolumes(waiting.bound);
  const closed = reaching
    .flatMap((node) => {
      const refusal = refusalOf(node, pod.spec);
      return refusal ? { node, refusal, rank: REFUSALS.indexOf(refusal.type) } : [];
    })
    .sort((a, b) => a.rank - b.rank || (a.node.name < b.node.name ? -1 : 1));
  const [first, pv] = [closed[0], tied[0]?.pv];
  if (!first || !pv) return null;
  const { node, refusal } = first;
  const states = [...new Set(closed.map((each) => stateOf(each.refusal)))].join(" or ");
  const workload = topOwner(cluster.inventory, pod);
  const facts = about(tied);
  return {
    id: `closed:${placeOf(pv)}:${node.name}:${states}${refusal.type === "selector" ? `:${refKey(workload)}` : ""}`,
    ...disksAre(pv, isLocal(pv) ? `, which is ${states}` : `, where every node is ${states}`),
    nextStep: stepFor(refusal, node.name, pv, describeRef(workload)),
    claims: facts.claims,
    related: [...facts.related, node],
    evidence: [
      ...facts.evidence,
      ...closed
        .slice(0, 3)
        .map((each) => ({ text: `Node ${each.node.name} is ${stateOf(each.refusal)}.`, ref: each.node })),
    ],
    remedies: remediesFor(refusal, node, waiting),
  };
}

/** We do not count CPU or memory, so this rests on the scheduler: other nodes failed only for the volume's place. */
export function fullNodes(waiting: WaitingPod, open: readonly Node[]): Blockage | null {
  const { report, bound } = waiting;
  const tied = tiedVolumes(bound);
  const pv = tied[0]?.pv;
  const shortages = reasonsOf(report, "resources");
  const isEachFull = shortages.reduce((sum, { nodes }) => sum + nodes, 0) >= open.length;
  const hasOtherReasons = mentions(report, "attach-limit", "no-room", "no-pv", "storage", "other");
  if (!pv || !isEachFull || !mentions(report, "affinity") || hasOtherReasons) return null;
  return {
    id: `full:${placeOf(pv)}`,
    ...disksAre(
      pv,
      isLocal(pv) ? ", which is full while other nodes have room" : ", where every node is full while others have room",
    ),
    nextStep: isLocal(pv)
      ? `Make room ${placeOf(pv)} by moving other pods off it, or lower the pod's requests.`
      : `Add a node ${placeOf(pv)}, or make room on one there by moving other pods off it. A node anywhere else will not help.`,
    remedies: movesInstead(waiting),
    ...about(tied),
  };
}
