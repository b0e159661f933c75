import type { Act } from "@/server/model/act";
import type { PlanLink } from "@/server/model/finding";
import { isRecord } from "@/server/model/json";
import { addUnder } from "@/server/model/lists";
import { QUARANTINE_ANNOTATION, QUARANTINE_TAG } from "@/server/model/marks";
import type { Step } from "@/server/model/plan";
import type { Ref } from "@/server/model/ref";
import { SECOND } from "@/server/model/words";
import type { PlanView } from "@/server/views/plan-view";

/** Enough for 50 PVCs. Nobody reads more than that in a panel. */
export const MOST_STEPS_IN_PLACE = 150;

/** Decides only where the plan is shown. Whether it may be applied there is for `whyWizard` to say. */
export function asksForQuarantine({ playbook, options }: PlanLink): boolean {
  if (playbook !== "batch") return playbook === "quarantine";
  const items: unknown = options?.items;
  return Array.isArray(items) && items.every((item) => isRecord(item) && item.playbook === "quarantine");
}

/** The end of the quarantine that an act marks. */
function markedUntil(act: Act | null): number | undefined {
  if (act?.type === "mark-disk") return Number(act.tags[QUARANTINE_TAG]) * SECOND || undefined;
  const edit = act?.type === "patch" ? act.edits.find(({ path }) => path.at(-1) === QUARANTINE_ANNOTATION) : undefined;
  return edit?.op === "set" && typeof edit.value === "string" ? Date.parse(edit.value) : undefined;
}

/** The PVC that a step deletes, or creates. */
export function claimIn({ act }: Pick<Step, "act">, type: "delete" | "create"): Ref | undefined {
  return act?.type === type && act.target.kind === "PersistentVolumeClaim" ? act.target : undefined;
}

export function lanesIn(steps: readonly Step[]): Step[][] {
  const lanes = new Map<string, Step[]>();
  for (const step of steps) addUnder(lanes, step.lane, step);
  return [...lanes.values()];
}

/** A volume that a plan puts in the recycle bin. */
export interface Binned {
  /** The step that marks its PV or its disk. */
  mark: Step;
  steps: Step[];
  claim: Ref | undefined;
  until: number;
  purges: boolean;
}

export function binnedBy({ steps: all }: Pick<PlanView, "steps">): Binned[] {
  return lanesIn(all).flatMap((steps) =>
    steps.flatMap((mark) => {
      const until = markedUntil(mark.act);
      if (until === undefined) return [];
      const claim = steps.map((step) => claimIn(step, "delete")).find(Boolean);
      const purges = steps.some(({ act, destroysData }) => act?.type === "remember" && destroysData);
      return { mark, steps, claim, until, purges };
    }),
  );
}

/** A list of what is allowed, so that an act which is added later keeps the wizard. */
function isPlain(step: Step): boolean {
  const { act, select, repair } = step;
  if (!act || select || repair) return false;
  if (act.type === "patch") return act.target.kind === "PersistentVolume";
  return act.type === "mark-disk" || claimIn(step, "delete") !== undefined;
}

/** A renewal sets aside the hold of the earlier quarantine, or cancels its purge. Undo would put back neither. */
function renews({ mark, steps }: Binned): boolean {
  return (
    steps.some(({ act }) => act?.type === "remember") ||
    mark.preconditions.some(({ args: { overruled } }) => Array.isArray(overruled) && overruled.length > 0)
  );
}

type Judged = Pick<PlanView, "steps" | "stepCount" | "destroysData" | "confirmations" | "undo" | "needsApproval">;

/** Safety rules 8 and 11: why a plan must be applied from the wizard. Null if a panel can show all that it asks for. */
export function whyWizard(plan: Judged): string | null {
  const { steps, confirmations } = plan;
  const binned = binnedBy(plan);
  if (plan.destroysData) {
    const loss = binned.some(({ purges }) => purges)
      ? "The data will be destroyed when the quarantine ends, with no further question."
      : "This destroys data.";
    return `${loss} You must type a name to agree${plan.needsApproval ? ", and a second person must approve" : ""}.`;
  }
  if (plan.needsApproval) return "A second person must approve this plan.";
  if (steps.some(({ act }) => (act?.type === "delete" || act?.type === "evict") && act.target.kind === "Pod"))
    return "This deletes a pod, which Undo cannot bring back.";
  if (confirmations.length > 0) return "This needs a confirmation that you must type.";
  if (steps.length < plan.stepCount) return "This plan has too many steps to show here.";
  if (!plan.undo.possible) return "This cannot be undone.";
  if (binned.some(renews)) return "A volume is in the recycle bin already. This gives it a new period there.";
  const onlyQuarantines = steps.every(isPlain) && binned.length === lanesIn(steps).length;
  return onlyQuarantines ? null : "This does more than put volumes in the recycle bin.";
}
