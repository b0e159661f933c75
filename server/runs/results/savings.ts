import type { Prisma } from "@/server/store/connection";
import type { Services } from "../services";
import { savingsOf, type ItemResult, type StorageResult } from "./result";

export interface EndedRun {
  id: string;
  title: string;
  endedAt: number | null;
  items: ItemResult[];
  saved: StorageResult[];
}

/** The runs that have ended, however they ended, oldest first. */
export async function endedRuns(
  { store, runResults }: Services,
  where: Prisma.RunWhereInput = {},
): Promise<EndedRun[]> {
  const runs = await store.db.run.findMany({
    where: { ...where, endedAt: { not: null } },
    select: { id: true, planId: true, title: true, endedAt: true },
    orderBy: { startedAt: "asc" },
  });
  const items: ItemResult[][] = [];
  for (const run of runs) items.push(await runResults.itemsOf(run));
  const saved = savingsOf(items);
  return runs.map(({ id, title, endedAt }, i) => ({
    id,
    title,
    endedAt,
    items: items[i] ?? [],
    saved: saved[i] ?? [],
  }));
}
