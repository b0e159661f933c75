import { leavesThingsHalfDone, RunsUnderWay } from "@/server/inventory/runs-under-way";
import type { AuditEvent } from "@/server/model/audit";
import { Fault } from "@/server/model/fault";
import { noteOn } from "@/server/model/notes";
import type { Plan } from "@/server/model/plan";
import { hasRoleAt, type Principal } from "@/server/model/principal";
import type { Ref } from "@/server/model/ref";
import type { RunStatus } from "@/server/model/run";
import { sentences } from "@/server/model/words";
import { storableText, type Prisma } from "@/server/store/connection";
import type { Transaction } from "@/server/store/store";
import { commonScope } from "./auth-scopes";
import type { StoredPlan } from "./plan-store";
import { reachesOf } from "./results/reaches";
import { itemResults, totalOf } from "./results/result";
import type { Services } from "./services";
import { noteStoppedScratch } from "./stopped-scratch";
import { describeUnknown, unknownOutcomesOf } from "./unknown-outcomes";

export type RunRow = Prisma.RunGetPayload<object>;
export type StepRow = Prisma.RunStepGetPayload<object>;
export type Ending = Exclude<RunStatus, "running" | "waiting">;

export interface RunRecord {
  run: RunRow;
  stored: StoredPlan;
}

/** Enough to write about a run, even one whose plan cannot be read. */
type RunSubject = { run: RunRow; stored: Pick<StoredPlan, "places"> & Partial<Pick<StoredPlan, "plan">> };

export const UNFINISHED = { status: { in: ["running", "waiting"] } };
/** Unfinished, and not held back for approval. */
export const RUNNABLE = { ...UNFINISHED, OR: [{ waitingFor: null }, { waitingFor: { not: "approval" } }] };

export function principalOf(run: RunRow): Principal {
  return JSON.parse(run.principal) as Principal;
}

function isVisible({ places }: StoredPlan, principal: Principal): boolean {
  return places.every((place) => hasRoleAt(principal, "viewer", place));
}

/** One that the principal may not see is not found, so that its existence tells them nothing. */
export async function planFor({ plans }: Services, principal: Principal, id: string): Promise<StoredPlan> {
  const stored = await plans.get(id);
  if (!stored || !isVisible(stored, principal)) throw new Fault("not-found", `There is no plan ${id}.`);
  return stored;
}

export async function runFor({ store, plans }: Services, principal: Principal, id: string): Promise<RunRecord> {
  const run = await store.db.run.findUnique({ where: { id } });
  const stored = run && (await plans.get(run.planId));
  if (!run || !stored || !isVisible(stored, principal)) throw new Fault("not-found", `There is no run ${id}.`);
  return { run, stored };
}

/** What every entry of a policy's run says of it. */
export function policyOnRecord(plan: Pick<Plan, "policy"> | undefined): Pick<AuditEvent, "policy"> {
  return plan?.policy ? { policy: { name: plan.policy.name, hash: plan.policy.hash } } : {};
}

/** Records an event of the run as a whole. */
export async function recordRunEvent(
  { audit }: Services,
  transaction: Transaction,
  { run, stored }: RunSubject,
  event: AuditEvent,
): Promise<void> {
  const about = { target: JSON.parse(run.target) as Ref, planId: run.planId, runId: run.id };
  await audit.appendIn(transaction, { ...about, ...policyOnRecord(stored.plan), ...event }, commonScope(stored.places));
  transaction.announce("runs");
}

export async function endRun(
  services: Services,
  transaction: Transaction,
  record: RunSubject,
  status: Ending,
  cause: string | null,
): Promise<void> {
  const { db, now } = transaction;
  const { id: runId, title, reason } = record.run;
  const unknown = await unknownOutcomesOf(db, runId);
  const message = unknown.length > 0 ? sentences(describeUnknown(unknown), cause ?? undefined) : cause;
  const data = { status, waitingFor: null, message: message && storableText(message), endedAt: now };
  await db.run.updateMany({ where: { id: runId }, data });
  await db.runStep.updateMany({
    where: { runId, status: { notIn: ["done", "failed", "stale", "skipped"] } },
    data: { status: "skipped", deadlineAt: null },
  });
  await db.lock.deleteMany({ where: { runId } });
  const { plan } = record.stored;
  if (!plan || leavesThingsHalfDone(plan))
    await services.noteStore.writeIn(transaction, noteOn(RunsUnderWay, runId, null));
  if (plan && status !== "succeeded") await noteStoppedScratch(services, transaction, runId, plan);
  const result = plan && totalOf(itemResults(plan, await reachesOf(db, runId)));
  await recordRunEvent(services, transaction, record, {
    who: principalOf(record.run).name,
    action: "run.finish",
    outcome: status,
    summary: message ? `${title}: ${message}` : title,
    reason,
    after: { ...result, ...(unknown.length > 0 && { unknownOutcomes: unknown.length }) },
  });
}
