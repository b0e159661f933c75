import { isUncertain, type Situation } from "./situation";
import type { ClassState } from "./state";

export interface Wording {
  /** What has happened, in a sentence. */
  summary: string;
  /** What the resizer will do next. One sentence serves where both generations do the same. */
  next: string | { v1: string; v2: string };
}

interface Names {
  current: string;
  target: string;
  requested: string;
}

type Words = (names: Names, state: ClassState, requestedIsMissing: boolean) => Wording;

const V1_GIVES_UP = "It does nothing more: the driver is not asked to restore anything, and the status stays for good.";

function v1Rollback({ current, target }: Names, { calling }: ClassState): string {
  return calling
    ? `It finishes the open call. If ${target} is applied, it usually then goes back to ${current}.`
    : V1_GIVES_UP;
}

function retrying(name: string, { status, calling, error }: ClassState): string {
  if (calling) return `It waits for the driver's answer, and records ${name} if the call succeeds.`;
  if (status === "Infeasible")
    return `It tries ${name} again every few minutes, without end. The same request will be refused again.`;
  const holding = error?.kind === "uncertain" ? ", since the change may still be going on" : "";
  return `It tries ${name} again, with growing pauses and without end${holding}.`;
}

function pinnedUntilAnswer({ target }: Names, then: string): string {
  return `It keeps asking for ${target} until the driver gives a definite answer. ${target} may be applied first. Only then does it ${then}.`;
}

/** What each row of the state table means. */
export const WORDING: Record<Situation, Words> = {
  settled: ({ current }, state) => ({
    summary: state.current
      ? `The volume has VolumeAttributesClass ${current}, as requested.`
      : "The volume has no VolumeAttributesClass.",
    next: "Nothing.",
  }),
  "not-picked-up": ({ requested }) => ({
    summary: `VolumeAttributesClass ${requested} is requested, and no resizer has begun on it.`,
    next: {
      v2: `It asks the driver for ${requested} within seconds. If this lasts, no resizer handles this PVC.`,
      v1: `It asks the driver for ${requested} within seconds. If this lasts, it is off, or it missed the request and needs a restart.`,
    },
  }),
  "class-missing": ({ requested }, _state, missing) => ({
    summary: missing
      ? `VolumeAttributesClass ${requested} is requested, and it does not exist.`
      : `VolumeAttributesClass ${requested} is requested, and the resizer last reported it as missing.`,
    next: "Nothing, even once it exists. It looks again only when the request changes or it restarts.",
  }),
  applying: ({ target }, state) => ({
    summary: state.calling
      ? `The driver is applying ${target}.`
      : isUncertain(state)
        ? `The driver has not confirmed ${target}, and may still be applying it.`
        : `The driver fails to apply ${target}. Part of it may have been applied.`,
    next: retrying(target, state),
  }),
  infeasible: ({ target }, state) => ({
    summary: `The driver refused ${target} as infeasible.`,
    next: retrying(target, state),
  }),
  "rollback-requested": (names, state) => ({
    summary: `VolumeAttributesClass ${names.current} is requested again, and the PVC still names ${names.target}, which failed.`,
    next: {
      v2: `It asks the driver to restore ${names.current}, then clears the status.`,
      v1: v1Rollback(names, state),
    },
  }),
  "rollback-pinned": (names, state) => ({
    summary: `VolumeAttributesClass ${names.current} is requested again, but the driver has given no definite answer for ${names.target}.`,
    next: { v2: pinnedUntilAnswer(names, `restore ${names.current}`), v1: v1Rollback(names, state) },
  }),
  "rollback-from-pending": ({ current }) => ({
    summary: `VolumeAttributesClass ${current} is requested again, after a request for one that did not exist.`,
    next: { v2: `It asks the driver to restore ${current}, then clears the status.`, v1: V1_GIVES_UP },
  }),
  "rolling-back": ({ current }, state) => ({
    summary: isUncertain(state) ? `The driver is restoring ${current}.` : `The rollback to ${current} itself fails.`,
    next: { v2: retrying(current, state), v1: V1_GIVES_UP },
  }),
  retargeted: ({ requested, target }, state) => ({
    summary: `VolumeAttributesClass ${requested} is requested while the change to ${target} is unresolved.`,
    next:
      `It asks the driver for ${requested} and forgets ${target}, whatever part of that was applied.` +
      (state.status === "Pending"
        ? ` If this lasts, ${requested} was created after it was requested, and the resizer needs a restart.`
        : ""),
  }),
  "retarget-pinned": (names) => ({
    summary: `VolumeAttributesClass ${names.requested} is requested, but the driver has given no definite answer for ${names.target}.`,
    next: {
      v2: pinnedUntilAnswer(names, `go on to ${names.requested}`),
      v1: `It goes straight to ${names.requested}. Just after a restart it records that as ${names.target}.`,
    },
  }),
  cancelled: () => ({
    summary: "The change was cancelled, and its status is still on the PVC.",
    next: "It does not call the driver again, and the status stays for good.",
  }),
  "cancel-pinned": ({ target }, { calling }) => ({
    summary: `The VolumeAttributesClass was unset while the change to ${target} was under way.`,
    next: {
      v2: `It keeps asking for ${target} until that is applied or is refused as infeasible. Only a request for another one stops it.`,
      v1: calling ? `It finishes the open call, so ${target} may still be applied.` : V1_GIVES_UP,
    },
  }),
  "cancel-lost": ({ current }) => ({
    summary: `The VolumeAttributesClass was unset, but ${current} was applied first. The volume has it.`,
    next: "Nothing. A volume that has had a VolumeAttributesClass cannot go back to none.",
  }),
  "rollback-interrupted": (names, state) => ({
    summary: `VolumeAttributesClass ${names.requested} is requested while the rollback to ${names.current} is unfinished.`,
    next: {
      v2: isUncertain(state)
        ? `It finishes restoring ${names.current}, then asks for ${names.requested}.`
        : `It drops the rollback and asks for ${names.requested}.`,
      v1: `It goes straight to ${names.requested}.`,
    },
  }),
  unrecognised: (_names, { status }) => ({
    summary: `The resizer reports the state "${status}", which this version of Unberth does not know.`,
    next: "Unberth cannot tell.",
  }),
};
