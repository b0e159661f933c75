import type { Edit } from "@/server/model/act";
import type { Json } from "@/server/model/json";
import { fieldOf } from "@/server/model/kubernetes/object";
import { Claims, type Claim } from "@/server/model/kubernetes/storage";
import type { Confirmation } from "@/server/model/plan";
import { describeRef, refOf } from "@/server/model/ref";
import { listOf } from "@/server/model/words";
import { commonOptions, definePlaybook, refusal, targetOf, type StepDraft } from "@/server/playbooks/playbook";
import { diagnose } from "../findings/diagnosis";
import { quotasHeldByTarget } from "../findings/quota";
import { classStateOf, hasLeftovers, MODIFY_ERROR, MODIFYING } from "../findings/state";
import { classStatusCleared, resizerHasGivenUp } from "./guards";
import { CURRENT, REQUESTED, STATUS } from "./paths";

export const CLEAR_CONSENT: Confirmation = {
  id: "clear-status",
  prompt:
    'Type "clear" to confirm that you have checked the disk. The status is the only sign that a change was attempted, and clearing it restores nothing.',
  expected: "clear",
};

export function clearStatusStep(claim: Claim): StepDraft {
  const target = refOf(claim);
  const expect = [REQUESTED, CURRENT, STATUS].map((path) => ({ path, value: (fieldOf(claim, path) ?? null) as Json }));
  const edits: Edit[] = [
    { op: "unset", path: STATUS },
    ...[MODIFYING, MODIFY_ERROR].map((type): Edit => ({
      op: "remove-items",
      path: ["status", "conditions"],
      match: { type },
    })),
  ];
  return {
    title: `Clear the stale VolumeAttributesClass status of ${describeRef(claim)}`,
    reason: "No resizer will remove it. The conditions are cleared too, since they would otherwise stay for good.",
    target,
    preconditions: [resizerHasGivenUp({ claim })],
    act: { type: "patch", target, subresource: "status", expect, edits },
    done: [classStatusCleared({ claim })],
    waitsFor: "the status to stay clear",
    deadlineSeconds: 60,
    settleSeconds: 1,
  };
}

export const clearClassStatus = definePlaybook({
  id: "clear-class-status",
  options: commonOptions,
  plan({ target }, inventory) {
    const claim = targetOf(inventory, target, Claims);
    const title = `Clear the stale VolumeAttributesClass status of ${describeRef(claim)}`;
    const state = classStateOf(claim);
    if (!hasLeftovers(state)) {
      const busy =
        state.status === null
          ? "The PVC has no VolumeAttributesClass status to clear."
          : "The status is not stale, and the resizer would write it again.";
      return refusal(title, { message: `${diagnose(state).summary} ${busy}`, needless: state.status === null });
    }
    const freed = inventory.optional(() => quotasHeldByTarget(inventory.at(claim), claim)).map(({ name }) => name);
    return {
      title,
      summary: `Removes what a cancelled change left on the PVC${freed.length > 0 ? `, which frees its share of quota ${listOf(freed)}` : ""}. The disk is not touched.`,
      undo: { possible: false, text: "The status cannot be put back. The audit trail keeps what it said." },
      steps: [clearStatusStep(claim)],
      warnings:
        state.target && state.error?.kind !== "infeasible"
          ? [`Part of ${state.target} may have been applied to the disk, and stays there.`]
          : [],
      confirmations: [CLEAR_CONSENT],
    };
  },
});
