import type { FiledUnder } from "@/server/model/cluster-choice";
import type { Prisma } from "./connection";

// A record of a cloud disk alone does not say whose the disk was, and the disk may be gone. It is listed under every
// cluster, since a run that waits for approval must not be hidden from the people whose cluster it concerns.

export function sourcesOf({ own, shared }: FiledUnder): string[] {
  return [...own, ...shared];
}

/** The runs that reach the choice, or no cluster at all. */
export function runsUnder({ own, shared }: FiledUnder): Prisma.RunWhereInput {
  return {
    OR: [
      { plan: { places: { some: { source: { in: own } } } } },
      { plan: { places: { every: { source: { in: shared } } } } },
    ],
  };
}

/** An entry with no source, such as a freeze, holds for every cluster. One that is part of a run goes with its run. */
export function entriesUnder(filed: FiledUnder): Prisma.AuditEntryWhereInput {
  const inNoCluster = { OR: [{ source: null }, { source: { in: ["", ...filed.shared] } }] };
  const withItsRun = { OR: [{ runId: null }, { run: runsUnder(filed) }] };
  return { OR: [{ source: { in: filed.own } }, { AND: [inNoCluster, withItsRun] }] };
}
