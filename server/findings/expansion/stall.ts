import { classNameOf, whyNoResizer } from "@/server/inventory/expandability";
import type { Expansion } from "@/server/inventory/expansion";
import type { Inventory } from "@/server/inventory/inventory";
import { boundPv, warningsAbout } from "@/server/inventory/links";
import { isNodeDown } from "@/server/inventory/nodes";
import { Nodes } from "@/server/model/kubernetes/cluster";
import { conditionOf, timeOf } from "@/server/model/kubernetes/object";
import type { Claim } from "@/server/model/kubernetes/storage";
import type { Pod } from "@/server/model/kubernetes/workloads";
import type { Ref } from "@/server/model/ref";
import { formatBytes, HOUR } from "@/server/model/words";
import { namePods, podsMounting } from "./next-step";

/** Why an expansion that reports no error will not finish by itself. */
export interface Stall {
  text: string;
  /** The same, for a row. */
  brief: string;
  nextStep: string;
  since: number | null;
  related: Ref[];
  /** Set where one resizer would take up all that wait for it. */
  driver?: string;
}

const PROVISIONER = "volume.kubernetes.io/storage-provisioner";
const STAYS = "The larger request cannot be taken back, but it only counts against quota.";

/** The claim has no condition yet, so only its field manager or the controller's complaint can date the request. */
function requestedAt(claim: Claim, inventory: Inventory): number | null {
  const complaint = warningsAbout(inventory, claim).find(({ reason }) => reason === "ExternalExpanding");
  return claim.sizeRequestedAt ?? complaint?.createdAt ?? null;
}

/** A claim and a PV that name each other are bound whatever their sizes. Only a class lets a request be raised. */
function wasNeverRaised(claim: Claim): boolean {
  const { sizeRequestedAt, createdAt } = claim;
  return !classNameOf(claim) || (sizeRequestedAt ?? Infinity) <= (createdAt ?? 0);
}

function noResizer(claim: Claim, { requested, floor }: Expansion, inventory: Inventory): Stall | null {
  // Someone has grown the PV by hand, and the kubelet does the rest at the next mount.
  if (floor >= requested) return null;
  if (wasNeverRaised(claim)) return null;
  const since = requestedAt(claim, inventory);
  if (!inventory.isOverdue(since ?? claim.createdAt)) return null;
  const pv = boundPv(inventory.at(claim), claim);
  const fixed = pv && whyNoResizer(pv, inventory);
  if (fixed)
    return {
      text: fixed.text,
      brief: "Kubernetes cannot expand this kind of PV.",
      nextStep: `${fixed.nextStep} ${STAYS}`,
      since,
      related: [],
    };
  const driver = pv?.spec.csi?.driver ?? claim.annotations[PROVISIONER];
  const whose = driver ?? "its driver";
  return {
    text: `No resizer of ${whose} has taken up the request.`,
    brief: "No resizer has begun on it.",
    nextStep: `Check that the controller pod of ${whose} is running with a csi-resizer container, and read that container's log. If the driver cannot expand volumes, move the PVC to a larger volume.`,
    since,
    related: [],
    driver,
  };
}

/** A pod that has not started, or whose node is down, is another rule's trouble. */
function isServedByKubelet(pod: Pod, inventory: Inventory): boolean {
  const node = inventory.optional(() => inventory.at(pod).get(Nodes, pod.spec.nodeName ?? ""));
  return pod.status.phase === "Running" && pod.deletedAt === null && !(node && isNodeDown(node));
}

function needsRestart(claim: Claim, expansion: Expansion, inventory: Inventory): Stall | null {
  const pods = podsMounting(claim, inventory).filter((pod) => isServedByKubelet(pod, inventory));
  if (pods.length === 0) return null;
  const handedOver = timeOf(conditionOf(claim, "FileSystemResizePending")?.lastTransitionTime) ?? expansion.since;
  const since = Math.max(handedOver ?? 0, Math.min(...pods.map(({ createdAt }) => createdAt ?? 0))) || null;
  // A driver that will not grow a mounted file system leaves this status too, but a large one can take a while.
  const mayBeGrowing = claim.status.allocatedResourceStatuses?.storage === "NodeResizeInProgress";
  if (!inventory.isOverdue(since) || (mayBeGrowing && !inventory.isOlderThan(since, HOUR))) return null;
  return {
    text: `The disk has grown to ${formatBytes(expansion.attempted ?? expansion.requested)}, but the kubelet has not grown its file system while it is mounted.`,
    brief: "Its file system has not grown while it is mounted.",
    nextStep: `Restart ${namePods(pods)}, so that the volume is mounted afresh. It must be mounted read-write to grow.`,
    since,
    related: pods,
  };
}

/** Null while it is on its way, and while it rightly waits for a pod to mount the volume. */
export function stallOf(claim: Claim, expansion: Expansion, inventory: Inventory): Stall | null {
  if (expansion.phase === "not-picked-up") return noResizer(claim, expansion, inventory);
  return expansion.phase === "on-node" ? needsRestart(claim, expansion, inventory) : null;
}
