import { allowsTopology, NO_PROVISIONER } from "@/server/inventory/placement";
import type { Node } from "@/server/model/kubernetes/cluster";
import type { PersistentVolume, StorageClass } from "@/server/model/kubernetes/storage";
import { formatBytes } from "@/server/model/words";
import type { Blockage } from "../blocked";
import { describeRequirement, placeEvidence, tiedVolumes } from "./place";
import { rulesOut } from "./scheduler-report";
import { bytesAskedBy, roomOf, sparePvsOf, suits } from "./supply";
import type { NewVolume, WaitingPod } from "./waiting-pod";

interface Demand extends NewVolume {
  spare: ReadonlyMap<string, PersistentVolume[]>;
  room: ReadonlyMap<string, number> | null;
}

/** The nearest miss comes first. */
const LACKS = ["room", "topology", "pv"] as const;

interface Shortage {
  lack: (typeof LACKS)[number];
  demand: Demand;
}

/** As the scheduler goes about it: an Available PV for each claim if there is one, and otherwise a new volume. */
function shortageOn(node: Node, demands: readonly Demand[]): Shortage | null {
  const taken: PersistentVolume[] = [];
  for (const demand of demands) {
    const { claim, storageClass, spare, room } = demand;
    const pv = spare.get(node.name)?.find((each) => !taken.includes(each) && suits(each, claim));
    if (pv) taken.push(pv);
    else if (storageClass.provisioner === NO_PROVISIONER) return { lack: "pv", demand };
    else if (!allowsTopology(storageClass, node)) return { lack: "topology", demand };
    else if (room && (room.get(node.name) ?? 0) < bytesAskedBy(claim)) return { lack: "room", demand };
  }
  return null;
}

function topologyOf({ allowedTopologies = [] }: StorageClass): string {
  const terms = allowedTopologies.map(({ matchLabelExpressions = [] }) =>
    matchLabelExpressions.map((rule) => describeRequirement({ ...rule, operator: "In" })).join(" and "),
  );
  return terms.join(", or ");
}

function explain(
  { lack, demand }: Shortage,
  open: readonly Node[],
): Omit<Blockage, "claims" | "evidence"> & { detail?: string } {
  const { storageClass, room } = demand;
  const { name, provisioner } = storageClass;
  const say = (text: string): Pick<Blockage, "text" | "textForMany"> => ({
    text: `${text} that it could run on.`,
    textForMany: `${text} that they could run on.`,
  });
  if (lack === "pv")
    return {
      id: `no-pv:${name}`,
      ...say(`StorageClass ${name} has no Available PV that fits on any node`),
      nextStep: `Create a PV of StorageClass ${name} on a node that the pod can use, with the PVC's size, access modes and volume mode. If a static provisioner makes them, add a disk for it.`,
    };
  if (lack === "topology")
    return {
      id: `topology:${name}`,
      ...say(`StorageClass ${name} makes volumes only where ${topologyOf(storageClass)}, which is on no node`),
      nextStep: `Add a node that the allowedTopologies of StorageClass ${name} allow, or make the PVC again with one that covers the pod's nodes.`,
    };
  const reported = open.flatMap((node) => room?.get(node.name) ?? []);
  if (reported.length === 0)
    return {
      id: `no-report:${name}`,
      ...say(`Driver ${provisioner} reports no capacity for StorageClass ${name} on any node`),
      nextStep: `Check that the provisioner of ${provisioner} is running, and that it publishes CSIStorageCapacity objects for those nodes.`,
    };
  return {
    id: `no-room:${name}`,
    ...say(`StorageClass ${name} has too little free space on every node`),
    nextStep: `Free or add storage for StorageClass ${name}, or make the PVC again with a smaller request.`,
    detail: `The largest volume that ${provisioner} can make there is ${formatBytes(Math.max(...reported))}.`,
  };
}

export function noCapacity({ cluster, report, unbound, bound }: WaitingPod, open: readonly Node[]): Blockage | null {
  if (rulesOut(report, "no-room", "no-pv")) return null;
  const demands = unbound
    .toSorted((a, b) => bytesAskedBy(a.claim) - bytesAskedBy(b.claim))
    .map((each) => ({
      ...each,
      spare: sparePvsOf(each.storageClass, cluster),
      room: roomOf(each.storageClass, cluster),
    }));
  let nearest: Shortage | undefined;
  for (const node of open) {
    const shortage = shortageOn(node, demands);
    if (!shortage) return null;
    if (!nearest || LACKS.indexOf(shortage.lack) < LACKS.indexOf(nearest.lack)) nearest = shortage;
  }
  if (!nearest) return null;
  const { claim, storageClass } = nearest.demand;
  const { detail, ...cause } = explain(nearest, open);
  return {
    ...cause,
    claims: [claim],
    related: [storageClass],
    evidence: [
      {
        text: `PVC ${claim.name} asks for ${formatBytes(bytesAskedBy(claim))} of StorageClass ${storageClass.name}.`,
        ref: claim,
      },
      ...(detail ? [{ text: detail }] : []),
      ...tiedVolumes(bound).map(placeEvidence),
    ],
  };
}
