// Picks the node that a claim's new volume is made for.
import { roomOf } from "@/server/findings/pods/scheduling/supply";
import type { Scope } from "@/server/inventory/inventory";
import { isLocal } from "@/server/inventory/locality";
import { isNodeDown } from "@/server/inventory/nodes";
import { refusalOf } from "@/server/inventory/placement";
import { zoneOfNode, zonesOf } from "@/server/inventory/zones";
import { Nodes, type Node } from "@/server/model/kubernetes/cluster";
import type { PersistentVolume } from "@/server/model/kubernetes/storage";
import type { Placement } from "@/server/model/kubernetes/workloads";
import type { Blocker } from "@/server/model/plan";
import { formatQuantity } from "@/server/model/quantity";
import { describeRef } from "@/server/model/ref";
import { capitalize, listOf } from "@/server/model/words";
import { nodesUsing, nodesWithData } from "../source-nodes";
import { canRunOn } from "../workloads/placement";
import { provisioningTests, shortfallOf, sparePvsFor, writableModes, type Demand } from "./supply";

/** What was asked of the new volume's place. */
export interface Where {
  zone?: string;
  node?: string;
  awayFrom?: string;
}

export interface Search {
  where: Where;
  placements: readonly Placement[];
  /** Of the claim, and then of those that its pods mount too and that have no place yet. */
  demands: readonly [Demand, ...Demand[]];
  /** The node that was chosen for another claim of its pods. */
  beside?: string;
  /** The PVs that earlier claims of the plan will take. */
  taken: ReadonlySet<string>;
  /** How much a node is to be avoided for the other replicas that it has. */
  crowding(node: Node): number;
}

export interface Destination {
  node: Node;
  /** The Available PV to take. Without one, the class makes a volume. */
  spare?: PersistentVolume;
}

interface Filter {
  passes(node: Node): boolean;
  /** What to say when it leaves none of `nodes`, which are named. */
  problem(nodes: string, failing: readonly Node[]): string;
}

const named = (nodes: readonly Node[]): string =>
  `node${nodes.length === 1 ? "" : "s"} ${listOf(nodes.map(({ name }) => name))}`;

function askedFilters({ zone, node, awayFrom }: Where, cluster: Scope): Filter[] {
  return [
    {
      passes: () => !awayFrom || Boolean(cluster.get(Nodes, awayFrom)),
      problem: () => `There is no node ${awayFrom} to leave.`,
    },
    { passes: ({ name }) => !node || name === node, problem: () => `There is no node ${node}.` },
    {
      passes: (each) => !zone || zoneOfNode(each) === zone,
      problem: () =>
        node ? `Node ${node} is not in zone ${zone}.` : `No node is in zone ${zone}. Add one there first.`,
    },
    {
      passes: ({ name }) => name !== awayFrom,
      problem: () => `That leaves only node ${awayFrom}, which it is to leave.`,
    },
  ];
}

function whyRefused(nodes: readonly Node[], placements: readonly Placement[]): string {
  const refusals = nodes.flatMap((node) => placements.map((placement) => refusalOf(node, placement)));
  const reasons = refusals.map((refusal) => {
    if (refusal?.type === "taint") return `they do not tolerate the taint ${refusal.key}`;
    return "their node selector, their affinity rules or another of their volumes keeps them off";
  });
  return listOf([...new Set(reasons)]);
}

function workloadFilters({ demands: [{ claim }], placements, beside }: Search): Filter[] {
  const cannot = (nodes: string): string => `The pods of ${describeRef(claim)} could not run on ${nodes}`;
  return [
    { passes: (node) => !isNodeDown(node), problem: (nodes) => `${cannot(nodes)}: not ready.` },
    { passes: (node) => !node.spec.unschedulable, problem: (nodes) => `${cannot(nodes)}: cordoned.` },
    {
      passes: (node) => placements.some((placement) => !refusalOf(node, placement)),
      problem: (nodes, failing) => `${cannot(nodes)}: ${whyRefused(failing, placements)}.`,
    },
    {
      passes: ({ name }) => !beside || name === beside,
      problem: (nodes) => `${cannot(nodes)}: another of their volumes moves to node ${beside}.`,
    },
  ];
}

/** An Available PV for each demand in turn, as far as the node has them. A class that can be steered makes its own. */
function sparesOn(node: Node, { demands, taken }: Search, cluster: Scope): Map<Demand, PersistentVolume> {
  const spares = new Map<Demand, PersistentVolume>();
  for (const demand of demands.filter(({ supply }) => supply.type !== "steered")) {
    const isFree = (pv: PersistentVolume): boolean => !taken.has(pv.uid) && ![...spares.values()].includes(pv);
    const pv = sparePvsFor(demand, node, cluster).find(isFree);
    if (pv) spares.set(demand, pv);
  }
  return spares;
}

function whyNoSpare({ claim, supply: { name, storageClass }, bytes }: Demand, nodes: string): string {
  const lead = storageClass
    ? `StorageClass ${name} makes no volumes`
    : name
      ? `There is no StorageClass ${name}`
      : `${capitalize(describeRef(claim))} has no StorageClass`;
  const wanted = `${formatQuantity(bytes)} or more, ${listOf(writableModes(claim))}`;
  return `${lead}, and no Available PV ${name ? "of that StorageClass" : "without one"} fits (${wanted}) on ${nodes}. Create such a PV, or choose another StorageClass.`;
}

function supplyFilters(demand: Demand, search: Search, cluster: Scope): Filter[] {
  const { supply, bytes } = demand;
  if (supply.type === "static")
    return [
      { passes: (node) => sparesOn(node, search, cluster).has(demand), problem: (nodes) => whyNoSpare(demand, nodes) },
    ];
  return provisioningTests(supply.storageClass, bytes, cluster).map(({ passes, lack }) => ({
    passes,
    problem: (nodes) => `${lack} ${nodes}.`,
  }));
}

/** Pods that may be on many nodes need each reach the PV, and not only those that may be on this one. */
function reachFilter(search: Search, cluster: Scope): Filter {
  const [demand] = search.demands;
  return {
    passes(node) {
      const spare = sparesOn(node, search, cluster).get(demand);
      return !spare || canRunOn([spare], search.placements, cluster);
    },
    problem: (nodes) =>
      `Some pods of ${describeRef(demand.claim)} could not run on ${nodes}, where the Available PVs are. Choose a StorageClass that all their nodes can mount.`,
  };
}

const taintsOf = ({ spec }: Node): string[] =>
  (spec.taints ?? []).flatMap(({ key, effect }) => (effect === "PreferNoSchedule" ? [] : key));

/**
 * Kubernetes prefers an Available PV to making one. After that, where it is now is best: the workload is known to fit
 * there, and one helper can mount both volumes.
 */
function ranked(nodes: readonly Node[], search: Search, cluster: Scope): Node[] {
  const { inventory } = cluster;
  const [demand] = search.demands;
  const {
    claim,
    pv,
    supply: { storageClass },
  } = demand;
  const using = nodesUsing(claim, inventory);
  const reading = new Set(nodesWithData(claim, pv, inventory));
  const zones = new Set([...zonesOf(pv), ...[...reading].map(zoneOfNode)]);
  const room = storageClass && inventory.optional(() => roomOf(storageClass, cluster));
  const homes = [...reading].filter(({ name }) => using.includes(name) || (using.length === 0 && isLocal(pv)));
  const familiar = new Set(homes.flatMap(taintsOf));
  const shortfallOn = (node: Node): number => {
    const spare = sparesOn(node, search, cluster).get(demand);
    return spare ? shortfallOf(spare, demand) : Number.MAX_SAFE_INTEGER;
  };
  const scoreOf = (node: Node): number[] => [
    shortfallOn(node),
    search.placements.filter((placement) => refusalOf(node, placement)).length,
    Number(!using.includes(node.name)),
    Number(!reading.has(node)),
    search.crowding(node),
    Number(taintsOf(node).some((key) => !familiar.has(key))),
    Number(!zones.has(zoneOfNode(node))),
    -(room?.get(node.name) ?? 0),
  ];
  const scores = new Map(nodes.map((node) => [node, scoreOf(node)]));
  const differenceOf = (a: Node, b: Node): number | undefined =>
    scores
      .get(a)
      ?.map((score, i) => score - (scores.get(b)?.[i] ?? 0))
      .find(Boolean);
  return nodes.toSorted((a, b) => differenceOf(a, b) ?? a.name.localeCompare(b.name));
}

export function destinationFor(search: Search, cluster: Scope): Destination | Blocker {
  const filters = [
    ...askedFilters(search.where, cluster),
    ...workloadFilters(search),
    ...search.demands.flatMap((demand) => supplyFilters(demand, search, cluster)),
    reachFilter(search, cluster),
  ];
  let nodes = cluster.list(Nodes);
  for (const filter of filters) {
    const left = nodes.filter((node) => filter.passes(node));
    if (left.length === 0 && nodes.length > 0) return { message: filter.problem(named(nodes), nodes) };
    nodes = left;
  }
  const [best] = ranked(nodes, search, cluster);
  if (!best) return { message: `${cluster.source} has no node to run a helper pod on.` };
  return { node: best, spare: sparesOn(best, search, cluster).get(search.demands[0]) };
}
