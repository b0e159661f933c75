// Gives each claim of a plan its place, in the order that they will move.
import { sparePvsOf, suits } from "@/server/findings/pods/scheduling/supply";
import type { Inventory } from "@/server/inventory/inventory";
import { podsNaming } from "@/server/inventory/links";
import { allowsTopology, refusalOf } from "@/server/inventory/placement";
import { zoneOfNode } from "@/server/inventory/zones";
import { Nodes, type Node } from "@/server/model/kubernetes/cluster";
import type { Claim } from "@/server/model/kubernetes/storage";
import { isActive, Pods, type Placement } from "@/server/model/kubernetes/workloads";
import type { Blocker } from "@/server/model/plan";
import type { Move, MoveRequest } from "../move";
import { companionsOf, isForManyNodes } from "../workloads/placement";
import { destinationFor, type Where } from "./destination";
import { isBlocker, specFor } from "./request";
import { hasLocalPvs } from "./supply";

/** Such a class picks among all that it allows, so only its own limits can keep a volume to a place. */
function whyUnsteerable({ supply, claim, where: { zone, node } }: Move, inventory: Inventory): Blocker | null {
  if (supply.type !== "immediate" || !(zone ?? node)) return null;
  const allowed = inventory
    .at(claim)
    .list(Nodes)
    .filter((each) => allowsTopology(supply.storageClass, each));
  if (allowed.every((each) => (!node || each.name === node) && (!zone || zoneOfNode(each) === zone))) return null;
  return {
    message: `StorageClass ${supply.name} binds at once (volumeBindingMode: Immediate), so it cannot be told to use ${node ? `node ${node}` : `zone ${zone}`}. Choose a StorageClass that waits for its first pod, or one whose allowedTopologies name only that place.`,
  };
}

/** Such a class also hands out any Available PV that fits, wherever it is and whatever it is for. */
function whyWrongPv({ supply, claim, spec }: Move, taken: ReadonlySet<string>, inventory: Inventory): Blocker | null {
  const pv = [...sparePvsOf(supply, inventory.at(claim)).values()]
    .flat()
    .find((each) => !taken.has(each.uid) && suits(each, { spec }));
  if (!pv) return null;
  return {
    message: `StorageClass ${supply.name} binds at once, so Kubernetes would give the new PVC the Available PV ${pv.name}, which this move cannot use. Reserve or delete that PV, or choose another StorageClass.`,
  };
}

/** Replicas are spread on purpose. Counts those on a node, and as much again in its zone, where they are or will be. */
function crowdingFor(claim: Claim, earlier: readonly Move[], inventory: Inventory): (node: Node) => number {
  const cluster = inventory.at(claim);
  const ownersOf = (each: Claim): string[] =>
    podsNaming(cluster, each).flatMap(({ owners }) => owners.map(({ uid }) => uid));
  const [own, owners] = [podsNaming(cluster, claim), new Set(ownersOf(claim))];
  const siblings = cluster
    .list(Pods, claim.namespace)
    .filter((pod) => isActive(pod) && !own.includes(pod) && pod.owners.some(({ uid }) => owners.has(uid)));
  const hosts = [
    ...siblings.flatMap(({ spec }) => cluster.get(Nodes, spec.nodeName ?? "") ?? []),
    ...earlier.flatMap((move) => (move.node && ownersOf(move.claim).some((uid) => owners.has(uid)) ? move.node : [])),
  ];
  return (node) =>
    hosts.filter(({ name }) => name === node.name).length * hosts.length +
    hosts.filter((host) => zoneOfNode(host) === zoneOfNode(node)).length;
}

/** The claims that must be on one node with this one, if only by way of another. One that many nodes mount need not. */
function tiedWith(request: MoveRequest, others: readonly MoveRequest[], inventory: Inventory): Set<MoveRequest> {
  const isForOneNode = ({ claim, supply }: MoveRequest): boolean =>
    !isForManyNodes(claim) || hasLocalPvs(supply.name, inventory.at(claim));
  const tied = new Set([request].filter(isForOneNode));
  for (const { claim } of tied) {
    const companions = new Set(companionsOf(claim, inventory).map(({ uid }) => uid));
    for (const other of others) if (companions.has(other.claim.uid) && isForOneNode(other)) tied.add(other);
  }
  return tied;
}

interface Context {
  where: Where;
  placements: Placement[];
  /** Of the whole plan, before this one. */
  earlier: readonly Move[];
  later: readonly MoveRequest[];
}

export function place(request: MoveRequest, context: Context, inventory: Inventory): Move | Blocker {
  const { where, placements, earlier, later } = context;
  const { claim, supply } = request;
  const tied = tiedWith(request, [...earlier, ...later], inventory);
  const isTied = (other: MoveRequest): boolean => tied.has(other);
  const placed = earlier.filter(isTied);
  const taken = new Set(earlier.flatMap(({ spare }) => spare?.uid ?? []));
  const destination = destinationFor(
    {
      where,
      placements,
      demands: [request, ...later.filter(isTied)],
      beside: placed.find(({ node }) => node)?.node?.name,
      taken,
      crowding: crowdingFor(claim, earlier, inventory),
    },
    inventory.at(claim),
  );
  if (isBlocker(destination)) return destination;
  const { node, spare } = destination;
  const isUnsteered = supply.type === "immediate" && !spare;
  const move: Move = {
    ...request,
    where,
    placements,
    placement: placements.find((each) => !refusalOf(node, each)) ?? {},
    node: isUnsteered ? null : node,
    spare,
    spec: specFor(request, spare, inventory),
    companions: placed.map(({ temporary }) => temporary),
  };
  return (isUnsteered && (whyUnsteerable(move, inventory) ?? whyWrongPv(move, taken, inventory))) || move;
}
