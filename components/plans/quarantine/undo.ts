import { callAction, read } from "@/components/data/client";
import { paths } from "@/components/paths";
import { applyPlan, createPlan } from "@/server/actions/plans";
import { cancelRun } from "@/server/actions/runs";
import { isFault } from "@/server/model/fault";
import type { PlanLink } from "@/server/model/finding";
import { capitalize, count } from "@/server/model/words";
import type { PlanView } from "@/server/views/plan-view";
import type { RunView } from "@/server/views/run-view";
import { pause, watchRun } from "../watch-run";
import { binnedBy, MOST_STEPS_IN_PLACE, type Binned } from "./in-place";
import { changesLeft, leftInBin, restoreRequest, reversedBy } from "./undo-plan";
import { describeRestored, nameOf, progressOf, runLink, troubleWith, type Notice } from "./wording";

const TRIES = 6;
const BETWEEN_TRIES_MS = 500;

/** A run that is cancelled before it deletes a PVC takes its marks back, so that PVC is never touched. */
async function stopped(id: string): Promise<RunView> {
  const whole = (): Promise<RunView> => read("runs.get", { id, limit: MOST_STEPS_IN_PLACE });
  const run = await whole();
  if (run.endedAt !== null) return run;
  await callAction(cancelRun, { id }).catch((error: unknown) => {
    // It ended meanwhile.
    if (!isFault(error, "conflict")) throw error;
  });
  await watchRun(id, () => true);
  return whole();
}

/** Plans are made from the watches, which can be a moment behind what the run saw. */
async function planRestore(request: PlanLink, binned: readonly Binned[]): Promise<PlanView> {
  for (let tries = 1; ; tries++) {
    const plan = await callAction(createPlan, request);
    const isWhole = plan.blockers.length === 0 && reversedBy(plan, binned)?.length === binned.length;
    if (isWhole || plan.cannotApply || tries === TRIES) return plan;
    await pause(BETWEEN_TRIES_MS);
  }
}

/** Restores what a quarantine put in the bin, by an ordinary plan and run. Gives what came of it. */
export async function undoQuarantine(started: RunView, tell: (notice: Notice) => void): Promise<Notice> {
  const name = nameOf(binnedBy(started.plan), started.plan);
  const title = `Undoing the quarantine of ${name}…`;
  tell({ state: "busy", title, text: "Checking what the run has done.", link: runLink(started) });
  const quarantine = await stopped(started.id);
  const binned = leftInBin(quarantine);
  const request = restoreRequest(binned);
  if (!request) {
    const rest =
      changesLeft(quarantine).size > 0 ? "The run shows which of its changes stand." : "Everything is as it was.";
    const text = `Nothing went into the recycle bin. ${rest}`;
    return { state: "done", title: `The quarantine of ${name} was stopped`, text, link: runLink(quarantine) };
  }

  const plan = await planRestore(request, binned);
  const restored = reversedBy(plan, binned);
  const planLink = { label: "Open the restore plan", href: paths.plan(plan.id) };
  const obstacle = plan.cannotApply ?? plan.blockers[0]?.message;
  if (obstacle || !restored) {
    const text = obstacle ?? "A restore would not be the exact reverse of this quarantine. Read its plan first.";
    return { state: "trouble", title: `The quarantine of ${name} was not undone`, text, link: planLink };
  }

  const reason = `Undo of the quarantine in run ${quarantine.id}.`;
  const { id } = await callAction(applyPlan, { id: plan.id, confirmations: {}, reason });
  const back = nameOf(restored, started.plan);
  const troubleOf = (run: RunView): Notice | undefined => troubleWith(run, `The restore of ${back}`);
  const ended = await watchRun(id, (run) => {
    tell(troubleOf(run) ?? { state: "busy", title, text: progressOf(run), link: runLink(run) });
    return true;
  });
  const left = binned.length - restored.length;
  const seen = describeRestored(restored);
  const done = `${capitalize(back)} ${restored.length > 1 ? "are" : "is"} restored`;
  return (
    troubleOf(ended) ??
    (left > 0
      ? { state: "trouble", title: `${done}, but ${count(left, "other")} could not be`, text: seen, link: planLink }
      : { state: "done", title: done, text: seen, link: runLink(ended) })
  );
}
