import { saysVolumeIsUnknown } from "@/server/model/kubernetes/driver-error";
import { CHECK_THE_HANDLE } from "../../nodes/stuck-attachment";
import { quoted } from "./failures";
import { claimsOf, identityOf, labelOf } from "./pod-volumes";
import { firstOf, stalledPodRule } from "./rule";

const STALE_MOUNT = /stale (?:NFS )?file handle/i;
/** What is left of a FUSE mount once the process behind it has ended. */
const DEAD_MOUNT = /transport endpoint is not connected/i;

export const staleHandle = stalledPodRule("stale-handle", "Stale volume handle", ({ pod, nodeName, failures }) =>
  firstOf(failures, (failure) => {
    const { volume, message } = failure;
    if (!volume) return undefined;
    const common = { evidence: [quoted(failure, pod)], claims: claimsOf([volume]) };
    if (STALE_MOUNT.test(message) || DEAD_MOUNT.test(message))
      return {
        ...common,
        id: `mount:${identityOf(volume, pod)}`,
        text: `The mount of ${labelOf(volume)} on node ${nodeName} has gone stale.`,
        textForMany: `The mounts of ${labelOf(volume)} on their nodes have gone stale.`,
        brief: "The volume's mount on the node has gone stale.",
        nextStep: `${STALE_MOUNT.test(message) ? "Check that the server still exports the same directory" : "Check that the driver's pod on the node runs"}. Then delete every pod on that node that uses the volume, so that it is mounted afresh. If the old mount stays, remove it on the node with umount -l.`,
      };
    if (!saysVolumeIsUnknown(message)) return undefined;
    const handle = volume.source?.csi?.volumeHandle;
    return {
      ...common,
      id: `unknown:${identityOf(volume, pod)}`,
      text: `The storage says that it does not have the volume behind ${labelOf(volume)}.`,
      brief: "The storage says that it does not have the volume.",
      nextStep: CHECK_THE_HANDLE,
      evidence: [...(handle ? [{ text: `Its volumeHandle is ${handle}.`, ref: volume.pv }] : []), ...common.evidence],
    };
  }),
);
