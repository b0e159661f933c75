import type { Inventory } from "@/server/inventory/inventory";
import { podsNaming } from "@/server/inventory/links";
import { fitsNode } from "@/server/inventory/locality";
import { perList } from "@/server/inventory/per-list";
import { volumeMountsOf, containerStatusesOf } from "@/server/model/kubernetes/containers";
import { isActive, type Pod } from "@/server/model/kubernetes/workloads";
import type { Blockage } from "../blocked";
import { stepAgainst } from "../rival";
import { quoted } from "./failures";
import { claimsOf, identityOf, labelOf, type StorageVolume } from "./pod-volumes";
import { mayAwaitVolumes } from "./progress";
import { firstOf, stalledPodRule } from "./rule";
import type { StalledPod } from "./stalled-pod";

type Refusal = Omit<Blockage, "claims">;

/** Each is given what the kubelet said of the volume, which is empty where it said nothing. */
type Check = (volume: StorageVolume, said: string, stalled: StalledPod, inventory: Inventory) => Refusal | undefined;

const wrongNode: Check = (volume, said, { node, nodeName }) => {
  const { pv } = volume;
  // The kubelet goes by the node's labels alone.
  if (pv && node ? fitsNode(pv, node) : !said.includes("NodeAffinity check failed")) return undefined;
  return {
    id: "node-affinity",
    text: `It is on node ${nodeName}, which the node affinity of ${labelOf(volume)} rules out.`,
    textForMany: `They are on nodes that the node affinity of ${labelOf(volume)} rules out.`,
    brief: "The PV's node affinity rules out the node.",
    nextStep:
      "Remove nodeName from the pod's spec and make the pod again, so that the scheduler picks a node that fits. If it has none, the node's labels have changed: put back those that the PV asks for.",
    evidence:
      pv && node ? [{ text: `The node affinity of PV ${pv.name} does not match node ${nodeName}.`, ref: pv }] : [],
  };
};

const havingMounted = perList((pods: readonly Pod[]) => pods.filter((pod) => isActive(pod) && !mayAwaitVolumes(pod)));

const takenByAnotherPod: Check = (volume, said, { pod, nodeName }, inventory) => {
  const { claim, pv } = volume;
  const isExclusive = (pv?.spec ?? claim?.status)?.accessModes?.join() === "ReadWriteOncePod";
  const pods = claim && isExclusive ? inventory.optional(() => podsNaming(inventory.at(pod), claim)) : [];
  const rival = havingMounted(pods).find(({ uid, spec }) => uid !== pod.uid && spec.nodeName === nodeName);
  if (!rival && !said.includes("uses the ReadWriteOncePod access mode")) return undefined;
  const text = `${labelOf(volume)} is ReadWriteOncePod, and ${rival ? `pod ${rival.name}` : "another pod"} has it mounted.`;
  return {
    id: "read-write-once-pod",
    text,
    brief: "The PVC is ReadWriteOncePod, and another pod has it mounted.",
    nextStep: rival
      ? inventory.optional(() => stepAgainst(rival, pod, inventory))
      : "Stop the other pod that mounts the PVC. If there is none, the kubelet has failed to unmount it for a pod that is gone: read the kubelet's log.",
    evidence: rival ? [{ text: `Pod ${rival.name} started with it on the same node.`, ref: rival }] : [],
    related: rival ? [rival] : [],
  };
};

const wrongMode: Check = (volume, said, { pod }) => {
  const isMounted = containerStatusesOf(pod).some(({ name }) =>
    volumeMountsOf(pod, name).some((mount) => mount.name === volume.name),
  );
  const isBlock = (volume.claim?.spec.volumeMode === "Block" && isMounted) || said.includes("has volumeMode Block");
  if (!isBlock && !said.includes("has volumeMode Filesystem")) return undefined;
  const [is, listed, right] = isBlock
    ? ["a raw block device", "volumeMounts", "volumeDevices"]
    : ["a file system", "volumeDevices", "volumeMounts"];
  return {
    id: "volume-mode",
    text: `${labelOf(volume)} is ${is}, but is listed under ${listed}.`,
    brief: `The volume is ${is}, but is listed under ${listed}.`,
    nextStep: `List the volume under the container's ${right}, or use a PVC of the other volumeMode.`,
    evidence: [{ text: `Its volumeMode is ${isBlock ? "Block" : "Filesystem"}.`, ref: volume.claim }],
  };
};

/** The kubelet's own checks, which matter most for a pod that `nodeName` took past the scheduler. */
export const mountRefused = stalledPodRule("mount-refused", "Kubelet refuses the volume", (stalled, inventory) =>
  firstOf(stalled.awaited, (volume) => {
    const failure = stalled.failures.find((each) => each.volume === volume);
    return firstOf([wrongMode, wrongNode, takenByAnotherPod], (check) => {
      const refusal = check(volume, failure?.message ?? "", stalled, inventory);
      return (
        refusal && {
          ...refusal,
          id: `${refusal.id}:${identityOf(volume, stalled.pod)}`,
          evidence: [...refusal.evidence, ...(failure ? [quoted(failure, stalled.pod)] : [])],
          claims: claimsOf([volume]),
        }
      );
    });
  }),
);
