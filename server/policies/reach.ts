import { fitsAny, fitsGlob } from "@/server/inventory/policy-scope";
import type { Policy, PolicyMatch } from "@/server/model/policy";
import { hasRoleAt, type Grant, type Principal, type Role } from "@/server/model/principal";

/** No grant can name this, so only one with no such limit reaches it. */
const ANY = "|";

/** A pattern may fit what does not exist yet, so no list of names covers it. */
function namesIn(patterns: readonly string[] | undefined): string[] {
  return patterns?.map((pattern) => (pattern.includes("*") ? ANY : pattern)) ?? [ANY];
}

/** Whether a principal has a role over all that a policy can ever reach. */
export function coversPolicy(principal: Principal, role: Role, { match }: Policy): boolean {
  return namesIn(match.sources).every((source) =>
    namesIn(match.namespaces).every((namespace) => hasRoleAt(principal, role, { source, namespace })),
  );
}

function overlaps({ sources, namespaces }: Grant, match: PolicyMatch): boolean {
  return (
    (sources?.some((source) => fitsAny(source, match.sources)) ?? true) &&
    (namespaces?.some((namespace) => fitsAny(namespace, match.namespaces)) ?? true)
  );
}

/** A policy's `match`, less the names that are not the principal's to know. Null if it reaches nothing of theirs. */
export function matchAsSeenBy({ grants }: Principal, { match }: Policy): PolicyMatch | null {
  const theirs = grants.filter((grant) => overlaps(grant, match));
  if (theirs.length === 0) return null;
  const seen = { ...match };
  for (const key of ["sources", "namespaces"] as const)
    seen[key] &&= seen[key].filter((pattern) =>
      theirs.some((grant) => grant[key]?.some((name) => fitsGlob(name, pattern)) ?? true),
    );
  return seen;
}

export function whyCannotControl(principal: Principal, policy: Policy): string | null {
  return coversPolicy(principal, "operator", policy)
    ? null
    : "Pausing or resuming it needs the operator role everywhere that it can reach.";
}
