import { z } from "zod";
import type { Inventory } from "@/server/inventory/inventory";
import { boundPv } from "@/server/inventory/links";
import { Claims, type Claim } from "@/server/model/kubernetes/storage";
import type { Judgement } from "@/server/model/plan";
import { describeRef, qualifiedName } from "@/server/model/ref";
import { LEFTOVERS, WITHDRAWN } from "@/server/model/result";
import { capitalize } from "@/server/model/words";
import { storedRef } from "@/server/playbooks/arguments";
import { defineCheck, failed, met, pending, retrying } from "@/server/playbooks/check";
import { testField } from "@/server/playbooks/shell/kubectl";
import { diagnose } from "../findings/diagnosis";
import { historyOf } from "../findings/history";
import { isProvenMissing } from "../findings/lookup";
import { untilAnswered } from "../findings/next-step";
import { classStateOf, describeError, hasLeftovers, lastReportAt, MODIFYING, type ClassState } from "../findings/state";
import { CURRENT, REQUESTED, STATUS } from "./paths";

const goalArgs = z.object({
  claim: storedRef,
  to: z.string().nullable(),
  /** For a rollback, the class that is being given up. */
  undoing: z.string().optional(),
  /** The current class when the plan was made. */
  had: z.string().nullable(),
  /** A failure for `to` that was reported by this time is an old one, and no answer to this request. */
  reportedAt: z.number().optional(),
  /** The request for `to` stood and was failing when the plan was made, so another failure is no news. */
  failing: z.boolean().optional(),
  /** When the plan was made, if the claim then had `to` and no status, so that no driver call need follow. */
  withdrawnAt: z.number().optional(),
  /** Puts the claim's name before each note, for a step that follows several. */
  named: z.boolean().optional(),
});
export type ClassGoal = z.infer<typeof goalArgs>;

function leftoversNote({ target, current, error, status }: ClassState): string {
  const doubt = status === "InProgress" && error ? ` Part of ${target} may have been applied.` : "";
  const holding = target && target !== current ? `still names ${target} and holds its quota` : "stays on the PVC";
  return `${LEFTOVERS} the driver was not asked to restore anything, and the status ${holding}.${doubt}`;
}

function arrival(
  claim: Claim,
  state: ClassState,
  { to, undoing, withdrawnAt }: ClassGoal,
  inventory: Inventory,
): Judgement {
  if (hasLeftovers(state)) return met(leftoversNote(state));
  if (to === null) return met("Cancelled: the PVC has no class, and nothing is left of the change.");
  const onPv = boundPv(inventory.at(claim), claim)?.spec.volumeAttributesClassName;
  if (onPv && onPv !== to) return pending(`The PVC says ${to}, and its PV says ${onPv}.`);
  if (!undoing) return met(`Applied: the volume has ${to}.`);
  const before = historyOf(claim, inventory)?.tenures.at(-2);
  const landedAt = before?.name === undoing && !before.wanted ? before.at : null;
  if (withdrawnAt !== undefined && (landedAt === null || landedAt <= withdrawnAt))
    return met(
      `${WITHDRAWN} the PVC requests ${to} again, and no restore was seen. On a 1.x resizer the disk may have another class, which restoring through a copy of ${to} puts right.`,
    );
  const detour = landedAt === null ? "" : ` ${undoing} was applied first, and was then undone.`;
  return met(`Restored: the volume has ${to}, and the PVC names no other class.${detour}`);
}

function outcome(claim: Claim, goal: ClassGoal, inventory: Inventory): Judgement {
  const { to, undoing, reportedAt = -1 } = goal;
  const state = classStateOf(claim);
  const { requested, current, target, status, error, generation } = state;
  if (requested !== to) return failed(`Someone has since requested ${requested ?? "no class"}.`);
  if (to === null && current)
    return failed(`The failed change was applied after all: the volume has ${current}, and cannot go back to none.`);
  if (current === to && status === null) return arrival(claim, state, goal, inventory);

  const missing = status === "Pending" && isProvenMissing(inventory.at(claim), to);
  const { situation, stage, summary } = diagnose(state, missing);
  if (missing && situation === "class-missing") return failed(`VolumeAttributesClass ${to} no longer exists.`);
  const cancelSeen = generation !== "v2" || !state.conditions.some(({ type }) => type === MODIFYING);
  if (hasLeftovers(state))
    return cancelSeen ? met(leftoversNote(state)) : pending("The resizer has not yet seen the cancel.");
  if (undoing && current === undoing && current !== goal.had && status === null)
    return pending(
      `The failed change was applied after all: the volume has ${undoing}, and the resizer has not yet begun on ${to}.`,
    );

  const answered = target === to && status !== "Pending" && !state.calling && lastReportAt(state) > reportedAt;
  if (answered && error && error.kind !== "uncertain" && !goal.failing) {
    const what = undoing ? `The rollback to ${to} itself failed` : `The change to ${to} failed`;
    return failed(
      `${what} with ${describeError(error)}. The resizer goes on trying, so ${to} may still be applied once the cause is fixed.`,
    );
  }
  const answer = error ? ` The driver's last answer was ${describeError(error)}. ${untilAnswered(state).todo}` : "";
  if (stage === "pinned" && target !== to)
    return retrying(
      `The resizer is still asking for ${target}, and will until the driver gives a definite answer.${answer}`,
    );
  // A change that does not land must end its run soon, since that holds the lock which a rollback needs.
  if (undoing && target === to && status !== "Pending") return retrying(summary + (state.calling ? "" : answer));
  return pending(stage === "pinned" ? summary + answer : summary);
}

/** Requested equals current as soon as a rollback's patch lands, so this looks at everything else. */
export const classSettled = defineCheck({
  type: "class-settled",
  args: goalArgs,
  text: ({ claim, to }) =>
    `The resizer has finished with ${describeRef(claim)}, and it has ${to ? `class ${to}` : "no class"}.`,
  judge(goal, inventory) {
    const claim = inventory.resolve(goal.claim, Claims);
    if (!claim) return failed(`${capitalize(describeRef(goal.claim))} is gone.`);
    const seen = outcome(claim, goal, inventory);
    if (!goal.named) return seen;
    return { ...seen, note: seen.state === "met" ? undefined : `${qualifiedName(claim)}: ${seen.note}` };
  },
  shell({ claim, to, undoing }, kubectl) {
    // Leftovers are a good end to a rollback, and only a person can tell them from a change in flight.
    if (to === null || undoing) return null;
    const wanted = [
      { path: REQUESTED, value: to },
      { path: CURRENT, value: to },
      { path: [...STATUS, "status"], value: null },
    ];
    return wanted.map((field) => testField(kubectl(claim.source), claim, field)).join(" && ");
  },
});
