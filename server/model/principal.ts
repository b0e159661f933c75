/** Least first. */
export const ROLES = ["viewer", "operator", "admin"] as const;
export type Role = (typeof ROLES)[number];

/** A role, for everything or only in the sources and namespaces named. */
export interface Grant {
  role: Role;
  sources?: string[];
  namespaces?: string[];
}

/** The person or token behind a call. "Actor" is taken: it means a workload. */
export interface Principal {
  /** Stable for a person, and shared by the tokens they make, so that nobody approves their own plan. */
  id: string;
  /** As the audit trail shows it. */
  name: string;
  /** The person's name at the identity provider, where `name` says more than that. */
  username?: string;
  via: "local" | "oidc" | "token" | "system";
  groups: string[];
  /** The groups that they answer for an owner with. These give no role, and no cluster is told of them. */
  ownerGroups?: string[];
  grants: Grant[];
}

export const SYSTEM_PRINCIPAL: Principal = {
  id: "system",
  name: "unberth",
  via: "system",
  groups: [],
  grants: [{ role: "admin" }],
};

export interface AuthScope {
  source: string;
  namespace?: string | null;
}

function reaches(grant: Grant, role: Role): boolean {
  return ROLES.indexOf(grant.role) >= ROLES.indexOf(role);
}

/** Whether the principal has the role anywhere at all. */
export function hasRole(principal: Principal, role: Role): boolean {
  return principal.grants.some((grant) => reaches(grant, role));
}

/** Whether the principal has the role with no limit. */
export function hasRoleEverywhere(principal: Principal, role: Role): boolean {
  return principal.grants.some((grant) => reaches(grant, role) && !grant.sources && !grant.namespaces);
}

/** A grant that is limited to namespaces does not reach what has none. */
export function hasRoleAt(principal: Principal, role: Role, { source, namespace }: AuthScope): boolean {
  return principal.grants.some(
    (grant) =>
      reaches(grant, role) &&
      (grant.sources?.includes(source) ?? true) &&
      (grant.namespaces?.includes(namespace ?? "") ?? true),
  );
}
