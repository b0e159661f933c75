import { StorageClasses, type Claim, type PersistentVolume } from "@/server/model/kubernetes/storage";
import { driverTraitsOf } from "./drivers";
import type { Inventory } from "./inventory";
import { boundPv } from "./links";

/** Why a claim cannot be given a larger size. */
export interface ExpansionObstacle {
  /** One sentence. */
  text: string;
  nextStep: string;
}

const BETA_CLASS = "volume.beta.kubernetes.io/storage-class";

/** The volume sources that Kubernetes has no resizer for, with what they are and how their storage is grown. */
const FIXED_SOURCES = [
  ["hostPath", "a directory on a node", "It can use all of that node's file system, so free or add space there."],
  ["local", "a local disk or directory", "Grow the disk and its file system on the node."],
  ["nfs", "an NFS export", "Free or add space on the NFS server."],
  ["iscsi", "an iSCSI LUN", "Grow the LUN on its array, then the file system on the node."],
  ["fc", "a Fibre Channel LUN", "Grow the LUN on its array, then the file system on the node."],
] as const;

/** Why no resizer will ever grow this PV, whatever its class allows. */
export function whyNoResizer({ spec }: PersistentVolume, { registry }: Inventory): ExpansionObstacle | null {
  const fixed = FIXED_SOURCES.find(([field]) => spec[field]);
  if (fixed)
    return { text: `Its PV is ${fixed[1]} (${fixed[0]}), which Kubernetes cannot expand.`, nextStep: fixed[2] };
  if (!driverTraitsOf(spec, registry)?.sizeless) return null;
  return {
    text: `The volumes of ${spec.csi?.driver} have no size to expand.`,
    nextStep: "The PVC's size is not enforced. If it is short of room, look at the limits of the storage itself.",
  };
}

export function classNameOf({ annotations, spec }: Claim): string | undefined {
  return annotations[BETA_CLASS] || spec.storageClassName || undefined;
}

/** As the API server's admission has it. A class that could not be read is left to the API server. */
function whyClassForbids(claim: Claim, inventory: Inventory): ExpansionObstacle | null {
  const name = classNameOf(claim);
  if (!name)
    return {
      text: "It has no StorageClass, and only a StorageClass can allow expansion.",
      nextStep: "To get more room, move it to a larger volume.",
    };
  const { value: found, gaps } = inventory.probe(() => inventory.at(claim).get(StorageClasses, name));
  if (found?.allowVolumeExpansion || (!found && gaps.length > 0)) return null;
  if (!found)
    return {
      text: `Its StorageClass ${name} no longer exists, and only that StorageClass can allow expansion.`,
      nextStep: `Create a StorageClass ${name} for the same driver, with allowVolumeExpansion: true.`,
    };
  return {
    text: `StorageClass ${name} does not allow expansion.`,
    nextStep: `If ${found.provisioner} can expand volumes, set allowVolumeExpansion: true on the StorageClass. Otherwise move the PVC to a larger volume.`,
  };
}

/** What is known to keep a claim from being expanded to any size. It leaves no gap: the dry run has the last word. */
export function whyNotExpandable(claim: Claim, inventory: Inventory): ExpansionObstacle | null {
  const { phase = "Pending", modifyVolumeStatus } = claim.status;
  if (claim.deletedAt !== null)
    return { text: "It is being deleted.", nextStep: "To get more room, make a larger PVC and copy the data to it." };
  if (phase !== "Bound")
    return {
      text: `It is ${phase}, and only a Bound PVC can be expanded.`,
      nextStep: "Let it bind first, or make the PVC again with the larger size.",
    };
  const pv = inventory.probe(() => boundPv(inventory.at(claim), claim)).value;
  const obstacle = (pv && whyNoResizer(pv, inventory)) ?? whyClassForbids(claim, inventory);
  if (obstacle || modifyVolumeStatus?.status !== "InProgress") return obstacle;
  return {
    text: `Its change to VolumeAttributesClass ${modifyVolumeStatus.targetVolumeAttributesClassName} is still in progress.`,
    nextStep: "Let that change finish, or roll it back. A driver takes one change to a disk at a time.",
  };
}
