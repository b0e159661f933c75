import type { AuditEvent } from "@/server/model/audit";
import { describeRef, type Ref } from "@/server/model/ref";
import { listOf } from "@/server/model/words";
import type { Db } from "@/server/store/connection";

/** The audit entries of steps that ended with an act which was never seen to succeed or fail. */
export const ENDED_UNKNOWN = { action: "step.finish", outcome: "unknown" };

export interface UnknownOutcome {
  stepId: string;
  target: Ref;
  /** The act, and what the last look showed. */
  summary: string;
}

export async function unknownOutcomesOf(db: Db, runId: string): Promise<UnknownOutcome[]> {
  const where = { runId, outcome: ENDED_UNKNOWN.outcome };
  const rows = await db.auditEntry.findMany({ where, select: { event: true }, orderBy: { sequence: "asc" } });
  return rows.flatMap(({ event }) => {
    const { action, stepId, target, summary } = JSON.parse(event) as AuditEvent;
    return action === ENDED_UNKNOWN.action && stepId && target ? { stepId, target, summary } : [];
  });
}

export function describeUnknown(unknown: readonly UnknownOutcome[]): string {
  const targets = listOf(unknown.map(({ target }) => describeRef(target)));
  return `It is not known whether the ${unknown.length === 1 ? "change" : "changes"} to ${targets} took effect.`;
}
