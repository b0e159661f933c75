import type { Config } from "@/server/config/schema";
import { hasRole, hasRoleAt, type AuthScope, type Principal } from "@/server/model/principal";

type Site = Pick<Config, "signIn" | "owners">;

/** The group that answers for an owner. With no sign-in there are no groups. */
export function groupOf(owner: string, { signIn, owners: { contacts } }: Site): string | undefined {
  return signIn && Object.hasOwn(contacts, owner) ? contacts[owner]?.group : undefined;
}

/** The owners whose group a person signed in with. An API token has no groups, so it is nobody's voice. */
export function teamsOf(principal: Principal, site: Site): string[] {
  return Object.keys(site.owners.contacts).filter((owner) => isMember(principal, owner, site));
}

export function isMember({ groups, ownerGroups = [] }: Principal, owner: string, site: Site): boolean {
  const group = groupOf(owner, site);
  return group !== undefined && (ownerGroups.includes(group) || groups.includes(group));
}

/** Someone who may see their team's questions, and nothing else. */
export function isOnlyOwner(principal: Principal, site: Site): boolean {
  return !hasRole(principal, "viewer") && teamsOf(principal, site).length > 0;
}

/** Why the principal may not answer for this owner about a volume in this place, or null. */
export function cannotAnswer(principal: Principal, owner: string, place: AuthScope, site: Site): string | null {
  if (groupOf(owner, site) !== undefined)
    return isMember(principal, owner, site)
      ? null
      : `Only a member of the sign-in group of ${owner} can answer. An API token cannot.`;
  return hasRoleAt(principal, "operator", place) ? null : "Recording the owner's answer needs the operator role.";
}

/** A team sees all that it was asked. Anyone else sees what lies within their limits. */
export function itemsSeenBy<T extends AuthScope>(
  principal: Principal,
  { owner, items }: { owner: string; items: T[] },
  site: Site,
): T[] {
  return isMember(principal, owner, site) ? items : items.filter((item) => hasRoleAt(principal, "viewer", item));
}
