import { z } from "zod";
import { NONE } from "@/server/model/page";
import { sumOfStorage, type Freed } from "@/server/model/result";
import { sumOf } from "@/server/views/tally";
import { defineOperation, type Context } from "../operation";
import { pageInput, paginate } from "../schemas";
import { ownerFilter } from "../viewing";
import { monthFilter, savingRunsOf } from "./saving-runs";

const LATEST = 5;

const savingsFilter = z.object({ month: monthFilter, owner: ownerFilter });

interface Saving extends Freed {
  id: string;
  title: string;
  /** Where the storage was. */
  sources: string[];
  endedAt: number | null;
}

/** Newest first. With `owner`, a run counts only for that owner's part. */
async function savingsOf(context: Context, { month, owner }: z.output<typeof savingsFilter>): Promise<Saving[]> {
  return (await savingRunsOf(context)).flatMap(({ id, title, endedAt, ...run }) => {
    const storage = run.storage.filter((each) => !owner || (each.owner ?? NONE) === owner);
    return storage.length > 0 && (!month || run.month === month)
      ? {
          id,
          title,
          endedAt,
          sources: [...new Set(storage.flatMap(({ links }) => links[0]?.source ?? []))],
          ...sumOfStorage(storage),
        }
      : [];
  });
}

export const getSavings = defineOperation({
  summary: "What runs were seen to free, however they ended, at the prices of their plans",
  role: "viewer",
  effect: "read",
  route: { method: "GET", path: "/savings" },
  input: savingsFilter,
  async run(context, filter) {
    const savings = await savingsOf(context, filter);
    return { total: sumOf(savings), latest: savings.slice(0, LATEST) };
  },
});

export const listSavingRuns = defineOperation({
  summary: "The runs that make up the savings",
  role: "viewer",
  effect: "read",
  input: pageInput.extend(savingsFilter.shape),
  async run(context, { month, owner, ...page }) {
    const savings = await savingsOf(context, { month, owner });
    return { ...paginate(savings, page, (saving) => saving), sum: sumOf(savings) };
  },
});
