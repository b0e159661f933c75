import type { Inventory } from "@/server/inventory/inventory";
import { attachmentsOf, podsNaming } from "@/server/inventory/links";
import { isInHandsOfRun } from "@/server/inventory/runs-under-way";
import { isScratch } from "@/server/inventory/scratch";
import { isOnRecord } from "@/server/inventory/visits";
import { Disks, Machines, type Disk } from "@/server/model/cloud";
import type { Kind } from "@/server/model/fact";
import { Nodes } from "@/server/model/kubernetes/cluster";
import { SANDBOX_READY } from "@/server/model/kubernetes/containers";
import { conditionOf } from "@/server/model/kubernetes/object";
import { Attachments, type Attachment } from "@/server/model/kubernetes/storage";
import { isActive, Pods, type Pod } from "@/server/model/kubernetes/workloads";
import { refOf, type Ref } from "@/server/model/ref";
import { isClaim, isDisk, isPv, shortHash } from "./traits";

/** A pod that is only scheduled may never get its volume. The kubelet mounts before it makes the sandbox. */
export function hasMounted(pod: Pod): boolean {
  const { phase = "Pending" } = pod.status;
  return isActive(pod) && (phase !== "Pending" || conditionOf(pod, SANDBOX_READY)?.status === "True");
}

/** A pod that was refused or evicted has a reason. One whose containers ran to their end has none. */
export function hasRun({ spec, status: { phase, reason } }: Pod): boolean {
  return Boolean(spec.nodeName) && (phase === "Succeeded" || (phase === "Failed" && !reason));
}

/** Anyone can set the label, so it takes our own record too. */
export function isOurHelper(pod: Pod, inventory: Inventory): boolean {
  return isScratch(pod) && (isOnRecord(pod, inventory) || isInHandsOfRun(pod, inventory));
}

export function podMounting(claim: Ref, inventory: Inventory, besides?: Pod): Pod | undefined {
  return podsNaming(inventory.at(claim), claim).find(
    (pod) => pod.uid !== besides?.uid && hasMounted(pod) && !isOurHelper(pod, inventory),
  );
}

export function nodeOf({ source, spec }: Attachment): Ref {
  return { source, kind: Nodes.kind, name: spec.nodeName };
}

export function machinesOf({ source, attachments }: Disk): Ref[] {
  return attachments.map(({ machine }) => ({ source, kind: Machines.kind, name: machine }));
}

/** The kind that shows who has a link. */
export function kindOfUsers(link: Ref): Kind | undefined {
  return isClaim(link) ? Pods : isPv(link) ? Attachments : isDisk(link) ? Disks : undefined;
}

export function nodesAttachedTo(pv: Ref, inventory: Inventory): Ref[] {
  return attachmentsOf(inventory.at(pv), pv.name).flatMap((each) => (each.status.attached ? nodeOf(each) : []));
}

/** One pod that mounts a claim, the nodes of a PV, or the machines of a disk. Undefined where they were not read. */
export function usersOf(link: Ref, inventory: Inventory): Ref[] | undefined {
  const kind = kindOfUsers(link);
  if (!kind || !inventory.at(link).hasRead(kind, link.namespace)) return undefined;
  if (kind === Attachments) return nodesAttachedTo(link, inventory);
  if (kind === Pods) return [podMounting(link, inventory)].flatMap((pod) => (pod ? refOf(pod) : []));
  const disk = inventory.resolve(link, Disks);
  return disk ? machinesOf(disk) : [];
}

/** Equal for two sets of users that no event lies between. */
export function digestOfUsers(link: Ref, users: readonly Ref[] | undefined): string {
  if (!users) return "?";
  return users.length === 0 ? "none" : isClaim(link) ? "some" : shortHash(users.map(({ name }) => name).toSorted());
}
