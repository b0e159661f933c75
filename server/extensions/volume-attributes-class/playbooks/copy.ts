import type { Inventory } from "@/server/inventory/inventory";
import { AttributesClasses, type AttributesClass } from "@/server/model/kubernetes/classes";
import type { Claim } from "@/server/model/kubernetes/storage";
import type { Ref } from "@/server/model/ref";
import { hasFields } from "@/server/playbooks/parts/checks";
import { tokenOf } from "@/server/playbooks/parts/token";
import type { StepDraft } from "@/server/playbooks/playbook";
import { shareStorage } from "../findings/parameters";
import { classStateOf, namesOf } from "../findings/state";
import { COPY_OF_ANNOTATION } from "../marks";
import { followStep, requestSteps } from "./request";

const LONGEST_BASE = 230;

function createStep(original: AttributesClass, name: string): StepDraft {
  const { source, kind, group, apiVersion, driverName, parameters = {} } = original;
  const target: Ref = { source, kind, group, name };
  const metadata = { name, annotations: { [COPY_OF_ANNOTATION]: original.name } };
  return {
    title: `Create VolumeAttributesClass ${name} as a copy of ${original.name}`,
    reason: "A 1.x resizer calls the driver only for a class other than the current one.",
    target,
    act: { type: "create", target, manifest: { apiVersion, kind, metadata, driverName, parameters } },
    done: [hasFields({ target, expect: [] })],
    waitsFor: "the resizer to learn of the class",
    // A resizer that has not yet seen the class marks the claim Pending, and never looks again.
    settleSeconds: 2,
  };
}

/** Restores a class under another name: that of an identical class, or else that of a new copy. */
export function restoreThroughCopy(
  claim: Claim,
  original: AttributesClass,
  planId: string,
  inventory: Inventory,
): { name: string; steps: StepDraft[] } {
  const state = classStateOf(claim);
  const usable = (other: AttributesClass): boolean =>
    shareStorage(original, other) && other.deletedAt === null && !namesOf(state).includes(other.name);
  const identical = inventory.at(claim).list(AttributesClasses).find(usable);
  const base = (
    original.annotations[COPY_OF_ANNOTATION] === undefined ? original.name : original.name.replace(/-copy-\w+$/, "")
  ).slice(0, LONGEST_BASE);
  const name = identical?.name ?? `${base}-copy-${tokenOf(planId).slice(0, 6)}`;
  const exemption = `${name} has the parameters of ${original.name}`;
  const [dryRun, patch] = requestSteps({ claim, to: name, exemption, planId }, inventory);
  const undoing = namesOf(state).find((other) => other !== original.name) ?? original.name;
  return {
    name,
    steps: [
      dryRun,
      ...(identical ? [] : [createStep(original, name)]),
      patch,
      followStep(claim, name, inventory, undoing),
    ],
  };
}
