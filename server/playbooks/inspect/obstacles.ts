import { driverTraitsOf } from "@/server/inventory/drivers";
import { hostsOf } from "@/server/inventory/disks/machines";
import type { Inventory } from "@/server/inventory/inventory";
import { whyUnreadable } from "@/server/inventory/movability";
import { attachmentsOf, boundClaim, pvsSharingDisk } from "@/server/inventory/links";
import { stateOfNode } from "@/server/inventory/nodes";
import { isTiedToNodes } from "@/server/inventory/placement";
import { hasUnseenPv } from "@/server/inventory/scope";
import { isScratch } from "@/server/inventory/scratch";
import { haveSameRoot } from "@/server/inventory/storage-keys";
import { diskAttachmentsOf } from "@/server/inventory/visit-traces";
import { visitOf } from "@/server/inventory/last-seen";
import { Nodes } from "@/server/model/kubernetes/cluster";
import { reclaimPolicyOf, type Claim, type PersistentVolume } from "@/server/model/kubernetes/storage";
import type { Blocker } from "@/server/model/plan";
import { describeRef, refOf } from "@/server/model/ref";
import { isRealUse, type Volume } from "@/server/model/volume";
import { capitalize } from "@/server/model/words";

/** Kubernetes lets a second node attach it by the PV's modes, whatever the claim asked for. */
export function isShared({ claim, pv }: Volume): boolean {
  const modes = pv?.spec.accessModes ?? claim?.status.accessModes ?? claim?.spec.accessModes ?? [];
  return modes.includes("ReadWriteMany") || modes.includes("ReadOnlyMany");
}

export function isForOnePod({ claim }: Volume): boolean {
  return claim?.spec.accessModes?.includes("ReadWriteOncePod") ?? false;
}

/** A folder that each node has its own of. On the wrong node it would look empty. */
function isOnAnyNode(pv: PersistentVolume | undefined): boolean {
  return pv?.spec.hostPath !== undefined && !isTiedToNodes(pv);
}

/** The only node that can mount it as things stand: that of its running pod, or else the one that it is attached to. */
export function nodeHolding(volume: Volume): string | undefined {
  if (isShared(volume) && !isOnAnyNode(volume.pv)) return undefined;
  const pods = volume.users.filter(isRealUse);
  const attached = volume.attachments.find(({ status }) => status.attached);
  return pods.find(({ state }) => state !== "Pending")?.node ?? attached?.spec.nodeName ?? pods[0]?.node ?? undefined;
}

function whyNotByClaim(claim: Claim, volume: Volume, inventory: Inventory): Blocker | null {
  const name = capitalize(describeRef(claim));
  const { phase = "Pending" } = claim.status;
  if (claim.deletedAt !== null)
    return {
      message: `${name} is being deleted, and Kubernetes starts no pod on such a PVC.`,
      remedy: { playbook: "rescue-volume", target: refOf(claim), title: "Rescue it first" },
    };
  if (phase === "Pending") return { message: `${name} is Pending, so it has no volume to look inside yet.` };
  if (phase !== "Bound" || !(volume.pv || hasUnseenPv(inventory.at(claim), claim)))
    return { message: `${name} names PV ${claim.spec.volumeName}, which is gone or bound to another PVC.` };
  const user = isForOnePod(volume) && volume.users.find(isRealUse);
  if (!user) return null;
  return {
    message: `${name} is ReadWriteOncePod, and ${describeRef(user.ref)} is using it, so no second pod can mount it. Stop that pod first, or look from inside it.`,
  };
}

/** Why the PV must not have a twin mounted. Also asked while one is. */
export function whyNotUnclaimed(pv: PersistentVolume, inventory: Inventory): Blocker | null {
  const { phase } = pv.status;
  const policy = reclaimPolicyOf(pv);
  if (pv.deletedAt !== null) return { message: `PV ${pv.name} is being deleted.` };
  if (boundClaim(inventory.at(pv), pv)) return { message: `PV ${pv.name} has a PVC now. Look inside that instead.` };
  if (policy !== "Retain" && (phase !== "Available" || pv.spec.claimRef?.uid))
    return {
      message: `PV ${pv.name} has lost its PVC and its policy is ${policy}, so its data may be destroyed at any moment. A helper would get in the way of that.`,
      remedy: { playbook: "set-reclaim-policy", target: refOf(pv), title: "Set it to Retain" },
    };
  const isSettled = phase === "Released" || phase === "Failed" || phase === "Available";
  return isSettled ? null : { message: `PV ${pv.name} is ${phase ?? "Pending"}. Try again once that has changed.` };
}

function whyNotByTwin(pv: PersistentVolume, volume: Volume, inventory: Inventory): Blocker | null {
  const { registry } = inventory;
  const { whenPvIsDeleted: hazard, managedBy } = driverTraitsOf(pv.spec, registry) ?? {};
  if (managedBy) return { message: `${managedBy} manages PV ${pv.name}, so it can be read only through its PVC.` };
  if (hazard)
    return {
      message: `A PV with no PVC is read through a second PV on the same storage, which is deleted afterwards. With driver ${pv.spec.csi?.driver} that is not safe: it ${hazard} when any of its PVs is deleted, even one set to Retain. Bind this PV to a PVC, and look inside that.`,
    };
  // An attachment is named after the handle and the node, so a twin would take the PV's own over.
  const [attachment] = attachmentsOf(inventory.at(pv), pv.name);
  if (attachment)
    return {
      message: `PV ${pv.name} is still attached to node ${attachment.spec.nodeName}.`,
      remedy: { playbook: "release-attachment", target: refOf(attachment), title: "Release the attachment" },
    };
  if (isShared(volume)) return null;
  const isTaken = (other: PersistentVolume): boolean =>
    other.status.phase === "Bound" && haveSameRoot(pv, other, registry);
  return volume.users.some(isRealUse) || pvsSharingDisk(inventory, pv).some(isTaken)
    ? { message: `Another PVC or pod has the storage of PV ${pv.name}, and it cannot safely be mounted twice.` }
    : null;
}

function whyHeldElsewhere(volume: Volume, inventory: Inventory): Blocker | null {
  const { head, pv, disks, attachments } = volume;
  const cluster = inventory.at(head);
  const name = capitalize(describeRef(head));
  const node = nodeHolding(volume);
  if (cluster.hasRead(Nodes)) {
    const state = node ? stateOfNode(cluster.get(Nodes, node)) : "up";
    if (state !== "up")
      return {
        message: `${name} is held by node ${node}, which is ${state === "down" ? "not ready" : "gone"}, so no helper can mount it. Bring the node back, or free the volume from it first.`,
      };
    if (!node && isOnAnyNode(pv) && cluster.list(Nodes).length > 1)
      return {
        message: `${name} is a hostPath folder that names no node, so there is no telling which node has its data.`,
      };
    const unreadable = pv && whyUnreadable(pv, inventory);
    if (unreadable) return unreadable;
  }
  if (isShared(volume) || node || attachments.length > 0) return null;
  const visit = visitOf(volume, inventory);
  for (const disk of disks) {
    const ours = diskAttachmentsOf(visit, disk, inventory);
    const host = inventory
      .optional(() => hostsOf(disk, inventory))
      .find(({ attachment }) => !ours.includes(attachment));
    if (host)
      return {
        message: `The disk of ${describeRef(head)} is attached to ${host.label}, though Kubernetes has no attachment for it. No helper can mount it until it is detached.`,
      };
  }
  return null;
}

/** What keeps a helper from mounting a claim, or a twin of a PV that has none. */
export function whyNotInspectable(volume: Volume, inventory: Inventory): Blocker | null {
  const { head, claim, pv } = volume;
  const name = capitalize(describeRef(head));
  if (isScratch(head)) return { message: `${name} is one that a run made for its own use.` };
  if ((claim ?? pv)?.spec.volumeMode === "Block")
    return { message: `${name} is a raw block device (volumeMode: Block), so it has no files to list.` };
  const own = claim
    ? whyNotByClaim(claim, volume, inventory)
    : pv && (whyNotUnclaimed(pv, inventory) ?? whyNotByTwin(pv, volume, inventory));
  return own ?? whyHeldElsewhere(volume, inventory);
}
