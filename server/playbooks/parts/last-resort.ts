import type { Check, Choice, Confirmation } from "@/server/model/plan";
import { describeRef, type Ref } from "@/server/model/ref";
import type { StepDraft } from "../playbook";
import { removeFinalizerStep } from "./steps";

export const ABANDONED_CLEAN_UP =
  "You are saying that its controller is gone for good, and that its clean-up will never run.";

/** Safety rule 7: the removal of one finalizer, with the consent that it takes. `type` says what it was waiting for. */
export function lastResort(
  object: Ref,
  { finalizer, type }: { finalizer: string; type: string },
  guard: Check,
): { step: StepDraft; confirmation: Confirmation } {
  const word =
    type === "spent"
      ? "Nothing is left for it to protect."
      : type === "collector"
        ? "Whatever it still owns is then deleted in the background."
        : ABANDONED_CLEAN_UP;
  return {
    step: removeFinalizerStep(object, finalizer, { reason: `A last resort. ${word}`, preconditions: [guard] }),
    confirmation: {
      id: `finalizer-${finalizer}`,
      prompt: `Type the finalizer's name to remove it from ${describeRef(object)}. ${word}`,
      expected: finalizer,
    },
  };
}

export function finalizerChoice(offered: readonly { finalizer: string; text: string }[], chosen: string[]): Choice[] {
  const values = offered.map(({ finalizer, text }) => ({ value: finalizer, label: finalizer, help: text }));
  const label = "Remove a finalizer, as a last resort";
  return values.length > 0 ? [{ type: "many", option: "removeFinalizers", label, value: chosen, values }] : [];
}
