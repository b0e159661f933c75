import { randomUUID } from "node:crypto";
import { leavesThingsHalfDone, noteOfRun } from "@/server/inventory/runs-under-way";
import { Fault } from "@/server/model/fault";
import type { JsonObject } from "@/server/model/json";
import { destroysData, type Plan } from "@/server/model/plan";
import type { Principal } from "@/server/model/principal";
import { lacksTypedName } from "@/server/playbooks/parts/confirmations";
import { storableText, type Db } from "@/server/store/connection";
import { insertRows } from "@/server/store/insert-rows";
import type { Transaction } from "@/server/store/store";
import { reachedBy, requireRoleIn } from "./auth-scopes";
import { describeFreeze, readFreeze } from "./freeze";
import { freeLocks, takeLocks } from "./locks";
import type { StoredPlan } from "./plan-store";
import { preflight } from "./preflight";
import { recordRunEvent, type RunRow } from "./run-record";
import type { Services } from "./services";

export type Consent = { reason: string } & (
  | { confirmations: Record<string, string> }
  /** Nobody is there to type. The plan has been found to lie within what they agreed to in this other plan. */
  | { consentedIn: string }
  /** Or within what this standing policy agrees to. */
  | { policy: string; consentedIn?: string }
);

/** More to do in the transaction that creates a run. If it throws, there is no run. */
export type Alongside = (transaction: Transaction, run: RunRow) => Promise<void>;

export function needsApproval({ approvals }: Services, plan: Plan): boolean {
  return approvals.required && destroysData(plan);
}

function sourceRefusal({ inventoryService }: Services, id: string): string | null {
  const source = inventoryService.inventory().source(id);
  if (!source) return `${id} is no longer a source of this server.`;
  return source.live ? null : `${id} is an export, which can be diagnosed and planned but never changed.`;
}

/** Why no plan for these sources can be applied just now, whatever it says. */
export async function cannotApply(services: Services, db: Db, plan: Plan): Promise<string | null> {
  const sources = new Set(reachedBy(plan).map(({ source }) => source));
  const refusal = [...sources].map((id) => sourceRefusal(services, id)).find(Boolean);
  if (refusal) return refusal;
  if (services.readOnly) return "This server is read-only.";
  const freeze = await readFreeze(db);
  return freeze.frozen ? describeFreeze(freeze) : null;
}

function requireTyped(plan: Plan, confirmations: Record<string, string>): void {
  for (const { id, prompt, expected } of plan.confirmations) {
    const typed = Object.hasOwn(confirmations, id) ? confirmations[id]?.trim() : undefined;
    if (typed === expected.trim()) continue;
    throw new Fault("bad-input", `The confirmation "${id}" ${typed ? "does not match" : "is missing"}. ${prompt}`);
  }
}

/** Its checks go by the policy's terms, and its record says that the policy acted. */
export function onlyForItsPolicy({ policy }: Plan): string | null {
  return policy ? `Policy ${policy.name} made this plan, and only it can apply it. Make a plan of your own.` : null;
}

function requireConsent(plan: Plan, consent: Consent): void {
  const reserved = "policy" in consent ? null : onlyForItsPolicy(plan);
  if (reserved) throw new Fault("forbidden", reserved);
  if (lacksTypedName(plan))
    throw new Fault("blocked", "The plan destroys data, and asks for no typed name. Make a new plan.");
  if ("confirmations" in consent) requireTyped(plan, consent.confirmations);
  if (!consent.reason.trim()) throw new Fault("bad-input", "Give a reason. It goes in the audit trail.");
}

async function createRun(
  services: Services,
  transaction: Transaction,
  stored: StoredPlan,
  principal: Principal,
  consent: Consent,
): Promise<RunRow> {
  const { db, now } = transaction;
  const { plan, hash, createdBy } = stored;
  const waits = needsApproval(services, plan);
  const run = await db.run.create({
    data: {
      id: randomUUID(),
      planId: plan.id,
      playbook: plan.playbook,
      title: storableText(plan.title),
      target: JSON.stringify(plan.target),
      status: waits ? "waiting" : "running",
      waitingFor: waits ? "approval" : null,
      reason: storableText(consent.reason.trim()),
      principal: JSON.stringify(principal),
      startedAt: now,
    },
  });
  await takeLocks(db, run.id, plan, plan.locks);
  if (leavesThingsHalfDone(plan)) await services.noteStore.writeIn(transaction, noteOfRun(run.id, plan));
  await insertRows(
    db,
    "RunStep",
    plan.steps.map(({ id }, position) => ({ runId: run.id, position, stepId: id })),
  );
  const given: JsonObject =
    "confirmations" in consent
      ? { confirmed: plan.confirmations.map(({ prompt, expected }) => ({ prompt, typed: expected })) }
      : { confirmed: [], ...("consentedIn" in consent && { consentedIn: consent.consentedIn }) };
  await recordRunEvent(
    services,
    transaction,
    { run, stored },
    {
      who: principal.name,
      action: waits ? "approval.request" : "run.start",
      outcome: "intended",
      summary: plan.title,
      reason: run.reason,
      after: { playbook: plan.playbook, planHash: hash, plannedBy: createdBy, steps: plan.steps.length, ...given },
    },
  );
  return run;
}

/** Makes the plan's one run, or finds it. */
export async function applyPlan(
  services: Services,
  principal: Principal,
  stored: StoredPlan,
  consent: Consent,
  alongside?: Alongside,
): Promise<RunRow> {
  const { store, inventoryService } = services;
  const { plan } = stored;
  const existing = (db: Db): Promise<RunRow | null> => db.run.findUnique({ where: { planId: plan.id } });
  requireRoleIn(principal, "operator", stored.places);
  if (plan.blockers.length > 0)
    throw new Fault(
      "blocked",
      `The plan is blocked. ${plan.blockers
        .slice(0, 5)
        .map(({ message }) => message)
        .join(" ")}`,
    );
  const applied = await existing(store.db);
  if (applied) return applied;
  const refusal = await cannotApply(services, store.db, plan);
  if (refusal) throw new Fault("blocked", refusal);
  requireConsent(plan, consent);
  try {
    await freeLocks(store.db, plan, plan.locks);
    await preflight(inventoryService, plan);
  } catch (error) {
    // Another call may have applied it meanwhile, and its acts are what made it look stale.
    const raced = await existing(store.db);
    if (raced) return raced;
    throw error;
  }
  return store.write(async (transaction) => {
    const raced = await existing(transaction.db);
    if (raced) return raced;
    const run = await createRun(services, transaction, stored, principal, consent);
    await alongside?.(transaction, run);
    return run;
  });
}
