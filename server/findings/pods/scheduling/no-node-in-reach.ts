import { isLocal, pinnedTo } from "@/server/inventory/locality";
import { topOwner } from "@/server/inventory/owners";
import { perList } from "@/server/inventory/per-list";
import { nodesReaching } from "@/server/inventory/placement";
import { meetsRequirement } from "@/server/inventory/selectors";
import { zoneOfNode, zonesOf } from "@/server/inventory/zones";
import { Nodes, type Node } from "@/server/model/kubernetes/cluster";
import type { PersistentVolume } from "@/server/model/kubernetes/storage";
import { refKey } from "@/server/model/ref";
import { listOf } from "@/server/model/words";
import type { Blockage } from "../blocked";
import { movesToUnblock } from "./move-offers";
import { about, describeRequirement, disksAre, either, placeOf, requirementsOf, tiedVolumes } from "./place";
import type { BoundVolume, WaitingPod } from "./waiting-pod";

const oneNodeByZone = perList((nodes: readonly Node[]) => new Map(nodes.map((node) => [zoneOfNode(node), node])));

function areApart(a: PersistentVolume, b: PersistentVolume): boolean {
  const [here, there] = isLocal(a) && isLocal(b) ? [pinnedTo(a), pinnedTo(b)] : [zonesOf(a), zonesOf(b)];
  return here.length > 0 && there.length > 0 && !here.some((place) => there.includes(place));
}

/** For volumes that no node reaches all of. No new node would help if they are in two places. */
export function volumesApart(waiting: WaitingPod): Blockage | null {
  const { pod, cluster, bound } = waiting;
  const tied = tiedVolumes(bound);
  const isSplit =
    tied.every(({ pv }) => nodesReaching(cluster, [pv]).length > 0) ||
    tied.some((a) => tied.some((b) => areApart(a.pv, b.pv)));
  if (!isSplit) return null;
  const places = listOf([...new Set(tied.map(({ pv }) => placeOf(pv)))].sort());
  const remedies = movesToUnblock(waiting);
  const how = remedies.length > 0 ? "" : ": restore a snapshot or a backup of one PVC beside the other";
  return {
    id: `apart:${refKey(topOwner(cluster.inventory, pod))}:${places}`,
    text: `Its disks are ${places}, and no node can reach them all.`,
    textForMany: `Each has disks ${places}, and no node can reach them all.`,
    nextStep: `Move the data to one place${how}. So that it does not happen again, use a StorageClass with volumeBindingMode: WaitForFirstConsumer.`,
    remedies,
    ...about(tied),
  };
}

function missingLabel(volumes: BoundVolume[], pv: PersistentVolume, node: Node): Blockage {
  const unmet = requirementsOf(pv).find((rule) => !meetsRequirement(node.labels, rule));
  const label = unmet ? `the label ${describeRequirement(unmet)}` : "the zone and region labels of the PV";
  return {
    id: `label:${placeOf(pv)}:${label}`,
    ...disksAre(pv, `, and no node there has ${label}`),
    nextStep: `Give the nodes ${placeOf(pv)} ${label}. A CSI driver sets its own labels when it starts on a node, so first check that its node plugin runs there.`,
    ...about(volumes),
  };
}

/** For a volume that no node reaches. */
export function noNodeInReach({ cluster, bound }: WaitingPod): Blockage | null {
  const stranded = tiedVolumes(bound).filter(({ pv }) => nodesReaching(cluster, [pv]).length === 0);
  const pv = stranded[0]?.pv;
  if (!pv) return null;
  const zones = isLocal(pv) ? [] : zonesOf(pv);
  const byZone = oneNodeByZone(cluster.list(Nodes));
  const [nearby] = zones.flatMap((zone) => byZone.get(zone) ?? []);
  if (nearby) return missingLabel(stranded, pv, nearby);
  const id = `no-node:${placeOf(pv)}`;
  const facts = about(stranded);
  if (zones.length === 0)
    return {
      id,
      ...disksAre(pv, ", and no node matches that"),
      nextStep:
        "Add a node with the labels that the PV's node affinity asks for, or put them back on a node that had them.",
      ...facts,
    };
  const others = [...byZone.keys()].filter((zone) => zone !== null).sort();
  return {
    id,
    ...disksAre(pv, ", and no node is"),
    nextStep: `Add a node in ${either(zones)}. If an autoscaler should have, check that one of its node groups covers that zone. If the zone is gone for good, restore a snapshot or a backup into a new PVC.`,
    ...facts,
    evidence: [
      ...facts.evidence,
      { text: others.length > 0 ? `The cluster's nodes are in ${listOf(others)}.` : "No node has a zone label." },
    ],
  };
}
