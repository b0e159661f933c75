import type { Inventory } from "@/server/inventory/inventory";
import { FinishedTasks, Measurements, moveKey, type Measured } from "@/server/inventory/move-notes";
import type { Check } from "@/server/model/plan";
import { describeRef } from "@/server/model/ref";
import { helperRef, removeHelpersStep, startHelperStep, taskStep, type HelperSpec } from "../../helpers";
import type { NoteAddress } from "../../helpers/task";
import { onlyHelpersCame, visitStep } from "../../parts/visit";
import type { StepDraft } from "../../playbook";
import { eitherStep } from "../either";
import { stillMovable } from "../movable";
import type { Move } from "../move";
import { newVolumeIsOurs } from "../new-volume/checks";
import { copyIsVerified, dataFits, newVolumeIsEmpty, onePodWillDo } from "./checks";
import type { Route } from "./route";
import { secondsFor } from "./timing";

const measured = ({ token }: Move, what: Measured): NoteAddress => ({
  topic: Measurements.id,
  key: moveKey(token, what),
});

function visit({ claim }: Move, helper: HelperSpec): StepDraft {
  return visitStep(
    claim,
    { helper: helperRef(helper) },
    {
      title: "Note that the next helper is Unberth's own",
      reason: "Any other pod on the old volume then counts as a use.",
    },
  );
}

function earlySteps(move: Move, early: HelperSpec, inventory: Inventory): StepDraft[] {
  const { claim, token } = move;
  return [
    visit(move, early),
    startHelperStep(early, inventory, {
      title: "Start a helper beside the workload",
      reason: `It mounts ${describeRef(claim)} read-only, on node ${early.node}.`,
    }),
    taskStep(
      early,
      { name: "measure", volume: "source" },
      {
        title: "Check that the data fits",
        reason: "If it does not, the move is called off with no downtime.",
        saveAs: measured(move, "early"),
        done: [dataFits({ token, claim, measured: "early" })],
      },
    ),
  ];
}

/** All that can be found out while the workload still runs. */
export function measureSteps(move: Move, { probe, early }: Route, inventory: Inventory): StepDraft[] {
  return [
    startHelperStep(probe, inventory, {
      title: "Start a helper on the new volume",
      reason: "This shows that the volume mounts and that the image can be pulled, before anything is stopped.",
    }),
    taskStep(
      probe,
      { name: "measure", volume: "target" },
      {
        title: "Check that the new volume is empty",
        reason: "One that has files on it is never written to. This also shows how much room it really has.",
        saveAs: measured(move, "target"),
        done: [newVolumeIsEmpty(move)],
      },
    ),
    ...(early ? earlySteps(move, early, inventory) : []),
    removeHelpersStep(early ? [probe, early] : [probe], inventory, {
      title: early ? "Remove both helpers" : "Remove the helper",
      reason: "The copy mounts both volumes afresh, perhaps on another node.",
    }),
  ];
}

/** What must hold of the old volume from the first byte read until its claim is deleted. */
export function sourceGuards(move: Move, inventory: Inventory): Check[] {
  return [stillMovable(move, inventory), onlyHelpersCame({ target: move.claim })];
}

/** The same steps for either route, with null where one pod has nothing to do. */
function stepsWith(
  move: Move,
  { writer, reader }: { writer: HelperSpec; reader?: HelperSpec },
  stillStopped: readonly Check[],
  inventory: Inventory,
): (StepDraft | null)[] {
  const { claim, token } = move;
  const seconds = secondsFor(move);
  const guards = [...stillStopped, ...sourceGuards(move, inventory), newVolumeIsOurs(move)];
  const pass = { from: reader, sizedBy: measured(move, "source"), meanwhile: guards, deadlineSeconds: seconds.pass };
  const fits = dataFits({ token, claim, measured: "source" });
  return [
    visit(move, reader ?? writer),
    reader
      ? startHelperStep(reader, inventory, {
          title: "Start a helper on the old volume",
          reason: `It mounts ${describeRef(claim)} read-only.`,
        })
      : null,
    startHelperStep(writer, inventory, {
      title: `Start a helper on ${reader ? "the new volume" : "both volumes"}`,
      reason: reader
        ? "The files reach it through the API server's exec channel, which is authenticated and encrypted."
        : `It mounts ${describeRef(claim)} read-only.`,
      preconditions: guards,
    }),
    taskStep(
      reader ?? writer,
      { name: "measure", volume: "source" },
      {
        title: "Measure the data",
        reason: "Nothing writes to it now, so this is what has to fit.",
        saveAs: measured(move, "source"),
        done: [fits],
        deadlineSeconds: seconds.measure,
      },
    ),
    taskStep(
      writer,
      { name: "measure", volume: "target" },
      {
        title: "Check that the new volume is still empty",
        reason: "If the move is called off, all that is on it from now on is removed as the copy's.",
        saveAs: measured(move, "target"),
        done: [newVolumeIsEmpty(move)],
      },
    ),
    taskStep(
      writer,
      { name: "copy", totalBytes: null },
      {
        ...pass,
        title: `Copy the files of ${describeRef(claim)}`,
        reason: "File owners, modes, times, links, holes, extended attributes and ACLs are kept.",
        preconditions: [newVolumeIsEmpty(move), fits],
      },
    ),
    taskStep(
      writer,
      { name: "verify", totalBytes: null },
      {
        ...pass,
        title: "Verify the copy",
        reason: "Both volumes are read again, and every file is compared by its checksum.",
        saveAs: { topic: FinishedTasks.id, key: moveKey(token, "verify") },
        done: [copyIsVerified({ token, claim })],
      },
    ),
    removeHelpersStep(reader ? [writer, reader] : [writer], inventory, {
      title: reader ? "Remove both helpers" : "Remove the helper",
      reason: "A PVC cannot be deleted while a pod names it.",
    }),
  ];
}

/** How the steps of `stepsWith` read where they may be for one pod or for two, by position. */
const EITHER: Record<number, Partial<StepDraft>> = {
  1: {
    title: "Start a helper on the old volume, if it takes two",
    reason: "That is when no node can mount both volumes, which only the new PV will show.",
  },
  2: {
    title: "Start the helper that copies",
    reason: "It mounts the old volume too if it can. If not, the files reach it through the API server, encrypted.",
  },
  7: { title: "Remove the helpers" },
};

export function copySteps(move: Move, route: Route, stillStopped: readonly Check[], inventory: Inventory): StepDraft[] {
  const one = stepsWith(move, { writer: route.both }, stillStopped, inventory);
  const two = stepsWith(move, route, stillStopped, inventory).filter((step) => step !== null);
  if (route.pods !== null) return route.pods === 1 ? one.filter((step) => step !== null) : two;
  return two.map((step, at) => ({ ...eitherStep(onePodWillDo(move), one[at] ?? null, step), ...EITHER[at] }));
}
