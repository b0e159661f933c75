import { randomUUID } from "node:crypto";
import type { Policy } from "@/server/model/policy";
import type { Ref } from "@/server/model/ref";
import type { RunStatus } from "@/server/model/run";
import type { Volume } from "@/server/model/volume";
import { DAY } from "@/server/model/words";
import { lastSeenKey } from "@/server/inventory/last-seen";
import { inBatches, type Db, type Prisma } from "@/server/store/connection";
import { insertRows } from "@/server/store/insert-rows";
import type { Transaction } from "@/server/store/store";

/** How long policies keep off a volume that a person has restored, or whose run they cancelled. */
export const LEFT_ALONE_MS = 7 * DAY;

/** `ask` gives notice of a quarantine. `refused` is a quarantine that could not be started. */
export type ActionType = "ask" | "notify" | "quarantine" | "refused";

/** `gone` is from the recycle bin and from everywhere else, whoever deleted it. */
export type Outcome = "quarantined" | "restored" | "gone" | Exclude<RunStatus, "running" | "waiting" | "succeeded">;

export interface Details {
  /** Of a message. Null for the people who run Unberth. */
  recipient?: string | null;
  questionId?: string;
  /** What the message promised. */
  noticeMs?: number;
  purgeAfterMs?: number | null;
  /** Of a quarantine: the PV or disk that gets the mark, the claim that the PV names, and what people call it. */
  marked?: Ref;
  claimUid?: string | null;
  shownAs?: Ref;
  idleSince?: number | null;
  /** Why it was refused, or why its run stopped. */
  why?: string | null;
}

export type Action = Omit<Prisma.PolicyActionGetPayload<object>, "details" | "action" | "outcome"> & {
  action: ActionType;
  outcome: Outcome | null;
  details: Details;
  /** Set while its run waits for people. */
  waitingFor?: string | null;
};

export function actionOf(row: Prisma.PolicyActionGetPayload<object>): Action {
  return { ...row, details: JSON.parse(row.details) as Details } as Action;
}

/** What bears on the next step of any policy, oldest first. A run that has ended shows, recorded or not. */
export async function readActions(db: Db, now: number): Promise<Action[]> {
  const recent = { outcome: { not: "gone" }, outcomeAt: { gt: now - LEFT_ALONE_MS } };
  const lasting = { outcome: { in: ["quarantined", "restored"] } };
  const where = { OR: [{ outcome: null }, lasting, { at: { gt: now - DAY } }, recent] };
  const actions = (await db.policyAction.findMany({ where, orderBy: { at: "asc" } })).map(actionOf);
  const byRun = new Map(
    actions.flatMap((each) => (each.runId && each.outcome !== "quarantined" ? [[each.runId, each]] : [])),
  );
  for (const ids of inBatches([...byRun.keys()])) {
    const select = { id: true, status: true, waitingFor: true, message: true, endedAt: true };
    for (const { id, status, waitingFor, message, endedAt } of await db.run.findMany({
      where: { id: { in: ids } },
      select,
    })) {
      const action = byRun.get(id);
      if (!action) continue;
      [action.waitingFor, action.details.why] = [waitingFor, message];
      if (action.outcome === null && endedAt !== null)
        [action.outcome, action.outcomeAt] = [status === "succeeded" ? "quarantined" : (status as Outcome), endedAt];
    }
  }
  return actions;
}

/** Whether it counts against `maxPerDay` now. A run that failed does, so that a fault cannot multiply. */
export function countsToday({ name, action }: Policy, done: Action, now: number): boolean {
  return done.policy === name && done.action === action && done.at > now - DAY;
}

/** What `maxPerDay` still allows. It goes by the policy's name, so an edit of the text gives no new day. */
export async function roomToday({ db, now }: Transaction, { name, action, maxPerDay }: Policy): Promise<number> {
  return maxPerDay - (await db.policyAction.count({ where: { policy: name, action, at: { gt: now - DAY } } }));
}

export async function recordActions(
  { db, now, announce }: Transaction,
  { name, hash }: Policy,
  action: ActionType,
  done: readonly { volume: Volume; details: Details; runId?: string }[],
): Promise<void> {
  const rows = done.map(({ volume, details, runId = null }) => ({
    id: randomUUID(),
    policy: name,
    policyHash: hash,
    action,
    at: now,
    volumeKey: lastSeenKey(volume),
    source: volume.head.source,
    namespace: volume.namespace,
    details: JSON.stringify(details),
    runId,
  }));
  await insertRows(db, "PolicyAction", rows);
  announce("policies");
}
