import { log } from "@/server/log";
import type { Act } from "@/server/model/act";
import { isFault, messageOf } from "@/server/model/fault";
import type { Step } from "@/server/model/plan";
import { hasStepEnded } from "@/server/model/run";
import { select } from "@/server/playbooks/judge";
import { leavesTraces, StepActs } from "./acts";
import { Cancelled } from "./controls";
import type { GroupRun } from "./group-run";
import { Interrupted } from "./journal";
import { retryUntilDeadline } from "./retry";
import { Wait, WaitFailed } from "./wait";

async function actsOf(group: GroupRun, { act, select: selection }: Step): Promise<Act[]> {
  if (act) return [act];
  return selection ? group.liveChecker.ask((inventory) => select(selection, inventory)) : [];
}

/** Settles what a stopped process left open, by looking at what really happened. */
async function recover(group: GroupRun, step: Step, acts: StepActs): Promise<void> {
  const { status, settled } = group.journal.progress(step);
  const [first] = acts.open;
  if (!first) return;
  const effect = await acts.effectOfInherited(first);
  if (leavesTraces(first, step)) group.throwIfInterrupted();
  const repairing = status === "waiting";
  if (effect !== "none" || (settled > 0 && !repairing)) return acts.performOpen(true);
  // Time has passed, so nothing decided then is acted on now: the step looks, selects and records afresh.
  await acts.abandon(
    "cancelled",
    "The run was interrupted, and a check showed that this had not taken effect.",
    repairing ? {} : { status: "checking" },
  );
}

async function carryOut(group: GroupRun, step: Step, acts: StepActs): Promise<void> {
  const { journal, liveChecker } = group;
  await recover(group, step, acts);
  group.throwIfInterrupted();
  if (["pending", "checking"].includes(journal.progress(step).status)) {
    const prepare = async (): Promise<void> => {
      await group.lookAgain(step);
      await acts.intend(await actsOf(group, step), { status: "acting", note: null });
    };
    await retryUntilDeadline(group, step, prepare, () => group.gate());
    await acts.performOpen();
  }
  const waits = step.done.length > 0;
  const seen = waits ? await new Wait(group, step, acts).untilDone() : undefined;
  const note = [...acts.reports, ...(seen ? [seen] : [])].join(" ") || null;
  const summary = `${step.title}. ${seen ?? "Seen to be done."}`;
  const events = waits ? [{ action: "step.finish", outcome: "succeeded", summary, target: step.target } as const] : [];
  await journal.save(step, { status: "done", endedAt: Date.now(), deadlineAt: null, note }, events);
  if (waits) liveChecker.forgetLists();
}

async function carryOutAfresh(group: GroupRun, step: Step, acts: StepActs): Promise<void> {
  for (let selections = 1; ; selections++) {
    try {
      return await carryOut(group, step, acts);
    } catch (error) {
      if (!isFault(error, "stale") || acts.open.length === 0 || selections >= group.mostSelections) throw error;
      await acts.abandon("stale", error.message, { status: "checking" });
      group.liveChecker.forgetLists();
    }
  }
}

async function recordStop(group: GroupRun, step: Step, acts: StepActs, error: unknown): Promise<void> {
  const { journal } = group;
  const ended = { endedAt: Date.now(), deadlineAt: null };
  if (error instanceof Cancelled) {
    const { status, settled } = journal.progress(step);
    const note = settled > 0 ? `Its changes were sent. Cancelled while waiting for ${step.waitsFor}.` : null;
    if (status !== "pending")
      await acts.abandon("cancelled", "The run was cancelled.", { ...ended, status: "skipped", note });
    return;
  }
  if (!isFault(error)) log.error({ err: error, runId: journal.record.run.id, stepId: step.id }, "A step failed");
  const status = isFault(error, "stale") || isFault(error, "not-found") ? "stale" : "failed";
  const note = `${step.optional ? "Left out. " : ""}${messageOf(error)}`;
  const change = { ...ended, status: step.optional ? "done" : status, note } as const;
  if (acts.open.length > 0) return acts.abandon(status, note, { ...change, acts: journal.progress(step).acts });
  const summary = `${step.title}. ${note}`;
  const { target } = error instanceof WaitFailed ? error : step;
  await journal.save(step, change, [{ action: "step.finish", outcome: status, summary, target }]);
}

/** Takes a step on from wherever its record stands. Returns whether it is done, so that its lane may go on. */
export async function runStep(group: GroupRun, step: Step): Promise<boolean> {
  const progress = group.journal.progress(step);
  if (hasStepEnded(progress)) return progress.status === "done";
  const acts = new StepActs(group, step);
  try {
    await carryOutAfresh(group, step, acts);
    return true;
  } catch (error) {
    if (error instanceof Interrupted) throw error;
    await recordStop(group, step, acts, error);
    return group.journal.progress(step).status === "done";
  }
}
