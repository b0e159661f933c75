import { log } from "@/server/log";
import type { Act } from "@/server/model/act";
import { Fault, isFault, messageOf } from "@/server/model/fault";
import type { Selection, Step } from "@/server/model/plan";
import { describeRef } from "@/server/model/ref";
import { LEFT_IN_PLACE, NOT_TAKEN_BACK, TAKEN_BACK } from "@/server/model/result";
import { select } from "@/server/playbooks/judge";
import { readFreeze } from "../freeze";
import type { LiveChecker } from "../live-checker";
import { unknownOutcomesOf } from "../unknown-outcomes";
import { StepActs } from "./acts";
import type { Controls } from "./controls";
import { GroupRun } from "./group-run";
import { Interrupted, type Journal } from "./journal";

/** A stopped run holds its locks meanwhile, so this is soon given up. */
const DEADLINE_SECONDS = 10;

/** No cancel or pause holds it, and each repeat asks first whether it is still called for. */
class TakingBack extends GroupRun {
  constructor(
    step: Step,
    private readonly selection: Selection,
    ...rest: [Journal, Controls, LiveChecker]
  ) {
    super([step], ...rest);
  }

  override get timeoutMs(): number {
    return 0;
  }

  override async lookAgain(): Promise<void> {
    if ((await this.acts()).length === 0) throw new Fault("stale", "It is no longer safe to.");
  }

  acts(): Promise<Act[]> {
    this.liveChecker.forgetLists();
    return this.liveChecker.ask((inventory) => select(this.selection, inventory));
  }
}

/** Gives false where a look shows that the changes had better stay. */
async function undo(group: TakingBack, acts: StepActs): Promise<boolean> {
  const { journal, steps } = group;
  const [open] = acts.open;
  if (open && (await acts.effectOfInherited(open)) === "none")
    await acts.abandon("cancelled", "The run was interrupted, and a check showed that this had not taken effect.");
  else if (open) await acts.performOpen(true);
  if (journal.progress(steps[0]).settled > 1) return true;
  if ((await journal.read(readFreeze)).frozen) throw new Fault("blocked", "Changes are frozen.");
  const wanted = await group.acts();
  if (wanted.length === 0) return false;
  await acts.intend(wanted);
  await acts.performOpen();
  return true;
}

function pathsOf(act: Act | null): string[] {
  return act?.type === "patch" ? act.edits.map(({ path }) => JSON.stringify(path)) : [];
}

/** Whether the patches that took changes back left a field as this step set it. */
function isSpared({ act }: Step, undoing: readonly Act[]): boolean {
  const undone = new Set(undoing.flatMap(pathsOf));
  return undone.size > 0 && pathsOf(act).some((path) => !undone.has(path));
}

/**
 * Safety rule 12, for a lane that has stopped: if a step with a `takeBack` never acted, what led up to it is undone.
 * That is recorded as a second act of the first step, so a restart finds it as it finds any other.
 */
export async function takeBack(
  lane: readonly Step[],
  journal: Journal,
  controls: Controls,
  liveChecker: LiveChecker,
): Promise<void> {
  const [first] = lane;
  const last = lane.find((step) => step.takeBack);
  if (!first || !last?.takeBack || journal.progress(first).settled === 0) return;
  if (journal.progress(last).settled > 0) return;
  // An act that was sent and never answered may yet land.
  const unknown = await journal.read((db) => unknownOutcomesOf(db, journal.record.run.id));
  if (unknown.some(({ stepId }) => lane.some(({ id }) => id === stepId))) return;

  const title = `Take back the changes to ${describeRef(first.target)}`;
  const step = { ...first, title, act: null, done: [], deadlineSeconds: DEADLINE_SECONDS };
  const group = new TakingBack(step, last.takeBack, journal, controls, liveChecker);
  const acts = new StepActs(group, step);
  try {
    if (!(await undo(group, acts))) return;
    const undoing = journal.progress(first).acts.slice(1);
    for (const each of lane)
      if (each.target.uid === first.target.uid && journal.progress(each).settled > 0)
        await journal.save(
          each,
          isSpared(each, undoing) ? { note: LEFT_IN_PLACE } : { status: "skipped", note: TAKEN_BACK },
        );
  } catch (error) {
    if (error instanceof Interrupted) throw error;
    if (!isFault(error)) log.error({ err: error, runId: journal.record.run.id }, "A take-back failed");
    await acts.abandon("failed", messageOf(error), { note: `${NOT_TAKEN_BACK} ${messageOf(error)}` });
  }
}
