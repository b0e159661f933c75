import type { Inventory } from "@/server/inventory/inventory";
import type { HelperTask } from "@/server/model/helper";
import type { Check, Undo } from "@/server/model/plan";
import { DAY, SECOND } from "@/server/model/words";
import type { StepDetails } from "../parts/steps";
import type { StepDraft } from "../playbook";
import { kubectlFor, objectArguments } from "../shell/kubectl";
import { deleteHelpers, describeHelpers, helperRunsCheck, helpersGone, storedHelperOf } from "./checks";
import { helperManifest } from "./manifest";
import { helperRef, START_SECONDS, type HelperSpec } from "./spec";
import { helperTask, type NoteAddress } from "./task";

const REMOVAL_SECONDS = 120;

const nameOf = (spec: HelperSpec): string => describeHelpers([storedHelperOf(spec)]);

/** Fails, with the cause, once the helper has ended or cannot start. */
export function helperRuns(spec: HelperSpec): Check {
  return helperRunsCheck(storedHelperOf(spec));
}

/** Its claims need not exist yet. */
export function helperTrialStep(spec: HelperSpec, inventory: Inventory, details: Partial<StepDraft> = {}): StepDraft {
  const target = helperRef(spec);
  return {
    title: `Try ${nameOf(spec)} in a dry run`,
    reason: "Pod Security, a quota, a policy or a missing right then refuses it before anything has changed.",
    target,
    act: { type: "create", target, manifest: helperManifest(spec, inventory), dryRun: true },
    ...details,
  };
}

function removalOf(specs: readonly HelperSpec[]): Undo {
  const [first] = specs;
  if (!first) throw new Error("There is no helper pod to remove.");
  const helpers = specs.map(storedHelperOf);
  return {
    title: `Remove ${describeHelpers(helpers)}`,
    target: helperRef(first),
    select: deleteHelpers({ helpers }),
    done: [helpersGone({ helpers })],
    waitsFor: `${describeHelpers(helpers)} to be deleted`,
    deadlineSeconds: REMOVAL_SECONDS,
  };
}

/** Any `done` and `undo` in `details` come after its own. */
export function startHelperStep(
  spec: HelperSpec,
  inventory: Inventory,
  { done = [], undo = [], ...details }: StepDetails,
): StepDraft {
  const target = helperRef(spec);
  return {
    title: `Start ${nameOf(spec)}`,
    target,
    act: { type: "create", target, manifest: helperManifest(spec, inventory) },
    done: [helperRuns(spec), ...done],
    undo: [removalOf([spec]), ...undo],
    waitsFor: "the helper pod to start",
    deadlineSeconds: START_SECONDS,
    ...details,
  };
}

export function removeHelpersStep(
  specs: readonly HelperSpec[],
  inventory: Inventory,
  { done = [], ...details }: StepDetails,
): StepDraft {
  const removal = removalOf(specs);
  const command = specs
    .map(
      (spec) =>
        `${kubectlFor(inventory, spec.cluster)} delete ${objectArguments(helperRef(spec))} --ignore-not-found --wait=false`,
    )
    .join("\n");
  return { ...removal, command, done: [...(removal.done ?? []), ...done], ...details };
}

export type TaskDetails = StepDetails & {
  title: string;
  /** The helper that has the source, where `spec` has only the target. */
  from?: HelperSpec;
  saveAs?: NoteAddress;
  /** The note of an earlier `measure`, whose bytes become the task's `totalBytes`. */
  sizedBy?: NoteAddress;
};

/** The step fails unless its helpers run, from before the task until it ends. */
export function taskStep(
  spec: HelperSpec,
  task: HelperTask,
  { from, saveAs, sizedBy, meanwhile = [], ...details }: TaskDetails,
): StepDraft {
  return {
    target: helperRef(spec),
    select: helperTask({ helper: storedHelperOf(spec), task, from: from && storedHelperOf(from), saveAs, sizedBy }),
    meanwhile: [...(from ? [spec, from] : [spec]).map(helperRuns), ...meanwhile],
    waitsFor: "the helper pod to finish",
    deadlineSeconds: spec.seconds ?? DAY / SECOND,
    ...details,
  };
}
