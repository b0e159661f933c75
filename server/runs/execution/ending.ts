import { describeRef, type Ref } from "@/server/model/ref";
import { fellShort, LEFT_IN_PLACE, NOT_TAKEN_BACK, PUT_BACK, TAKEN_BACK } from "@/server/model/result";
import type { StepProgress } from "@/server/model/run";
import { count, listOf } from "@/server/model/words";
import type { Ending } from "../run-record";

type LaneProgress = readonly (Pick<StepProgress, "status" | "note"> & { target: Ref })[];

/** What a stopped lane's undos left. */
export interface Undone {
  failed: { title: string; note: string | null }[];
  byHand: string[];
}

function describeUndone(undone: readonly Undone[]): string {
  if (undone.length === 0) return "";
  const failed = undone.flatMap((lane) => lane.failed).map(({ title, note }) => `"${title}" did not work: ${note}`);
  const byHand = [...new Set(undone.flatMap((lane) => lane.byHand))];
  const lead =
    failed.length > 0
      ? "Not everything could be put back."
      : byHand.length > 0
        ? "Something is left for you to put back."
        : "What it had begun was put back.";
  return ` ${[lead, ...failed, ...byHand].join(" ")}`;
}

/** Only a lane's last step counts, since a later one may have put right what an earlier one left. */
function shortfallOf(lanes: readonly LaneProgress[]): string | null {
  const short = lanes.flatMap((steps) => steps.slice(-1)).filter(({ note }) => note !== null && fellShort(note));
  const [first] = short;
  if (!first || lanes.length === 1) return first?.note ?? null;
  const names = listOf(short.map(({ target }) => describeRef(target)));
  return `Something is left to put right on ${names}. ${short.length > 1 ? "The first of them: " : ""}${first.note}`;
}

/** What became of the changes that stopped lanes were to take back. */
function takenBackIn(lanes: readonly LaneProgress[]): string {
  const targets = (note: string): string[] =>
    lanes.flatMap(([first]) => (first?.note?.startsWith(note) ? describeRef(first.target) : []));
  const [back, spared, left] = [targets(TAKEN_BACK), targets(LEFT_IN_PLACE), targets(NOT_TAKEN_BACK)];
  return (
    (back.length > 0 ? ` The changes to ${listOf(back)} were taken back.` : "") +
    (spared.length > 0 ? ` Some changes to ${listOf(spared)} were taken back, and the others are safer left.` : "") +
    (left.length > 0 ? ` The changes to ${listOf(left)} could not be taken back.` : "")
  );
}

/** The worst that any lane came to. A run whose steps are all done has succeeded, even if a cancel came too late. */
export function endingOf(
  lanes: readonly LaneProgress[],
  undone: readonly Undone[] = [],
): { status: Ending; message: string | null } {
  const finished = lanes.filter((steps) => steps.every(({ status }) => status === "done")).length;
  if (finished === lanes.length) return { status: "succeeded", message: shortfallOf(lanes) };
  const steps = lanes.flat();
  const aftermath = takenBackIn(lanes) + describeUndone(undone);
  for (const status of ["failed", "stale"] as const) {
    const stop = steps.find((step) => step.status === status);
    if (stop) return { status, message: `${stop.note}${aftermath}` };
  }
  const putBack = steps.filter(({ note }) => note === PUT_BACK).length;
  const reached = putBack + steps.filter(({ status }) => status === "done").length;
  // The run's progress counts only the steps that still stand, so this accounts for the difference.
  const undid = putBack > 0 ? `, and then undid ${putBack}` : "";
  return {
    status: "cancelled",
    message: `Cancelled after ${reached} of ${count(steps.length, "step")}${undid}.${aftermath}`,
  };
}
