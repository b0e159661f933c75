import { Fault } from "@/server/model/fault";
import { hasRoleEverywhere } from "@/server/model/principal";
import { MAIN_REALM, type SourceStatus } from "@/server/model/source";
import type { Context } from "../operation";

/** The sources of one upload. Its id is their realm. */
export interface Import<Source = SourceStatus> {
  id: string;
  sources: Source[];
}

export function importsAmong<Source extends { realm: string }>(sources: readonly Source[]): Import<Source>[] {
  const realms = new Set(sources.flatMap(({ realm }) => (realm === MAIN_REALM ? [] : realm)));
  return Array.from(realms, (id) => ({ id, sources: sources.filter(({ realm }) => realm === id) }));
}

/** An upload is a new source, which no grant that is limited to named ones would reach. */
export function requireUnlimitedOperator({ principal }: Context): void {
  if (!hasRoleEverywhere(principal, "operator"))
    throw new Fault("forbidden", "This needs the operator role with no limit to sources or namespaces.");
}
