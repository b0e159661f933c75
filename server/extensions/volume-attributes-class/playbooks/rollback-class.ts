import { z } from "zod";
import type { Inventory } from "@/server/inventory/inventory";
import { Claims, type Claim } from "@/server/model/kubernetes/storage";
import type { Blocker, Choice } from "@/server/model/plan";
import { describeRef } from "@/server/model/ref";
import { optionalText } from "@/server/playbooks/arguments";
import { commonOptions, definePlaybook, refusal, targetOf, type PlanDraft } from "@/server/playbooks/playbook";
import { assess, type Assessment } from "../findings/assess";
import { previousPeriod } from "../findings/history";
import { classNamed } from "../findings/lookup";
import { copyHelps, overtakenRollback, unsettingCancels, wayBack } from "../findings/moves";
import { describeNextStep, untilUnpinned } from "../findings/next-step";
import { remedyOf } from "../findings/remedies";
import { asksForNoChange, describeError, hasLeftovers, NO_CLASS, type ClassState } from "../findings/state";
import { restoreThroughCopy } from "./copy";
import { preflight, whyUnchangeable } from "./preflight";
import { followStep, requestSteps } from "./request";
import { afterReturnTo, attemptedClass, classValues, routeTo } from "./route";

type Body = Omit<PlanDraft, "title">;

const UNDO = { possible: true, text: "No data is touched, and the change can be requested again." };

function noWayBack(claim: Claim, to: string | null | undefined, { state, circumstances }: Assessment): Blocker {
  const baseline = "Choose a VolumeAttributesClass with the settings that you want.";
  if (to === null && state.current)
    return { message: `The volume has ${state.current}, and cannot go back to none. ${baseline}` };
  if (hasLeftovers(state))
    return {
      message: "The change is already cancelled. Only its status is left.",
      remedy: remedyOf({ type: "clear" }, claim),
    };
  if (to) return { message: `The PVC already has ${to}, so there is nothing to roll back.`, needless: true };
  if (state.current)
    return {
      message: `The PVC has ${state.current}, and no earlier VolumeAttributesClass of it is on record. ${baseline}`,
    };
  if (state.requested === null && state.status === null)
    return {
      message: "The PVC has no VolumeAttributesClass and requests none, so there is nothing to roll back.",
      needless: true,
    };
  if (!unsettingCancels(state))
    return {
      message: `The resizer has begun on ${state.target}, and unsetting the class would not stop it. ${baseline}`,
    };
  return {
    message: circumstances.canUnset
      ? baseline
      : `Before Kubernetes 1.34 a VolumeAttributesClass cannot be unset. ${baseline}`,
  };
}

function unset(claim: Claim, { state }: Assessment, planId: string, inventory: Inventory): Body {
  return {
    ...preflight(claim, null, undefined, inventory),
    summary:
      "The volume has never had a VolumeAttributesClass, so the request is unset. A resizer leaves its status behind, which can be cleared afterwards.",
    undo: UNDO,
    steps: [
      ...requestSteps({ claim, to: null, planId }, inventory),
      followStep(claim, null, inventory, attemptedClass(state)),
    ],
    followUps: state.status ? [remedyOf({ type: "clear" }, claim)] : [],
  };
}

function whyNoCopy(of: string | null, { state, circumstances }: Assessment): string | null {
  if (of === null) return "There is no class to copy.";
  if (copyHelps(state, of, circumstances)) return null;
  return of === state.current
    ? `This PVC's resizer is not known to be a 1.x, and a 2.x needs no copy to restore ${of}.`
    : `The PVC has ${state.current ?? "no class"}, so ${of} can be requested under its own name.`;
}

function throughCopy(
  claim: Claim,
  of: string | null,
  assessment: Assessment,
  planId: string,
  inventory: Inventory,
): Body {
  const original = classNamed(inventory.at(claim), of);
  const whyNot = whyNoCopy(of, assessment);
  if (whyNot || !original) return refusal("", { message: whyNot ?? `There is no class ${of} to copy.` });
  const { name, steps } = restoreThroughCopy(claim, original, planId, inventory);
  const checked = preflight(claim, name, original, inventory);
  return {
    ...checked,
    summary: `Moves the PVC to ${name}, which has the parameters of ${of}, so that the driver really restores them and the status clears.`,
    undo: UNDO,
    steps,
    warnings: [`The PVC will name ${name}. Quotas and manifests that name ${of} do not cover it.`, ...checked.warnings],
  };
}

function pinnedForecast(state: ClassState, to: string): string {
  const answer = state.error ? ` Its last was ${describeError(state.error)}.` : "";
  const way = describeNextStep(untilUnpinned(state, `${to} is restored`));
  return `The driver has given no definite answer for ${state.target}, and the rollback waits for one.${answer} Apply this plan, which follows the PVC to the end. ${way}`;
}

function toClass(
  claim: Claim,
  to: string,
  { state, diagnosis, circumstances }: Assessment,
  details: { override?: string; planId: string },
  inventory: Inventory,
): Body {
  const attempted = attemptedClass(state);
  const undoing = (attempted === to ? undefined : attempted) ?? state.current ?? attempted;
  const route = routeTo({ claim, to, undoing, ...details }, inventory);
  if (to === overtakenRollback(state, circumstances))
    return {
      ...route,
      summary: `${state.current} was applied first, and ${to} is still requested. This waits until the resizer has finished with the PVC.`,
      undo: UNDO,
      followUps: copyHelps(state, to, circumstances) ? [remedyOf({ type: "copy", of: to }, claim)] : [],
    };
  if (to !== state.current) {
    const earlier = previousPeriod(claim, inventory);
    const remade =
      earlier?.name === to && earlier.uid !== null && earlier.uid !== classNamed(inventory.at(claim), to)?.uid;
    const doubt = `VolumeAttributesClass ${to} has been deleted since this PVC had it. One of that name now may have other parameters.`;
    return { ...route, warnings: [...(remade ? [doubt] : []), ...route.warnings] };
  }
  const v1 = state.generation === "v1";
  const forecast = [
    v1 &&
      "This PVC's resizer is a 1.x, which stops retrying but restores nothing and leaves its status. A copy of the old class makes it restore.",
    !v1 && diagnosis.stage === "pinned" && pinnedForecast(state, to),
  ].filter((text) => text !== false);
  return {
    ...route,
    summary: `${state.requested === to ? `${to} is already requested. This waits` : `Requests ${to} again, then waits`} until the resizer has finished with the PVC. No data is touched, and no pod is stopped.`,
    undo: UNDO,
    warnings: [...forecast, ...route.warnings],
    followUps: afterReturnTo(to, claim),
  };
}

export interface RollbackOptions {
  /** A class, or `NO_CLASS`. */
  to?: string;
  copy?: boolean;
  override?: string;
}

/** With no options it takes the way back that the claim's state calls for. */
export function rollbackDraft(claim: Claim, options: RollbackOptions, planId: string, inventory: Inventory): PlanDraft {
  const title = `Roll back the VolumeAttributesClass of ${describeRef(claim)}`;
  const unchangeable = whyUnchangeable(claim, inventory);
  if (unchangeable) return refusal(title, { message: unchangeable });

  const assessment = assess(claim, inventory);
  const { state, circumstances, moves } = assessment;
  const { current, requested, status } = state;
  const settled = status === null && asksForNoChange(state);
  const underWay = current !== null && requested === current && status !== null && !hasLeftovers(state);
  const back = underWay ? current : wayBack(state, circumstances);
  const named = options.to === NO_CLASS ? null : options.to;
  const to = named === undefined ? back : named;
  const original = named === undefined ? (overtakenRollback(state, circumstances) ?? current) : named;
  const onlyCopyRestores = hasLeftovers(state) && state.target !== null && moves.some(({ type }) => type === "copy");
  const copy = options.copy ?? (named === undefined && onlyCopyRestores);

  const choices: Choice[] = [];
  if (copy || (!settled && !whyNoCopy(original, assessment)))
    choices.push({
      type: "toggle",
      option: "copy",
      label: `Restore through a copy of ${original ?? "the class"}`,
      help: "The only way to make a 1.x resizer call the driver.",
      value: copy,
    });
  if (current === null || (settled && !copy)) {
    const none = back === null ? [{ value: "", label: "No VolumeAttributesClass", help: "Unset the request." }] : [];
    const values = classValues(claim, inventory).filter(({ value }) => value !== requested && value !== current);
    choices.push({
      type: "one",
      option: "to",
      label: "VolumeAttributesClass to go back to",
      value: to ?? "",
      values: [...none, ...values],
    });
  }

  const settledThere = to === current && to === requested && !underWay;
  const body = copy
    ? throughCopy(claim, original, assessment, planId, inventory)
    : to === undefined || settledThere || (to === null && back !== null)
      ? refusal(title, noWayBack(claim, to, assessment))
      : to === null
        ? unset(claim, assessment, planId, inventory)
        : toClass(claim, to, assessment, { override: options.override, planId }, inventory);
  return { ...body, title, choices: [...choices, ...(body.choices ?? [])] };
}

export const rollbackClass = definePlaybook({
  id: "rollback-class",
  options: commonOptions.extend({ to: optionalText, copy: z.boolean().optional(), override: optionalText }),
  plan: ({ target, options, planId }, inventory) =>
    rollbackDraft(targetOf(inventory, target, Claims), options, planId, inventory),
});
