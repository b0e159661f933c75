import type { Inventory } from "@/server/inventory/inventory";
import type { Remedy } from "@/server/model/finding";
import { AttributesClasses } from "@/server/model/kubernetes/classes";
import type { Claim } from "@/server/model/kubernetes/storage";
import type { Choice, ChoiceValue } from "@/server/model/plan";
import type { PlanDraft, StepDraft } from "@/server/playbooks/playbook";
import { assess } from "../findings/assess";
import { classNamed } from "../findings/lookup";
import { canSettleOnCurrent } from "../findings/moves";
import { shareStorage } from "../findings/parameters";
import { cautionFor, remedyOf } from "../findings/remedies";
import { classStateOf, type ClassState } from "../findings/state";
import { countsAsSettled, STRICT_MODE_NOTE, strictAllows, strictRefusal } from "../findings/strict";
import { pointOfNoReturn } from "./advice";
import { restoreThroughCopy } from "./copy";
import { driverOf, preflight } from "./preflight";
import { followStep, onlyWithdraws, requestSteps } from "./request";

export interface Destination {
  claim: Claim;
  to: string;
  override?: string;
  /** For a rollback, the class that is being given up. */
  undoing?: string;
  planId: string;
}

export type Route = Required<
  Pick<PlanDraft, "summary" | "undo" | "steps" | "blockers" | "warnings" | "tables" | "choices">
>;

/** The class that a rollback gives up. */
export function attemptedClass({ current, target, requested }: ClassState): string | undefined {
  return [target, requested].find((name) => name !== null && name !== current) ?? undefined;
}

/** What may be left to do once a claim has requested its current class again. */
export function afterReturnTo(current: string, claim: Claim): Remedy[] {
  const state = classStateOf(claim);
  const copy = remedyOf({ type: "copy", of: current }, claim);
  if (state.generation === "v1") return [copy, remedyOf({ type: "clear" }, claim)];
  return state.generation !== "v2" && onlyWithdraws(state, current) ? [copy] : [];
}

/** The classes that a claim's driver can apply, for a choice. */
export function classValues(claim: Claim, inventory: Inventory): ChoiceValue[] {
  const driver = driverOf(claim, inventory);
  return inventory
    .at(claim)
    .list(AttributesClasses)
    .filter(({ driverName, deletedAt }) => driverName === driver && deletedAt === null)
    .map(({ name, parameters = {} }) => ({
      value: name,
      label: name,
      help: Object.entries(parameters)
        .map((pair) => pair.join(" "))
        .join(", "),
    }))
    .sort((a, b) => a.value.localeCompare(b.value));
}

/** Strict mode's first leg: back to the current class, until that has settled. */
function firstLeg(
  { claim, planId }: Destination,
  current: string,
  inventory: Inventory,
): { name: string; steps: StepDraft[] } | null {
  const state = classStateOf(claim);
  const original = classNamed(inventory.at(claim), current);
  if (!original || !canSettleOnCurrent(state)) return null;
  if (state.generation === "v1" && !countsAsSettled({ ...state, requested: current }))
    return restoreThroughCopy(claim, original, planId, inventory);
  const request = state.requested === current ? [] : requestSteps({ claim, to: current, planId }, inventory);
  return {
    name: current,
    steps: [...request, followStep(claim, current, inventory, attemptedClass(state) ?? current)],
  };
}

/** The way from a claim's present state to a class, as strict mode allows it. */
export function routeTo(destination: Destination, inventory: Inventory): Route {
  const { claim, to, undoing, planId } = destination;
  const cluster = inventory.at(claim);
  const state = classStateOf(claim);
  const [had, entered] = [classNamed(cluster, state.current), classNamed(cluster, to)];
  const final = pointOfNoReturn(state.current, had, entered, inventory.registry);
  const route: Route = {
    ...preflight(claim, to, entered, inventory),
    summary: `Requests ${to}, then follows the PVC until the resizer has applied it or failed. No pod is stopped.`,
    undo: {
      possible: !final,
      text: final ?? `No data is touched, and the PVC can be moved back to ${state.current}.`,
    },
    steps: [],
    choices: [],
  };
  const assessment = assess(claim, inventory);
  const warningsVia = (first: string): string[] => {
    const caution = cautionFor(first, assessment);
    return [...(caution ? [`This plan requests ${first}. ${caution}`] : []), ...route.warnings];
  };
  const direct = { ...route, warnings: warningsVia(to) };
  const lastLeg = (details: Partial<Parameters<typeof requestSteps>[0]>): StepDraft[] => [
    ...(state.requested === to ? [] : requestSteps({ claim, to, planId, ...details }, inventory)),
    followStep(claim, to, inventory, undoing),
  ];
  if (!inventory.settings.strictClasses || strictAllows(state, to)) return { ...direct, steps: lastLeg({}) };
  if (strictAllows(state, to, shareStorage(had, entered)))
    return { ...route, steps: lastLeg({ exemption: `${to} has the parameters of ${state.current}` }) };

  const { override } = destination;
  const refused = strictRefusal(state, to);
  const help = `Requests ${to} at once, and records why. The disk may be left with parts of several classes. ${STRICT_MODE_NOTE}`;
  const choices: Choice[] = [
    { type: "text", option: "override", label: "Override strict mode, with this reason", help, value: override ?? "" },
  ];
  if (override)
    return {
      ...route,
      choices,
      steps: lastLeg({ override }),
      warnings: [`${refused} This plan overrides that, and the reason is recorded.`, ...direct.warnings],
    };

  const leg = state.current === null ? null : firstLeg(destination, state.current, inventory);
  if (!leg) {
    const why =
      state.current === null ? "There is no class to return to" : `The way back to ${state.current} is closed`;
    return {
      ...route,
      choices,
      blockers: [{ message: `${refused} ${why}, so going on takes an override with a reason.` }, ...route.blockers],
    };
  }
  return {
    ...route,
    choices,
    summary: `Goes back to ${leg.name}, waits until that is applied, then requests ${to}.`,
    warnings: [`${refused} ${STRICT_MODE_NOTE}`, ...warningsVia(state.current ?? to)],
    steps: [...leg.steps, ...lastLeg({ after: { requested: leg.name, current: leg.name } })],
  };
}
