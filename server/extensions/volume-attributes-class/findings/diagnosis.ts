import { isUncertain, situationOf, type Situation } from "./situation";
import { hasLeftovers, type ClassState, type Generation } from "./state";
import { WORDING, type Wording } from "./wording";

/** The boxes of the state diagram. */
export type Stage = "settled" | "requested" | "applying" | "failed" | "pinned" | "rolling-back" | "leftovers";

export interface Diagnosis {
  situation: Situation;
  stage: Stage;
  summary: string;
  /** What the resizer will do next. Where its generation is unknown and matters, one entry for each. */
  next: { generation: Generation; text: string }[];
}

function stageOf(situation: Situation, state: ClassState): Stage {
  if (hasLeftovers(state) && situation !== "class-missing") return "leftovers";
  const uncertain = isUncertain(state);
  const holdsTarget = state.generation !== "v1" || state.calling;
  const stages: Record<Situation, Stage> = {
    settled: "settled",
    "not-picked-up": "requested",
    "class-missing": "failed",
    applying: state.calling ? "applying" : uncertain && holdsTarget ? "pinned" : "failed",
    infeasible: "failed",
    "rollback-requested": "rolling-back",
    "rollback-pinned": "pinned",
    "rollback-from-pending": "rolling-back",
    "rolling-back": uncertain ? "rolling-back" : "failed",
    retargeted: "requested",
    "retarget-pinned": holdsTarget ? "pinned" : "requested",
    cancelled: "leftovers",
    "cancel-pinned": "pinned",
    "cancel-lost": "settled",
    "rollback-interrupted": uncertain && holdsTarget ? "rolling-back" : "requested",
    unrecognised: "applying",
  };
  return stages[situation];
}

function nextFor({ next }: Wording, generation: Generation): Diagnosis["next"] {
  if (typeof next === "string") return [{ generation, text: next }];
  const generations = generation === "unknown" ? (["v2", "v1"] as const) : [generation];
  return generations.map((each) => ({ generation: each, text: next[each] }));
}

/** Says where a claim's class change stands, for any state of either resizer generation. */
export function diagnose(state: ClassState, requestedIsMissing = false): Diagnosis {
  const situation = situationOf(state, requestedIsMissing);
  const stage = stageOf(situation, state);
  const names = {
    current: state.current ?? "no VolumeAttributesClass",
    target: state.target ?? "an earlier VolumeAttributesClass",
    requested: state.requested ?? "no VolumeAttributesClass",
  };
  const wording = WORDING[situation](names, state, requestedIsMissing);
  const unnoticed = stage === "leftovers" && state.status === null;
  const summary = wording.summary + (unnoticed ? " An earlier change left its status on the PVC." : "");
  return { situation, stage, summary, next: nextFor(wording, state.generation) };
}
