import { z } from "zod";
import type { Inventory } from "@/server/inventory/inventory";
import type { Fact, Kind } from "@/server/model/fact";
import { Fault } from "@/server/model/fault";
import type { Check, Plan, Step } from "@/server/model/plan";
import type { PlaybookId } from "@/server/model/playbook-id";
import type { PolicyTerms } from "@/server/model/policy";
import { describeRef, kindId, type Ref } from "@/server/model/ref";
import type { Storage } from "@/server/model/result";
import type { CheckDefinition, SelectionDefinition } from "./check";
import type { Deleter } from "./core/deleter";
import type { Unblocker } from "./core/unblocker";

/** A step as a planner writes it. Kubernetes acts get their command for free. */
export type StepDraft = Pick<Step, "title" | "reason" | "target"> &
  Partial<Omit<Step, "id">> & {
    /** On a step that makes a safety copy: whose data it holds, and the check that it is still there. Not stored. */
    copies?: { of: Ref[]; guard: Check };
  };

export type PlanDraft = Pick<Plan, "title" | "summary" | "undo"> & { steps: StepDraft[] } & Partial<
    Pick<
      Plan,
      | "blockers"
      | "warnings"
      | "confirmations"
      | "choices"
      | "tables"
      | "contents"
      | "followUps"
      | "lookFirst"
      | "locks"
      | "affects"
      | "awaitsOwners"
    >
  > & { frees?: Storage[] };

/** A run that is being planned again. Its plan may know what the run's own acts have since erased. */
export interface StoppedRun {
  plan: Plan;
  status: string;
  unfinished: readonly Step[];
  history?: RunHistory;
}

/** What a stopped run's record adds to its plan. */
export interface RunHistory {
  runId: string;
  /** By step, for those that acted. `doneAt` is null for one that was not seen to be done. */
  times: ReadonlyMap<string, { startedAt: number; doneAt: number | null }>;
  /** The UIDs of every link of the storage that it freed. */
  freed: ReadonlySet<string | undefined>;
  /** Since when this process has been reading its sources. */
  watchedSince: number;
}

/** What a standing policy adds to a request. It is no option, so no caller of the API can give or inherit it. */
export interface UnderPolicy {
  terms: PolicyTerms;
  /** For a quarantine: how long it lasts, if not the usual time. */
  quarantineMs?: number;
  /** For a purge: the id of the quarantine's plan, and the safety copy that it took. */
  orderedIn?: string;
  snapshot?: Ref;
}

export interface PlanRequest<Options> {
  /** With its group and UID filled in, when it is of a kind that we read. */
  target: Ref;
  options: Options;
  /** For naming what the plan creates, so that a repeated act finds it. */
  planId: string;
  stopped?: StoppedRun;
  policy?: UnderPolicy;
}

/** Every playbook's options extend these. */
export const commonOptions = z.strictObject({ safetyCopy: z.boolean().default(true) });

/** A planner. Any read it makes that was not complete blocks the plan. */
export interface Playbook<Options = unknown> {
  id: PlaybookId;
  options: z.ZodType<Options>;
  plan(request: PlanRequest<Options>, inventory: Inventory): PlanDraft;
}

export function definePlaybook<Options>(playbook: Playbook<Options>): Playbook<Options> {
  return playbook;
}

/** One area's playbooks, with the checks and selections that their stored plans name. */
export interface PlaybookSet {
  playbooks: readonly Playbook[];
  /** How `delete-orphan` plans for the area's own kinds. */
  deleters?: readonly Deleter[];
  /** How `unblock-delete` does. */
  unblockers?: readonly Unblocker[];
  checks?: readonly CheckDefinition[];
  selections?: readonly SelectionDefinition[];
}

/** The fact that a request names. With `kind`, a target of another kind is bad input. */
export function targetOf<T extends Fact = Fact>(inventory: Inventory, target: Ref, kind?: Kind<T>): T {
  if (kind && kind.id !== kindId(target))
    throw new Fault("bad-input", `This playbook takes a ${kind.kind}, not a ${target.kind}.`);
  const fact = inventory.resolve<T>(target);
  if (!fact) throw new Fault("not-found", `There is no ${describeRef(target)} in ${target.source}.`);
  return fact;
}

/** A plan that cannot go ahead at all. */
export function refusal(title: string, ...blockers: Plan["blockers"]): PlanDraft {
  return {
    title,
    summary: "This cannot be done now.",
    undo: { possible: true, text: "Nothing will be changed." },
    steps: [],
    blockers,
  };
}
