import { blockerOfBackend } from "@/server/inventory/backends";
import type { Inventory } from "@/server/inventory/inventory";
import { pvsSharingDisk } from "@/server/inventory/links";
import { reclaimPolicyOf, type PersistentVolume } from "@/server/model/kubernetes/storage";
import type { Check, Confirmation } from "@/server/model/plan";
import { describeRef, refOf } from "@/server/model/ref";
import type { Volume } from "@/server/model/volume";
import { dropBackendRecord, snapshotUids, snapshotWarnings } from "../../parts/backends";
import { destroyPvSteps, dropRecordStep, reclaimMethodOf, type UnclaimedPv } from "../../parts/disposal";
import type { Overrules } from "../../parts/overrules";
import { safetyCopyOf } from "../../parts/safety-copy";
import { deleteStep } from "../../parts/steps";
import { isDetached, isUnwanted } from "../../parts/volume-checks";
import type { StepDraft } from "../../playbook";
import type { RebuildOptions } from "./options";

/** What becomes of one old volume once its replica has left it. */
export interface OldVolumePlan {
  volume: Volume;
  result: "destroyed" | "kept" | "dropped";
  steps: StepDraft[];
  warnings: string[];
  confirmations: Confirmation[];
}

interface Request {
  options: RebuildOptions;
  planId: string;
  /** The holders that the plan has warned of. */
  overrules: Overrules;
  /** The UID of the replica's workload. */
  workload: string;
  /** That the data is safe elsewhere. Hours may pass before the volume goes, so each act asks again. */
  health: Check;
  /** A PV that is named here is kept, whatever its policy and even if it is given up too. */
  leave: readonly string[];
}

/** No provisioner can reach the data, so the PV is dropped and the backend's object is deleted directly. */
function outOfReach(
  unclaimed: UnclaimedPv,
  why: string,
  rebuilt: string[],
  inventory: Inventory,
): Omit<OldVolumePlan, "volume"> {
  const { volume, pv } = unclaimed;
  const object = volume.backend;
  const blocker = object && blockerOfBackend(object, inventory.at(object));
  const steps = [dropRecordStep(unclaimed)];
  if (!object || !blocker)
    return {
      result: "dropped",
      steps,
      warnings: [`PV ${pv.name} is deleted, but its storage is not freed. ${why}`],
      confirmations: [],
    };
  const request = deleteStep(object, {
    reason: "With its PV gone, nothing else would ask for this.",
    preconditions: [isUnwanted({ target: object, overruled: snapshotUids(volume, inventory), rebuilt })],
    done: [],
  });
  const last = blocker.forGood ? dropBackendRecord(object, inventory) : undefined;
  return {
    result: "dropped",
    steps: [...steps, request, ...(last ? [last.step] : [])],
    warnings: [
      ...snapshotWarnings(volume, inventory),
      ...(last ? [] : [`${describeRef(object)} will stay Terminating for now. ${blocker.text}`]),
    ],
    confirmations: last ? [last.confirmation] : [],
  };
}

function awaitDetachSteps({ attachments }: Volume, pv: PersistentVolume): StepDraft[] {
  const target = refOf(pv);
  const reason = "A provisioner refuses to delete a disk that is still attached.";
  const step = {
    title: `Wait until ${describeRef(pv)} is detached`,
    reason,
    target,
    done: [isDetached({ target })],
    waitsFor: "the detach",
    deadlineSeconds: 900,
  };
  return attachments.length > 0 ? [step] : [];
}

export function disposalOf(
  volume: Volume,
  pv: PersistentVolume,
  { options, planId, overrules, workload, health, leave }: Request,
  inventory: Inventory,
): OldVolumePlan {
  const kept: OldVolumePlan = { volume, result: "kept", steps: [], warnings: [], confirmations: [] };
  if (leave.includes(pv.name)) return kept;
  if (reclaimPolicyOf(pv) === "Retain" && !options.giveUp.includes(pv.name)) return kept;
  const [sharer] = pvsSharingDisk(inventory, pv);
  if (sharer) return { ...kept, warnings: [`PV ${pv.name} is kept, since PV ${sharer.name} uses the same disk.`] };

  const rebuilt = [workload];
  const preconditions = [isUnwanted({ target: pv, ...overrules, rebuilt })];
  const unclaimed: UnclaimedPv = { volume, pv, phase: "Released", policy: "Retain", preconditions };
  const reclaimMethod = reclaimMethodOf(volume, pv, inventory);
  const askingHealth = (step: StepDraft): StepDraft =>
    step.act ? { ...step, preconditions: [...(step.preconditions ?? []), health] } : step;
  const detach = awaitDetachSteps(volume, pv);
  if (reclaimMethod.by === "nobody") {
    const dropped = outOfReach(unclaimed, reclaimMethod.why, rebuilt, inventory);
    return { ...dropped, volume, steps: [...detach, ...dropped.steps.map(askingHealth)] };
  }
  const copy = safetyCopyOf(volume, { wanted: options.safetyCopy, planId, preconditions }, inventory);
  const steps = [...detach, ...copy.steps, ...destroyPvSteps(unclaimed, reclaimMethod.by, inventory).map(askingHealth)];
  return { ...kept, result: "destroyed", steps, warnings: snapshotWarnings(volume, inventory) };
}
