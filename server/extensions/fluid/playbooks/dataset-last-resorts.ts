import { isCollectorFinalizer } from "@/server/inventory/delete-blockers";
import type { Inventory } from "@/server/inventory/inventory";
import { boundPv } from "@/server/inventory/links";
import { reclaimPolicyOf } from "@/server/model/kubernetes/storage";
import { KEEP_ANNOTATION } from "@/server/model/marks";
import type { Check, Choice, Confirmation } from "@/server/model/plan";
import { describeRef } from "@/server/model/ref";
import { awaitOtherFinalizers } from "@/server/playbooks/core/unblock-finalizers";
import { hasFields } from "@/server/playbooks/parts/checks";
import { NOT_KEPT } from "@/server/playbooks/parts/disposal";
import { ABANDONED_CLEAN_UP } from "@/server/playbooks/parts/last-resort";
import { deleteStep, policyIs, removeFinalizerStep } from "@/server/playbooks/parts/steps";
import type { StepDraft } from "@/server/playbooks/playbook";
import { DATASET_FINALIZER, runtimeFinalizer } from "../kinds";
import type { DatasetParts } from "./dataset-parts";

/** Something to do in place of a controller that does not: offered in `choices`, and planned only once chosen. */
interface LastResort {
  steps: StepDraft[];
  confirmations: Confirmation[];
  choices: Choice[];
}

const NOT_OFFERED: LastResort = { steps: [], confirmations: [], choices: [] };

/** For a head that is Terminating when nothing that it waits for remains. Fluid's own finalizer goes last. */
export function finalizerResort(
  { head, dataset, claim, pvs, consumers }: DatasetParts,
  alone: boolean,
  chosen: readonly string[],
  free: Check,
): LastResort {
  const waitsForNothing = dataset ? alone && consumers.length === 0 : !claim && pvs.length === 0;
  const own = dataset ? DATASET_FINALIZER : runtimeFinalizer(head);
  const offered = head.finalizers
    .filter((each) => !isCollectorFinalizer(each))
    .sort((a, b) => Number(a === own) - Number(b === own));
  if (head.deletedAt === null || !waitsForNothing || offered.length === 0) return NOT_OFFERED;

  const spent = dataset
    ? "No pod or Dataset holds it."
    : "Its PVC and PV are gone. Any cache pods that are left must be removed by hand.";
  const wordOn = (finalizer: string): string => (finalizer === own ? spent : ABANDONED_CLEAN_UP);
  const stripped = offered.filter((each) => chosen.includes(each));
  return {
    steps: [
      ...awaitOtherFinalizers(head, stripped),
      ...stripped.map((finalizer) =>
        removeFinalizerStep(head, finalizer, {
          reason: `A last resort. ${wordOn(finalizer)}`,
          destroysData: true,
          preconditions: [free],
        }),
      ),
    ],
    confirmations: stripped.map((finalizer) => ({
      id: `finalizer-${finalizer}`,
      prompt: `Type the finalizer's name to remove it from ${describeRef(head)}. ${wordOn(finalizer)}`,
      expected: finalizer,
    })),
    choices: [
      {
        type: "many",
        option: "removeFinalizers",
        label: "Remove a finalizer, as a last resort",
        value: stripped,
        values: offered.map((value) => ({ value, label: value, help: wordOn(value) })),
      },
    ],
  };
}

/** A runtime's finalizer stays while its claim or PV does, so with its controller gone there must be a way to end those. */
export function volumeResort(
  { head, runtimes, claim, pvs }: DatasetParts,
  chosen: boolean,
  free: Check,
  inventory: Inventory,
): LastResort {
  const abandoned =
    runtimes.length > 0 && runtimes.every(({ deletedAt }) => deletedAt !== null && inventory.isOverdue(deletedAt));
  // The controller comes to the PV only when the claim has gone.
  const untouched = claim ? claim.deletedAt === null : pvs.some(({ deletedAt }) => deletedAt === null);
  if (!abandoned || !untouched) return NOT_OFFERED;
  const left = [...(claim ? [claim] : []), ...pvs.filter(({ deletedAt }) => deletedAt === null)];
  const bound = claim && boundPv(inventory.at(head), claim);
  const onlyRecords = (!bound || pvs.includes(bound)) && pvs.every((pv) => reclaimPolicyOf(pv) === "Retain");
  if (!onlyRecords || left.some(({ annotations }) => KEEP_ANNOTATION in annotations)) return NOT_OFFERED;

  const details = {
    reason: "The runtime's controller has not deleted it. It only describes the cache.",
    preconditions: [free, ...pvs.map((target) => hasFields({ target, expect: [policyIs("Retain")] }))],
    expect: [NOT_KEPT],
  };
  const help = "Its controller has not. Choose this if that is gone for good.";
  return {
    steps: chosen ? left.map((object) => deleteStep(object, details)) : [],
    confirmations: [],
    choices: [{ type: "toggle", option: "deleteVolume", label: "Delete its PVC and PV", help, value: chosen }],
  };
}
