import type { Inventory } from "@/server/inventory/inventory";
import { PersistentVolumes, reclaimPolicyOf } from "@/server/model/kubernetes/storage";
import type { Step } from "@/server/model/plan";
import { describeRef } from "@/server/model/ref";
import { count, listOf } from "@/server/model/words";
import type { PlanDraft, StoppedRun } from "../playbook";

/** Stored plans are recognized by it, so it never changes. */
const FINISH = "Finish: ";

/** The UIDs of the PVs that the run had yet to set to Retain. If one is Retain now, someone else chose that. */
export function yetToRetain(stopped: StoppedRun | undefined): Set<string | undefined> {
  return new Set(
    stopped?.unfinished.flatMap(({ act }) =>
      act?.type === "patch" && act.edits.some((edit) => edit.op === "set" && edit.value === "Retain")
        ? [act.target.uid]
        : [],
    ),
  );
}

/** The retained PVs that a stopped run was to destroy. Their policy is the run's own work, and nobody's wish to keep them. */
export function givenUpEarlier(
  stopped: StoppedRun | undefined,
  inventory: Inventory,
): { names: string[]; warnings: string[] } {
  const untouched = yetToRetain(stopped);
  const doomed = (stopped?.unfinished ?? []).flatMap(({ target, act, destroysData }) => {
    if (target.kind !== PersistentVolumes.kind || !(destroysData || act?.type === "delete")) return [];
    const pv = inventory.resolve(target, PersistentVolumes);
    return pv && reclaimPolicyOf(pv) === "Retain" && !untouched.has(pv.uid) ? pv.name : [];
  });
  const names = [...new Set(doomed)];
  const one = names.length === 1;
  const warning = `The last run was to destroy ${one ? "PV" : "PVs"} ${listOf(names, 8)}. This plan does so too, though the policy is Retain by now.`;
  return { names, warnings: names.length > 0 ? [warning] : [] };
}

/**
 * Some steps erase what a planner would need in order to go on. Once all of those are done, only the stopped plan
 * knows what is left, so its own steps are offered again, each with its checks. `erased` says in a sentence what went.
 */
export function restOf(
  stopped: StoppedRun | undefined,
  erases: (step: Step) => boolean,
  erased: string,
): PlanDraft | undefined {
  // A changed fact would only stop the same steps again.
  if (!stopped || stopped.status === "stale") return undefined;
  const { plan, unfinished } = stopped;
  const isRest = plan.title.startsWith(FINISH);
  if (unfinished.some(erases) || !(isRest || plan.steps.some(erases))) return undefined;
  const doomed = [
    ...new Set(unfinished.flatMap(({ destroysData, target }) => (destroysData ? describeRef(target) : []))),
  ];
  const { undo, warnings, tables, confirmations, followUps, locks, affects } = plan;
  return {
    title: isRest ? plan.title : FINISH + plan.title,
    summary: `${erased} This carries out the ${count(unfinished.length, "step")} that the last run left${doomed.length > 0 ? `, and destroys the data of ${listOf(doomed, 8)}` : ""}.`,
    steps: unfinished.map(({ id: _id, ...step }) => step),
    undo,
    warnings,
    tables,
    confirmations,
    followUps,
    locks,
    affects,
    frees: plan.storage,
  };
}
