import { podsNaming } from "@/server/inventory/links";
import { isForOnePod } from "@/server/model/kubernetes/binding";
import { isActive } from "@/server/model/kubernetes/workloads";
import { refKey } from "@/server/model/ref";
import type { Blockage } from "../blocked";
import { stepAgainst } from "../rival";
import type { WaitingPod } from "./waiting-pod";

/** A ReadWriteOncePod claim is taken by any pod that has a node and has not finished. */
export function takenClaim(waiting: WaitingPod): Blockage | null {
  for (const claim of waiting.claims.filter(isForOnePod)) {
    const rival = podsNaming(waiting.cluster, claim).find(isActive);
    if (!rival) continue;
    return {
      id: `single-pod:${refKey(claim)}`,
      text: `PVC ${claim.name} is ReadWriteOncePod, and pod ${rival.name} has it.`,
      brief: "The PVC is ReadWriteOncePod, and another pod has it.",
      nextStep: stepAgainst(rival, waiting.pod, waiting.cluster.inventory),
      claims: [claim],
      related: [rival],
      evidence: [{ text: `Pod ${rival.name} mounts it on node ${rival.spec.nodeName}.`, ref: rival }],
    };
  }
  return null;
}

/** The claim of a generic ephemeral volume is named after its pod, and one that was there first is never used. */
export function takenName({ pod, claims }: WaitingPod): Blockage | null {
  const names = (pod.spec.volumes ?? []).flatMap(({ name, ephemeral }) => (ephemeral ? `${pod.name}-${name}` : []));
  const claim = claims.find(({ name, owners }) => names.includes(name) && !owners.some(({ uid }) => uid === pod.uid));
  if (!claim) return null;
  return {
    id: `name-taken:${refKey(claim)}`,
    text: `Its ephemeral volume needs the name ${claim.name}, and a PVC that is not its own has it.`,
    brief: "Another PVC has the name that its ephemeral volume needs.",
    nextStep: `Rename the pod or the volume. Or, if its data is not needed, delete PVC ${claim.name}.`,
    claims: [claim],
    evidence: [{ text: `PVC ${claim.name} has no ownerReference to this pod.`, ref: claim }],
  };
}
