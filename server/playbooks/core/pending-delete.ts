import { outrunsItsReclaim } from "@/server/inventory/delete-blockers";
import type { Inventory } from "@/server/inventory/inventory";
import type { KubeObject } from "@/server/model/kubernetes/object";
import { reclaimPolicyOf, type PersistentVolume } from "@/server/model/kubernetes/storage";
import type { Blocker, Check, Choice, Plan } from "@/server/model/plan";
import type { Volume } from "@/server/model/volume";
import { formatBytes } from "@/server/model/words";
import { snapshotWarnings } from "../parts/backends";
import { hasFields } from "../parts/checks";
import { awaitReclaimed, awaitStorageGone, hasProvisioner, retainStep } from "../parts/disposal";
import { reasonsToKeep, reclaimGuards } from "../parts/reasons-to-keep";
import { safetyCopyOf } from "../parts/safety-copy";
import { policyIs } from "../parts/steps";
import type { StepDraft } from "../playbook";
import type { UnblockRequest } from "./unblocker";

/** What letting one pending delete through does to its volume, and what must surround that. */
export interface PendingDelete {
  volume: Volume;
  object: KubeObject;
  destroys: boolean;
  /** Whether a provisioner can be expected to free the storage. */
  frees: boolean;
  outcome: string;
  /** The Retain or the safety copy. */
  before: StepDraft[];
  /** To ask before each blocker is removed. */
  guards: Check[];
  after: StepDraft[];
  blockers: Blocker[];
  warnings: string[];
  choices: Choice[];
  undo?: Plan["undo"];
}

function whyNotFreed(pv: PersistentVolume): string | null {
  if (reclaimPolicyOf(pv) === "Recycle") return "its policy is Recycle, which wipes it for the next PVC";
  if (outrunsItsReclaim(pv)) return "it is being deleted without the provisioner's finalizer, so its disk may leak";
  return hasProvisioner(pv) ? null : "it was made by hand, and no provisioner is known to manage it";
}

function sparingOutcome({ pv }: Volume): string {
  if (!pv) return "The PVC has no volume, so no data is destroyed.";
  return pv.deletedAt === null
    ? "The pending delete removes only the PVC. Its PV is Released with the data intact."
    : "The pending delete removes only Kubernetes objects. The disk and its data stay.";
}

/** `heldUp` says why the reclaim will not follow at once, where the caller leaves another blocker in place. */
export function pendingDeleteOf(
  volume: Volume,
  object: KubeObject,
  { options, planId }: UnblockRequest,
  inventory: Inventory,
  heldUp: string | null = null,
): PendingDelete {
  const { pv, bytes } = volume;
  const keepChoice: Choice = {
    type: "toggle",
    option: "keepDisk",
    label: "Keep the disk",
    help: "Sets the PV to Retain before anything else.",
    value: options.keepDisk,
  };
  const policy = pv ? reclaimPolicyOf(pv) : "Retain";
  if (!pv || policy === "Retain" || options.keepDisk)
    return {
      volume,
      object,
      destroys: false,
      frees: false,
      outcome: sparingOutcome(volume),
      before: pv ? retainStep(pv) : [],
      guards: pv ? [hasFields({ target: pv, expect: [policyIs("Retain")] })] : [],
      after: [],
      blockers: [],
      warnings: [],
      choices: policy === "Retain" ? [] : [keepChoice],
    };

  const guards = [hasFields({ target: pv, expect: [policyIs(policy)] }), ...reclaimGuards(volume, pv, inventory)];
  const copy = safetyCopyOf(volume, { wanted: options.safetyCopy, planId, preconditions: guards }, inventory);
  const doubt = whyNotFreed(pv) ?? heldUp;
  const waits = object === pv ? awaitStorageGone(volume, inventory) : awaitReclaimed(volume, pv, inventory);
  return {
    volume,
    object,
    destroys: true,
    frees: !doubt,
    outcome: `The pending delete then ${doubt ? "may destroy" : "destroys"} the disk${bytes ? ` and its ${formatBytes(bytes)}` : ""}, since the PV's policy is ${policy}.`,
    before: copy.steps,
    guards,
    after: doubt ? [] : waits,
    blockers: reasonsToKeep(volume, inventory),
    warnings: [
      ...snapshotWarnings(volume, inventory),
      ...(doubt ? [`The plan does not wait for the storage of PV ${pv.name} to be freed: ${doubt}.`] : []),
    ],
    choices: [keepChoice, ...copy.choices],
    undo: copy.undo,
  };
}
