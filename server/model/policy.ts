import type { AuthScope } from "./principal";

/** Each list is of patterns such as "ci-*". One that is left out matches everything. */
export interface PolicyMatch {
  sources?: string[];
  namespaces?: string[];
  storageClasses?: string[];
  rules?: string[];
  labels?: Record<string, string>;
}

/** A standing policy, as the config gives it. */
export interface Policy {
  name: string;
  /** SHA-256 of its text. */
  hash: string;
  match: PolicyMatch;
  idleForMs: number;
  noticeMs: number;
  action: "quarantine" | "notify";
  /** Null for never. */
  purgeAfterMs: number | null;
  maxPerDay: number;
  mode: "preview" | "enforce";
}

/** What a plan records of the policy that made it. */
export type PolicyTerms = Pick<Policy, "name" | "hash" | "idleForMs">;

export interface PolicyPause {
  at: number;
  cause: "jump" | "restored" | "person";
  why: string;
  /** The person who paused it. */
  by?: string;
  /** Where the volume that `why` names is. */
  place?: AuthScope;
}

/** By the start of its hash. The audit trail has all of it. */
export function describePolicy({ name, hash }: Pick<Policy, "name" | "hash">): string {
  return `policy ${name} (${hash.slice(0, 12)})`;
}
