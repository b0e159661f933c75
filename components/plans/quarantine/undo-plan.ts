import type { PlanLink } from "@/server/model/finding";
import type { Json } from "@/server/model/json";
import { refKey, type Ref } from "@/server/model/ref";
import { TAKEN_BACK } from "@/server/model/result";
import type { PlanView } from "@/server/views/plan-view";
import type { RunView } from "@/server/views/run-view";
import { binnedBy, claimIn, lanesIn, type Binned } from "./in-place";

/** The steps whose change may still stand. A cancel can end a step between its act and the proof of it. */
export function changesLeft({ steps }: Pick<RunView, "steps">): Set<string> {
  return new Set(
    steps.flatMap(({ stepId, status, acts, note }) =>
      (status === "done" || acts.length > 0) && note !== TAKEN_BACK ? stepId : [],
    ),
  );
}

/** The volumes that an ended run has marked, or may have, and did not take back. */
export function leftInBin(run: Pick<RunView, "plan" | "steps">): Binned[] {
  const changed = changesLeft(run);
  return binnedBy(run.plan).filter(({ mark }) => changed.has(mark.id));
}

/** Each target has its UID, so nothing is restored for having the same name. */
export function restoreRequest(binned: readonly Binned[]): PlanLink | undefined {
  const items = binned.map(({ mark }) => ({ playbook: "restore-volume" as const, target: mark.target }));
  const [first] = items;
  return first && items.length > 1
    ? { playbook: "batch", target: first.target, options: { items: items as unknown as Json } }
    : first;
}

const keyOf = (claim: Ref | undefined): string | undefined => claim && refKey({ ...claim, group: undefined });

/**
 * Pressing Undo agrees to the reverse of the quarantine and no more. Gives the volumes that the plan restores, or null
 * if it does anything else: brings back a PVC that an earlier run deleted, say, or takes a deleted PVC to be still there.
 */
export function reversedBy(
  plan: Pick<PlanView, "steps" | "stepCount" | "destroysData" | "confirmations">,
  binned: readonly Binned[],
): Binned[] | null {
  if (plan.destroysData || plan.confirmations.length > 0 || plan.steps.length < plan.stepCount) return null;
  const byUid = new Map(binned.map((each) => [each.mark.target.uid, each]));
  const restored = lanesIn(plan.steps).map((steps) => {
    const own = steps.map(({ target }) => byUid.get(target.uid)).find(Boolean);
    const created = steps.map((step) => claimIn(step, "create")).find(Boolean);
    return keyOf(created) === keyOf(own?.claim) ? own : undefined;
  });
  return restored.every((each) => each !== undefined) ? restored : null;
}
