import { z } from "zod";
import { monthOf } from "@/server/model/month";
import { readSamples, sampledMonths } from "@/server/store/owner-samples";
import { reportAsCsv } from "@/server/views/report/csv";
import { monthlyReport, type MonthlyReport } from "@/server/views/report/monthly";
import { missingPricesOf } from "@/server/views/unpriced";
import { defineOperation, Download, type Context } from "../operation";
import { pageInput, pageOutput, paginate } from "../schemas";
import { viewerOf } from "../viewing";
import { monthFilter, savingRunsOf, type SavingRun } from "./saving-runs";

const amount = z.object({
  count: z.number(),
  bytes: z.number(),
  monthlyCost: z.number().nullable(),
  unpricedBytes: z.number(),
});
const average = amount.extend({ accruedCost: z.number().nullable() }).nullable();
const figures = z.object({ capacity: average, waste: average, saved: amount });

async function reportOf(context: Context, runs: readonly SavingRun[], asked?: string): Promise<MonthlyReport> {
  const now = Date.now();
  const month = asked ?? monthOf(now);
  const stored = await readSamples(context.runtime.store.db, month);
  const saved = runs.flatMap((run) => (run.month === month ? run.storage : []));
  return monthlyReport(viewerOf(context), { month, now, stored, saved });
}

export const getReport = defineOperation({
  summary: "A month's capacity, cost, waste and savings, by owner. The present month so far, unless one is named",
  role: "viewer",
  effect: "read",
  route: { method: "GET", path: "/costs/report" },
  input: pageInput.extend({ month: monthFilter }),
  output: pageOutput(figures.extend({ owner: z.string().nullable(), daysSampled: z.int() })),
  async run(context, { month, ...page }) {
    const runs = await savingRunsOf(context);
    const { rows, ...report } = await reportOf(context, runs, month);
    const [sampled, viewer] = [await sampledMonths(context.runtime.store.db), viewerOf(context)];
    const months = [...sampled.filter(({ source }) => viewer.knowsOf(source)), ...runs].map((each) => each.month);
    const presentMonth = monthOf(Date.now());
    return {
      ...paginate(rows, page, (row) => row),
      ...report,
      presentMonth,
      /** Those that have something to show, latest first. */
      months: [...new Set([presentMonth, ...months])].sort().reverse(),
      missingPrices: report.totals.capacity?.unpricedBytes ? missingPricesOf(viewer.volumes()) : null,
    };
  },
});

export const exportReport = defineOperation({
  summary: "The monthly report as a CSV file, with a row for each owner",
  role: "viewer",
  effect: "read",
  route: { method: "GET", path: "/costs/report/export" },
  input: z.object({ month: monthFilter, format: z.enum(["csv"]).default("csv") }),
  async run(context, { month }) {
    const report = await reportOf(context, await savingRunsOf(context), month);
    return new Download(`unberth-report-${report.month}.csv`, "text/csv; charset=utf-8", reportAsCsv(report));
  },
});
