import type { Draft, VolumeRule } from "@/server/findings/rule";
import type { Inventory } from "@/server/inventory/inventory";
import type { Evidence } from "@/server/model/finding";
import type { Claim } from "@/server/model/kubernetes/storage";
import { describeRef } from "@/server/model/ref";
import { sentences } from "@/server/model/words";
import { assess, waitingSince, type Assessment } from "./assess";
import { isProvenMissing, isUnsettled } from "./lookup";
import { describeNextStep } from "./next-step";
import { quotasHeldByTarget } from "./quota";
import { offersOf, withoutHelp } from "./remedies";
import { describeError } from "./state";
import { moveInstead } from "./storage-class";

const RESIZERS = { v1: "A 1.x resizer", v2: "A 2.x resizer", unknown: "The resizer" };

function evidenceOf(claim: Claim, { state, diagnosis }: Assessment, inventory: Inventory): Evidence[] {
  const { current, target, requested, status, error } = state;
  const held = inventory.optional(() => quotasHeldByTarget(inventory.at(claim), claim));
  return [
    {
      text: `Current VolumeAttributesClass: ${current ?? "none"}. Target: ${target ?? "none"}${status ? ` (${status})` : ""}. Requested: ${requested ?? "none"}.`,
      ref: claim,
    },
    ...(error ? [{ text: `The driver answered ${describeError(error)}` }] : []),
    ...diagnosis.next.map(({ generation, text }) => ({ text: `${RESIZERS[generation]}, next: ${text}` })),
    ...held.map((quota) => ({ text: `Quota ${quota.name} counts the PVC only because of its target.`, ref: quota })),
  ];
}

function consequenceOf({ diagnosis: { stage, situation }, state }: Assessment): string {
  if (stage === "leftovers")
    return `Its status still names VolumeAttributesClass ${state.target}, though that change was cancelled.`;
  const why = {
    settled: "",
    requested: `No resizer has begun on ${state.requested ?? "it"}.`,
    applying: "The driver has not finished.",
    pinned: `The driver has not confirmed ${state.target}.`,
    "rolling-back": "The rollback has not finished.",
    failed:
      situation === "class-missing"
        ? `The resizer did not find ${state.requested}.`
        : `The driver ${state.status === "Infeasible" ? "refused" : "fails to apply"} ${state.target}.`,
  }[stage];
  return sentences("Its VolumeAttributesClass change cannot finish.", why);
}

/** A class that is refused or missing is stuck at once. Anything else is stuck when it is overdue. */
function stuckChange(applies: (assessment: Assessment) => boolean): VolumeRule["check"] {
  return ({ claim }, _usage, inventory): Draft | null => {
    if (!claim || claim.deletedAt !== null || !isUnsettled(claim)) return null;
    const assessment = assess(claim, inventory);
    if (!applies(assessment)) return null;
    const { state, diagnosis, nextStep } = assessment;
    const since = waitingSince(claim, state, inventory);
    const refused = diagnosis.stage === "failed" && state.status === "Infeasible";
    const missing = diagnosis.situation === "class-missing" && isProvenMissing(inventory.at(claim), state.requested);
    if (!refused && !missing && !inventory.isOverdue(since)) return null;
    const cause = nextStep.hasCause && state.error ? ` The latest error is ${describeError(state.error)}.` : "";
    return {
      verdict: "stuck",
      consequence: consequenceOf(assessment),
      summary: `${describeRef(claim)} ${diagnosis.stage === "leftovers" ? "still has the status of a cancelled" : "cannot finish its"} VolumeAttributesClass change. ${diagnosis.summary}${cause}`,
      evidence: evidenceOf(claim, assessment, inventory),
      nextStep: describeNextStep(nextStep),
      remedies: [...offersOf(assessment, claim), ...moveInstead(assessment, claim, inventory)].map(withoutHelp),
      since,
    };
  };
}

export const classChangeStuck: VolumeRule = {
  id: "class-change-stuck",
  title: "VolumeAttributesClass change is stuck",
  check: stuckChange(({ diagnosis }) => diagnosis.stage !== "leftovers"),
};

/** Leftovers that name no other class hold nothing, so they are shown on the VolumeAttributesClasses tab and are no finding. */
export const classLeftovers: VolumeRule = {
  id: "class-leftovers",
  title: "Stale VolumeAttributesClass status",
  check: stuckChange(
    ({ diagnosis, state }) =>
      diagnosis.stage === "leftovers" && state.target !== null && state.target !== state.current,
  ),
};
