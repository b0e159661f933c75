import type { Json } from "./json";
import type { Ref } from "./ref";

/** `unknown`: an act was sent, and not seen to succeed or fail. If a later look shows which, another entry says so. */
export const AUDIT_OUTCOMES = ["intended", "succeeded", "failed", "refused", "stale", "cancelled", "unknown"] as const;
export type AuditOutcome = (typeof AUDIT_OUTCOMES)[number];

export interface AuditEvent {
  /** The principal's name. */
  who: string;
  /** `entity.verb`: "run.start", "act.delete". */
  action: string;
  outcome: AuditOutcome;
  summary: string;
  target?: Ref;
  /** The rest of the target's volume, for an entry that has no plan to say so. */
  links?: Ref[];
  reason?: string;
  planId?: string;
  runId?: string;
  questionId?: string;
  stepId?: string;
  /** The standing policy that it was done under, with the SHA-256 of its text. */
  policy?: { name: string; hash: string };
  /** The object's manifest, with secret values left out. */
  before?: Json;
  after?: Json;
}

export interface AuditEntry extends AuditEvent {
  sequence: number;
  at: number;
  previousHash: string;
  hash: string;
}
