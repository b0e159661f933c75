import type { Act } from "@/server/model/act";
import type { AuditEvent } from "@/server/model/audit";
import { isFault, messageOf } from "@/server/model/fault";
import type { Step } from "@/server/model/plan";
import type { AuthScope, Principal } from "@/server/model/principal";
import { refKey, type Ref } from "@/server/model/ref";
import { hasStepEnded, type StepProgress } from "@/server/model/run";
import { storableText, type Db } from "@/server/store/connection";
import type { Transaction } from "@/server/store/store";
import { placeOf } from "../auth-scopes";
import { renewLease } from "../lease";
import { policyOnRecord, principalOf, type RunRecord, type StepRow } from "../run-record";
import type { Services } from "../services";
import { unknownOutcomesOf } from "../unknown-outcomes";

/** This process must let go of the run. Nothing about the run itself has failed. */
export class Interrupted extends Error {}

export class LeaseLost extends Interrupted {}

type StoredProgress = Omit<StepProgress, "stepId" | "outcomeUnknown">;

export interface Progress extends StoredProgress {
  /** The acts before this index have their outcome on record. Any after it have only their intent. */
  settled: number;
}

export type StepEvent = Omit<AuditEvent, "who"> & { target: Ref };

export function progressOf({ status, startedAt, endedAt, deadlineAt, note, acts }: StepRow): StoredProgress {
  const parsed = JSON.parse(acts) as Act[];
  return { status: status as StepProgress["status"], startedAt, endedAt, deadlineAt, note, acts: parsed };
}

/** All that a run writes. Each write is fenced by the lease, and one that fails stops every lane. */
export class Journal {
  readonly principal: Principal;
  private readonly stopper = new AbortController();
  private readonly rows = new Map<string, { position: number; progress: Progress }>();

  constructor(
    readonly services: Services,
    readonly record: RunRecord,
    rows: readonly StepRow[],
  ) {
    this.principal = principalOf(record.run);
    for (const row of rows) this.load(row);
  }

  get stopped(): AbortSignal {
    return this.stopper.signal;
  }

  stop(reason: Interrupted): void {
    this.stopper.abort(reason);
  }

  progress(step: Step): Readonly<Progress> {
    return this.row(step).progress;
  }

  /** An undo has no row until its lane has stopped. */
  progressIfAny(step: Step): Readonly<Progress> | undefined {
    return this.rows.get(step.id)?.progress;
  }

  /** The ids of the steps that ended with an act which was never answered. */
  async unknownSteps(): Promise<Set<string>> {
    const unknown = await this.read((db) => unknownOutcomesOf(db, this.record.run.id));
    return new Set(unknown.map(({ stepId }) => stepId));
  }

  keyOf(step: Step): { runId: string; position: number } {
    return { runId: this.record.run.id, position: this.row(step).position };
  }

  /** A cluster-wide object that a selection finds belongs where its step does. */
  placeOf(step: Step, ref: Ref): AuthScope {
    const { namespaces } = this.record.stored;
    const place = placeOf(ref, namespaces);
    const planned = step.act && refKey(step.act.target) === refKey(ref);
    return place.namespace || planned ? place : { ...place, namespace: placeOf(step.target, namespaces).namespace };
  }

  read<T>(query: (db: Db) => Promise<T>): Promise<T> {
    return query(this.services.store.db).catch((error: unknown) => this.interrupt(error));
  }

  write(change: (transaction: Transaction) => Promise<unknown>): Promise<void> {
    return this.services.store
      .write(async (transaction) => {
        if (!(await renewLease(transaction, this.record.run)))
          this.interrupt(new LeaseLost("Another replica has taken the run."));
        await change(transaction);
      })
      .catch((error: unknown) => {
        // A lock that another run holds is the caller's to wait for.
        if (isFault(error, "conflict")) throw error;
        this.interrupt(isFault(error) && error.cause instanceof Interrupted ? error.cause : error);
      });
  }

  /** Changes a step's row and adds to the audit trail, as one. */
  async save(
    step: Step,
    change: Partial<Progress>,
    events: readonly StepEvent[] = [],
    also?: (transaction: Transaction) => Promise<unknown>,
  ): Promise<void> {
    const row = this.row(step);
    const { id: runId, planId, reason } = this.record.run;
    const policy = policyOnRecord(this.record.stored.plan);
    const update = { startedAt: row.progress.startedAt ?? Date.now(), ...change };
    const data = {
      ...update,
      note: update.note && storableText(update.note),
      acts: update.acts && JSON.stringify(update.acts),
    };
    await this.write(async (transaction) => {
      await transaction.db.runStep.updateMany({ where: this.keyOf(step), data });
      for (const event of events) {
        const full = { who: this.principal.name, reason, planId, runId, stepId: step.id, ...policy, ...event };
        await this.services.audit.appendIn(transaction, full, this.placeOf(step, event.target));
      }
      await also?.(transaction);
      transaction.announce("runs");
    });
    Object.assign(row.progress, update);
    this.services.troubles.delete(runId);
  }

  /** For steps that only a stopped lane has. */
  async addRows(steps: readonly { step: Step; position: number }[]): Promise<void> {
    const runId = this.record.run.id;
    const missing = steps.filter(({ step }) => !this.rows.has(step.id));
    const rows: StepRow[] = [];
    await this.write(async ({ db, announce }) => {
      for (const { step, position } of missing)
        rows.push(await db.runStep.create({ data: { runId, position, stepId: step.id } }));
      announce("runs");
    });
    for (const row of rows) this.load(row);
  }

  /** Shows what a step is held up by, if that is news. One that has ended keeps its reason. */
  async note(step: Step, note: string): Promise<void> {
    const { status, note: shown } = this.progress(step);
    if (note !== shown && !hasStepEnded({ status }))
      await this.save(step, { note, ...(status === "pending" && { status: "checking" }) });
  }

  private load(row: StepRow): void {
    this.rows.set(row.stepId, { position: row.position, progress: { ...progressOf(row), settled: row.settled } });
  }

  private row(step: Step): { position: number; progress: Progress } {
    const row = this.rows.get(step.id);
    if (!row) throw new Error(`The run has no row for ${step.id}.`);
    return row;
  }

  private interrupt(cause: unknown): never {
    const interrupted = cause instanceof Interrupted ? cause : new Interrupted(messageOf(cause));
    this.stop(interrupted);
    throw interrupted;
  }
}
