import type { Claim, PersistentVolume } from "@/server/model/kubernetes/storage";
import { SCRATCH_LABEL } from "@/server/model/marks";
import type { Blocker } from "@/server/model/plan";
import { describeRef, refOf } from "@/server/model/ref";
import type { Volume } from "@/server/model/volume";
import { capitalize, listOf } from "@/server/model/words";
import { expansionOf } from "./expansion";
import type { Inventory } from "./inventory";
import { boundPv } from "./links";
import { isLocal, pinnedTo } from "./locality";
import { isNodeDown } from "./nodes";
import { isTiedToNodes, nodesReaching } from "./placement";

function whyUnsettled(claim: Claim, inventory: Inventory): Blocker | null {
  const name = capitalize(describeRef(claim));
  const expansion = inventory.probe(() => expansionOf(claim, inventory)).value;
  // One that nothing does, or that was refused, never ends, and a move is the way out of it.
  if (expansion && (expansion.phase === "running" || expansion.phase === "on-node"))
    return { message: `${name} is being expanded, and that must end first. ${expansion.summary}` };
  const change = claim.status.modifyVolumeStatus;
  if (change?.status !== "InProgress") return null;
  return {
    message: `${name} is changing to VolumeAttributesClass ${change.targetVolumeAttributesClassName}. Let that finish, or roll it back.`,
  };
}

/** Why no node could run a helper on this PV. */
export function whyUnreadable(pv: PersistentVolume, inventory: Inventory): Blocker | null {
  if (!isTiedToNodes(pv)) return null;
  const nodes = nodesReaching(inventory.at(pv), [pv]);
  if (nodes.some((node) => !isNodeDown(node))) return null;
  const [names, state] = nodes.length > 0 ? [nodes.map(({ name }) => name), "not ready"] : [pinnedTo(pv), "gone"];
  return {
    message: isLocal(pv)
      ? `The data of PV ${pv.name} is on node ${listOf(names)}, which is ${state}, so it cannot be read. Bring that node back first.`
      : `No node that is ready can mount PV ${pv.name}, so its data cannot be read. Add a node where it is, even for a short time.`,
  };
}

/** As a generic ephemeral volume does. Stopping the pod to move it would delete it. */
export function goesWithPod({ owners }: Claim): boolean {
  return owners.some(({ kind }) => kind === "Pod");
}

/** False for what could never be moved. It reads nothing, so it suits a list, and leaves the rest to the plan. */
export function mayBeMoved({ claim, pv }: Pick<Volume, "claim" | "pv">): boolean {
  if (!claim || !pv || claim.deletedAt !== null || claim.status.phase !== "Bound") return false;
  return claim.spec.volumeMode !== "Block" && !(SCRATCH_LABEL in claim.labels) && !goesWithPod(claim);
}

/** What keeps a claim from being moved anywhere. */
export function whyNotMovable(claim: Claim, inventory: Inventory): Blocker | null {
  const name = capitalize(describeRef(claim));
  const { phase = "Pending" } = claim.status;
  if (claim.deletedAt !== null) return { message: `${name} is being deleted.` };
  if (SCRATCH_LABEL in claim.labels) return { message: `${name} is one that a run made for its own use.` };
  if (phase !== "Bound") return { message: `${name} is ${phase}, so it has no data to move.` };
  if (claim.spec.volumeMode === "Block")
    return {
      message: `${name} is a raw block device (volumeMode: Block), and only files can be moved. Use the application's own backup, or restore a VolumeSnapshot.`,
    };
  const pv = boundPv(inventory.at(claim), claim);
  if (!pv) return { message: `${name} names PV ${claim.spec.volumeName}, which is gone or bound to another PVC.` };
  if (pv.deletedAt !== null)
    return {
      message: `PV ${pv.name} is being deleted, so it could not be kept for a move back.`,
      remedy: { playbook: "rescue-volume", target: refOf(pv), title: "Rescue it first" },
    };
  return whyUnsettled(claim, inventory) ?? whyUnreadable(pv, inventory);
}
