import type { Inventory } from "@/server/inventory/inventory";
import { attachmentsOf, boundPv } from "@/server/inventory/links";
import { lastMoveOf, movedOn } from "@/server/inventory/moves";
import { nodesReaching } from "@/server/inventory/placement";
import { claimSavedOn } from "@/server/inventory/safety-copies";
import { Fault } from "@/server/model/fault";
import type { JsonObject } from "@/server/model/json";
import {
  Claims,
  PersistentVolumes,
  reclaimPolicyOf,
  type Claim,
  type PersistentVolume,
} from "@/server/model/kubernetes/storage";
import type { Placement } from "@/server/model/kubernetes/workloads";
import type { Blocker } from "@/server/model/plan";
import { describeRef, kindId, refOf, type Ref } from "@/server/model/ref";
import { capitalize } from "@/server/model/words";
import { tokenOf } from "../../parts/token";
import { targetOf } from "../../playbook";
import { claimFor } from "../../repairs/rebind-volume";
import { canRunOn } from "../workloads/placement";

/** One claim's way back, from `pv` to `old`. */
export interface Way {
  claim: Claim;
  pv: PersistentVolume;
  old: PersistentVolume;
  movedAt: number;
  /** False when the claim has been moved again since, or deleted and made anew. */
  isDirect: boolean;
  /** What the claim asked for when it had `old`. */
  spec: JsonObject;
  token: string;
}

/** The PV to go back to: the target itself, or the one that its claim was last moved from. */
export function oldPvFor(target: Ref, inventory: Inventory): PersistentVolume | undefined {
  if (kindId(target) === Claims.id) {
    const claim = targetOf(inventory, target, Claims);
    return lastMoveOf({ pv: boundPv(inventory.at(claim), claim) }, inventory)?.from;
  }
  if (kindId(target) !== PersistentVolumes.id)
    throw new Fault("bad-input", `This playbook takes a PVC or a PV, not a ${target.kind}.`);
  const pv = targetOf(inventory, target, PersistentVolumes);
  return movedOn(pv) && pv;
}

export function whyNotWaiting(old: PersistentVolume, inventory: Inventory): string | null {
  if (old.deletedAt !== null) return `PV ${old.name} is being deleted.`;
  if (reclaimPolicyOf(old) !== "Retain")
    return `PV ${old.name} is set to ${reclaimPolicyOf(old)}, so its data may be gone.`;
  if (old.status.phase !== "Released") return `PV ${old.name} is ${old.status.phase}, and no longer Released.`;
  const leaving = attachmentsOf(inventory.at(old), old.name).find(({ status }) => status.detachError);
  return leaving ? `PV ${old.name} cannot be detached from node ${leaving.spec.nodeName}.` : null;
}

export function wayBackTo(old: PersistentVolume, planId: string, inventory: Inventory): Way | Blocker {
  const [cluster, moved, obstacle] = [inventory.at(old), movedOn(old), whyNotWaiting(old, inventory)];
  if (obstacle || !moved) return { message: obstacle ?? `PV ${old.name} was not left by a move.` };
  const { namespace = "", name = "" } = old.spec.claimRef ?? {};
  const claim = cluster.get(Claims, name, namespace);
  if (!claim)
    return {
      message: `PVC ${namespace}/${name} has been deleted since the move, so there is nothing to swap.`,
      remedy: { playbook: "restore-volume", target: refOf(old), title: "Restore it on this PV" },
    };
  const pv = boundPv(cluster, claim);
  if (!pv || claim.status.phase !== "Bound")
    return {
      message: `${capitalize(describeRef(claim))} is ${claim.status.phase}, so there is nothing to swap. Delete it, and restore PV ${old.name} from the recycle bin.`,
    };
  if (pv.deletedAt !== null)
    return {
      message: `PV ${pv.name} is being deleted, so what was written to it could not be kept.`,
      remedy: { playbook: "rescue-volume", target: refOf(pv), title: "Rescue it first" },
    };
  const { spec } = claimSavedOn(old) ?? claimFor(old, namespace, name);
  return {
    claim,
    pv,
    old,
    spec,
    movedAt: moved.at,
    isDirect: moved.to.uid === pv.uid,
    token: tokenOf(`${planId}/${claim.uid}`),
  };
}

export function whyUnusable({ old, claim }: Way, placements: Placement[], inventory: Inventory): string | null {
  if (canRunOn([old], placements, inventory.at(old))) return null;
  const nodes = nodesReaching(inventory.at(old), [old]);
  return nodes.length === 0
    ? `No node in the cluster can mount PV ${old.name}, so the pods of ${describeRef(claim)} could not start.`
    : `The pods of ${describeRef(claim)} may not run on any node that can mount PV ${old.name}, such as ${nodes[0]?.name}. See whether it is cordoned, tainted or down.`;
}
