import type { Act } from "./act";
import type { ContentsView } from "./contents";
import type { PlanLink, Remedy } from "./finding";
import type { Json, JsonObject } from "./json";
import type { NamedVolume } from "./named-volume";
import type { PolicyTerms } from "./policy";
import type { Ref } from "./ref";
import type { Freed, Storage } from "./result";

export const PLAN_FORMAT = 1;

/** A named question with its arguments, stored in a plan and answered later from the live system. */
export interface Check {
  type: string;
  args: JsonObject;
  /** What must be true, in a sentence. */
  text: string;
}

/** `pending` may still come true. `failed` never will, so a wait stops at once. */
export interface Judgement {
  state: "met" | "pending" | "failed";
  /** What was seen: shown while waiting, as the reason for `stale`, and as the step's outcome. */
  note?: string;
  /** With `pending`: a controller is seen to be trying again, and will not stop by itself. */
  retrying?: boolean;
}

/** A named way to work out acts from the live system, for objects that may not exist when the plan is made. */
export type Selection = Check;

export interface Step {
  id: string;
  title: string;
  /** In a long plan, names the part that begins with this step. */
  heading?: string;
  /** Why this step, and why at this point. */
  reason: string;
  target: Ref;
  destroysData: boolean;
  /** The volumes that it destroys, where its act does not show them. */
  takes?: Ref[];
  /** Steps of one lane run in order. Lanes are independent, and run side by side. */
  lane: string;
  /** Neighbours with one group are never parted: checks, cancel, pause and freeze come only before the first. */
  group?: string;
  preconditions: Check[];
  /** Null for a step that only waits, or that has a selection. */
  act: Act | null;
  /** Its acts are recorded, with their UIDs, before any is performed. */
  select?: Selection;
  done: Check[];
  /** Asked again throughout the wait. Each act that it gives is recorded and performed. */
  repair?: Selection;
  /** If its lane stops before this step has acted, this undoes what the earlier steps did to the first one's target. */
  takeBack?: Selection;
  /** Must hold just before it acts, even inside a group that has begun, and for as long as a helper works for it. */
  meanwhile?: Check[];
  /** What puts things back if its lane stops after it has sent an act. The latest step's go first. */
  undo?: Undo[];
  /** What a person is told to put back in that case, where Unberth cannot. */
  undoByHand?: string;
  /** Once it has acted, or may have, the `undo` of the lane's steps so far no longer applies. */
  commits?: boolean;
  /** If the run is interrupted between this step's act and the next commit, its lane begins no further group. */
  unbroken?: boolean;
  /** If it fails, that is recorded and its lane goes on. */
  optional?: boolean;
  /** Completes "Waiting for …". */
  waitsFor: string;
  deadlineSeconds: number;
  /** The deadline that holds instead while `done` is `retrying`. */
  retryDeadlineSeconds?: number;
  /** `done` must hold for this long without a break. */
  settleSeconds?: number;
  /** The equivalent shell command. */
  command: string;
}

/** It runs as a step does, but no cancel, pause or freeze holds it. Its selection gives nothing if there is nothing to do. */
export type Undo = Pick<Step, "title" | "target"> & { select: Selection } & Partial<
    Pick<Step, "done" | "repair" | "waitsFor" | "deadlineSeconds">
  >;

export interface Blocker {
  message: string;
  /** A command that would lift it. */
  command?: string;
  remedy?: Remedy;
  /** The plan is sound, but only its script can carry it out, as with an export. */
  onlyForRuns?: boolean;
  /** Nothing calls for the plan any more, so a run does not offer it as a follow-up. */
  needless?: boolean;
  /** Nothing is wrong: the plan only lacks one of its choices. */
  awaitsChoice?: boolean;
}

export interface Confirmation {
  id: string;
  prompt: string;
  expected: string;
  /** The UID or name that it is about, which its prompt shows. A standing consent rests on this, since words change. */
  about?: string;
}

export interface ChoiceValue {
  value: string;
  label: string;
  help?: string;
  /** Why it cannot be chosen. */
  disabled?: string;
}

/** One of a playbook's options, as the wizard offers it. Changing it makes a new plan. */
export type Choice = {
  option: string;
  label: string;
  help?: string;
  /** Options that make sense only under this one's present value, and what they go back to when it changes. */
  resets?: JsonObject;
  /** Its default, given only for an option that few need. The wizard then folds it to one line, with its value. */
  usual?: Json;
} & (
  | { type: "toggle"; value: boolean }
  | { type: "text"; value: string }
  | { type: "number"; value: number }
  | { type: "one"; value: string; values: ChoiceValue[] }
  | { type: "many"; value: string[]; values: ChoiceValue[] }
);

/** Something to read before the steps, such as a forecast for every volume. */
export interface PlanTable {
  title: string;
  columns: string[];
  rows: { cells: string[]; tone?: "good" | "warning" | "danger" }[];
}

/** What is on the volume that a plan removes. */
export interface PlannedContents {
  volumeId: string;
  /** The latest look, without the name of any file, since viewers read plans too. Null if nobody has looked. */
  seen: ContentsView | null;
  /** Whether the volume is known to have been used after that look. */
  usedSince: boolean;
  canLook: boolean;
}

export interface Plan {
  id: string;
  format: typeof PLAN_FORMAT;
  playbook: string;
  target: Ref;
  options: JsonObject;
  createdAt: number;
  title: string;
  summary: string;
  /** Said first: how this can be undone, or that it cannot. */
  undo: { possible: boolean; text: string };
  steps: Step[];
  blockers: Blocker[];
  warnings: string[];
  confirmations: Confirmation[];
  choices: Choice[];
  tables: PlanTable[];
  /** Where someone has looked inside, or could. */
  contents?: PlannedContents;
  /** Offered once the run has ended, however it ended. */
  followUps: Remedy[];
  /** Plans that only read, after which this one would say more. The button that opens it runs them first. */
  lookFirst?: PlanLink[];
  /** The identity of each cluster that the plan acts on, checked on apply and resume. */
  identities: Record<string, string>;
  /** Objects that no other run may touch meanwhile. */
  locks: Ref[];
  /** What it tells of, or takes data from, beyond its steps' targets. Making and reading it takes a role there too. */
  affects?: Ref[];
  /** What it only names, such as a holder in another namespace. That takes a role too, and consents to nothing. */
  mentions?: Ref[];
  /** The volumes that it works on. A plan of the first release recorded none. */
  volumes?: NamedVolume[];
  /** The ids of the volumes whose owners must be asked before this plan, or what a batch left out, can go ahead. */
  awaitsOwners?: string[];
  /** What a successful run frees. */
  frees: Freed;
  /** The same, piece by piece. A plan of the first release has only the total. */
  storage?: Storage[];
  /** The id of the stopped run whose rest this is. */
  continues?: string;
  /** The standing policy that made it. */
  policy?: PolicyTerms;
}

export function destroysData(plan: Pick<Plan, "steps">): boolean {
  return plan.steps.some((step) => step.destroysData);
}

export function undoTextsOf({ undo = [], undoByHand }: Step): string[] {
  return [...undo.map(({ title, select }) => `${title}. ${select.text}`), ...(undoByHand ? [undoByHand] : [])];
}
