import { z } from "zod";
import { MONTH_PATTERN, monthOf } from "@/server/model/month";
import { storageUnder } from "@/server/model/result";
import type { StorageResult } from "@/server/runs/results/result";
import { endedRuns } from "@/server/runs/results/savings";
import { reachOf } from "@/server/store/reach";
import type { Context } from "../operation";

/** An empty text, as in `?month=`, is no filter. */
export const monthFilter = z
  .string()
  .optional()
  .transform((text) => text || undefined)
  .pipe(z.string().regex(MONTH_PATTERN, "must be a year and a month, such as 2026-12").optional())
  .refine((month = "") => month <= monthOf(Date.now()), "must be a month that has begun, in UTC");

export interface SavingRun {
  id: string;
  title: string;
  endedAt: number;
  /** The month in which it ended. */
  month: string;
  storage: StorageResult[];
}

/** The runs that saved something and that the caller may see, newest first. All savings are summed from these. */
export async function savingRunsOf({ runtime: { runs }, principal, only }: Context): Promise<SavingRun[]> {
  const reach = reachOf(principal, "viewer");
  const ended = await endedRuns(runs.services, reach ? { plan: { places: { every: reach } } } : {});
  return ended
    .flatMap(({ id, title, endedAt, saved }) => {
      const storage = storageUnder(only, saved);
      return endedAt !== null && storage.some(({ bytes }) => bytes > 0)
        ? { id, title, endedAt, month: monthOf(endedAt), storage }
        : [];
    })
    .toReversed();
}
