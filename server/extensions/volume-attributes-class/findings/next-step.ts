import { capitalize } from "@/server/model/words";
import type { Diagnosis } from "./diagnosis";
import type { Move } from "./moves";
import { isUncertain, type Situation } from "./situation";
import type { ClassState } from "./state";

/** What a person should do about a claim's class, as against what the resizer will do. */
export interface NextStep {
  todo: string;
  /** What then happens by itself, in order. Where there is any, nothing needs pressing. */
  outlook: string[];
  /** Whether it takes fixing what the driver complains of. */
  hasCause: boolean;
}

interface Case {
  state: ClassState;
  pinned: boolean;
  requestedIsMissing: boolean;
  /** "roll back to silver", where that is open. */
  back: string | null;
  canCopy: boolean;
}

const ANOTHER = "change to another VolumeAttributesClass";
const UNANSWERED = "look at the log of the driver's controller";
const CAUSES: Record<string, string> = {
  ResourceExhausted: "raise the quota or limit that it names",
  Unavailable: UNANSWERED,
  DeadlineExceeded: UNANSWERED,
};

const press = (todo: string): NextStep => ({ todo: capitalize(todo), outlook: [], hasCause: false });

/** For where the resizer goes on asking the driver, and only the driver's answer is missing. */
export function untilAnswered({ error }: ClassState, ...outlook: string[]): NextStep {
  if (!error) return { todo: `Wait for the driver's answer. If none comes, ${UNANSWERED}.`, outlook, hasCause: false };
  const hint = CAUSES[error.code ?? ""];
  return { todo: `Fix the cause of the driver's error${hint ? `: ${hint}` : ""}.`, outlook, hasCause: true };
}

/** The way out of a pin, which no request shortens. */
export function untilUnpinned(state: ClassState, then: string): NextStep {
  return untilAnswered(state, `${state.target} is applied, unless the driver refuses it for good`, then);
}

function untilResizerActs(outcome: string, more = ""): NextStep {
  const todo = `Wait a minute. If nothing changes, check that the driver's csi-resizer runs, and restart it.${more}`;
  return { todo, outlook: [outcome], hasCause: false };
}

function restoring({ state, canCopy }: Case): NextStep {
  const copy = canCopy ? ` A 1.x resizer restores ${state.current} only through a copy.` : "";
  return untilResizerActs(`${state.current} is restored`, copy);
}

function applying({ state, pinned, back }: Case): NextStep {
  const step = untilAnswered(state, `${state.target} lands`);
  if (!back || !step.hasCause) return step;
  const instead = pinned ? `To give it up, ${back} as well: that too waits for the fix.` : `Or ${back}.`;
  return { ...step, todo: `${step.todo} Then ${state.target} is applied by itself. ${instead}`, outlook: [] };
}

function classMissing({ state: { requested, current }, requestedIsMissing, back }: Case): NextStep {
  const mend = requestedIsMissing ? `create ${requested}, and then restart the resizer` : "restart the resizer";
  if (requested === current) return { ...press(`${mend}.`), outlook: [`${current} is restored`] };
  return press(`${back ? `${back}, or ${ANOTHER}` : ANOTHER}. To have ${requested} after all, ${mend}.`);
}

function leftovers({ state: { current }, canCopy }: Case): NextStep {
  return press(
    canCopy
      ? `restore through a copy of ${current}, which makes sure of the disk's settings. Or check the disk yourself, and clear the stale status.`
      : "check that the disk has the settings that you want, then clear the stale status.",
  );
}

const goingOn = ({ state }: Case): NextStep => untilResizerActs(`the driver is asked for ${state.requested}`);

const STEPS: Record<Situation, (found: Case) => NextStep> = {
  settled: () => press("Nothing is left to do."),
  "not-picked-up": ({ state, back }) =>
    untilResizerActs(
      `the driver is asked for ${state.requested}`,
      back ? ` If the driver cannot modify volumes at all, ${back}.` : "",
    ),
  "class-missing": classMissing,
  applying,
  infeasible: ({ back }) =>
    press(`${back ? `${back}, or ` : ""}change to a VolumeAttributesClass that this disk can have.`),
  "rollback-requested": restoring,
  "rollback-pinned": ({ state }) =>
    state.generation === "v1"
      ? press(`Wait for the driver's answer. If ${state.current} is not restored then, restore through a copy of it.`)
      : untilUnpinned(state, `${state.current} is restored`),
  "rollback-from-pending": restoring,
  "rolling-back": ({ state }) => untilAnswered(state, `${state.current} is restored`),
  retargeted: goingOn,
  "retarget-pinned": (found) =>
    found.pinned ? untilUnpinned(found.state, `the driver is asked for ${found.state.requested}`) : goingOn(found),
  cancelled: leftovers,
  "cancel-pinned": ({ state }) => {
    const step = untilAnswered(state);
    return { ...step, todo: `${step.todo} If ${state.target} is applied, it stays. To stop that, ${ANOTHER}.` };
  },
  "cancel-lost": ({ state }) =>
    press(`Request ${state.current}, or another VolumeAttributesClass, so that the PVC says what its volume has.`),
  "rollback-interrupted": (found) => {
    const { state } = found;
    return isUncertain(state) && state.generation !== "v1"
      ? untilAnswered(state, `${state.current} is restored`, `the driver is asked for ${state.requested}`)
      : goingOn(found);
  },
  unrecognised: ({ back }) =>
    press(`Read the PVC's events and the resizer's log. If the state lasts, ${back ?? ANOTHER}.`),
};

/** It names no move but those in `moves`. */
export function nextStepOf(
  state: ClassState,
  { situation, stage }: Diagnosis,
  moves: readonly Move[],
  requestedIsMissing: boolean,
): NextStep {
  const back = moves.find((move) => move.type === "roll-back");
  const found = {
    state,
    pinned: stage === "pinned",
    requestedIsMissing,
    back: back ? (back.to === null ? "unset the VolumeAttributesClass" : `roll back to ${back.to}`) : null,
    canCopy: moves.some(({ type }) => type === "copy"),
  };
  return (stage === "leftovers" ? leftovers : STEPS[situation])(found);
}

/** In one paragraph. */
export function describeNextStep({ todo, outlook }: NextStep): string {
  if (outlook.length === 0) return todo;
  return [todo, ...outlook.map((each) => `Then ${each}.`), "There is nothing more to press."].join(" ");
}
