import { topOwner } from "@/server/inventory/owners";
import { isForOnePod } from "@/server/model/kubernetes/binding";
import type { Claim } from "@/server/model/kubernetes/storage";
import { refKey } from "@/server/model/ref";
import type { Blockage } from "../blocked";
import { about, disksAre, placeOf, tiedVolumes } from "./place";
import { mentions, type ReasonType } from "./scheduler-report";
import type { WaitingPod } from "./waiting-pod";

interface Wording extends Pick<Blockage, "text" | "textForMany" | "nextStep"> {
  types: ReasonType[];
  concerns?: (claim: Claim) => boolean;
}

const isBound = ({ status }: Claim): boolean => status.phase === "Bound";

const OUT_OF_REACH: Wording = {
  types: ["affinity", "elsewhere"],
  text: "Its disk is in a zone or on a node where no node can take it.",
  textForMany: "Their disks are in a zone or on a node where no node can take them.",
  nextStep:
    "Read the PV's node affinity, or ask someone who may. Then add a node there, or uncordon or make room on one that is there.",
  concerns: isBound,
};

/** A pod whose disk is out of some nodes' reach is held back by whatever the others lack, so that comes last. */
const WORDINGS: Wording[] = [
  {
    types: ["single-pod"],
    text: "Another pod has its ReadWriteOncePod PVC.",
    textForMany: "Another pod has their ReadWriteOncePod PVC.",
    nextStep: "Stop the other pod, or give each pod a PVC of its own.",
    concerns: isForOnePod,
  },
  {
    types: ["no-room"],
    text: "No node that it could run on has enough free storage for its PVC.",
    textForMany: "No node that they could run on has enough free storage for their PVCs.",
    nextStep: "Free or add storage for the PVC's StorageClass, or make the PVC again with a smaller request.",
    concerns: (claim) => !isBound(claim),
  },
  {
    types: ["no-pv"],
    text: "No node that it could run on has a PV for its PVC, or can be given one.",
    textForMany: "No node that they could run on has a PV for their PVCs, or can be given one.",
    nextStep:
      "If the PVC's StorageClass has no provisioner, create a PV that fits it. Otherwise add a node that its allowedTopologies allow.",
    concerns: (claim) => !isBound(claim),
  },
  {
    types: ["attach-limit"],
    text: "The nodes that it could run on have reached their attach limit.",
    textForMany: "The nodes that they could run on have reached their attach limit.",
    nextStep: "Add a node, or move a pod with volumes off one. A larger machine type may take more volumes.",
  },
  {
    types: ["shared-disk"],
    text: "A disk that it names directly is in use by another pod.",
    textForMany: "A disk that they name directly is in use by another pod.",
    nextStep: "Stop the other pod, or have both mount the disk read-only.",
    concerns: () => false,
  },
  {
    types: ["storage"],
    text: "The scheduler finds no node that suits its volumes.",
    textForMany: "The scheduler finds no node that suits their volumes.",
    nextStep: "Fix what the scheduler's message names. It tries again by itself.",
  },
  OUT_OF_REACH,
];

/** From the scheduler's message alone. Null if a node may suit the pod's volumes, and lack something else. */
export function reportedCause({ pod, cluster, report, claims, bound }: WaitingPod): Blockage | null {
  const wording = WORDINGS.find(({ types }) => mentions(report, ...types));
  if (!wording || mentions(report, "pod-rules", "unbound-claim", "claim", "other")) return null;
  const { types, concerns = () => true, ...words } = wording;
  // Two reasons hold whatever the full nodes are like: the claim is taken on all of them, or the disk rules out each
  // node that has room.
  const holdsAnyway = types.includes("single-pod") || (wording === OUT_OF_REACH && mentions(report, "affinity"));
  if (mentions(report, "resources") && !holdsAnyway) return null;
  const id = `reported:${types[0]}:${refKey(topOwner(cluster.inventory, pod))}`;
  const tied = wording === OUT_OF_REACH ? tiedVolumes(bound) : [];
  const pv = tied[0]?.pv;
  if (!pv) return { id, ...words, claims: claims.filter(concerns), evidence: [] };
  return {
    id: `reported:${placeOf(pv)}`,
    ...disksAre(pv, ", and the scheduler finds no node to use there"),
    nextStep: `Check that there is a node with the labels that the PV asks for, and that it is ready, uncordoned and has room.`,
    ...about(tied),
  };
}
