import { csvHeader, csvRows } from "@/server/audit/csv";
import { NO_OWNER } from "@/server/model/owner-sample";
import { GIB } from "@/server/model/words";
import type { MonthlyReport, OwnerRow } from "./monthly";

/** Rounded, so that a spreadsheet is never handed 1e-7. What is not known is an empty cell, and never 0. */
function rounded(value: number | null | undefined, unit = 1): number | null {
  return value == null ? null : Number((value / unit).toFixed(4));
}

const COLUMNS: Record<string, (row: OwnerRow, report: MonthlyReport) => string | number | null> = {
  month: (_, { month }) => month,
  owner: ({ owner }) => owner ?? NO_OWNER,
  daysSampled: ({ daysSampled }) => daysSampled,
  daysInMonth: (_, { daysInMonth }) => daysInMonth,
  averageVolumes: ({ capacity }) => rounded(capacity?.count),
  averageCapacityGiB: ({ capacity }) => rounded(capacity?.bytes, GIB),
  averageUnpricedGiB: ({ capacity }) => rounded(capacity?.unpricedBytes, GIB),
  averageMonthlyCostUSD: ({ capacity }) => rounded(capacity?.monthlyCost),
  accruedCostUSD: ({ capacity }) => rounded(capacity?.accruedCost),
  averageWasteGiB: ({ waste }) => rounded(waste?.bytes, GIB),
  averageUnpricedWasteGiB: ({ waste }) => rounded(waste?.unpricedBytes, GIB),
  averageMonthlyWasteUSD: ({ waste }) => rounded(waste?.monthlyCost),
  accruedWasteUSD: ({ waste }) => rounded(waste?.accruedCost),
  savedGiB: ({ saved }) => rounded(saved.bytes, GIB),
  savedUnpricedGiB: ({ saved }) => rounded(saved.unpricedBytes, GIB),
  savedMonthlyUSD: ({ saved }) => rounded(saved.monthlyCost),
};

/** It has no row of totals, which a spreadsheet's own sum would count again. */
export function reportAsCsv(report: MonthlyReport): string {
  const records = report.rows.map((row) => Object.values(COLUMNS).map((cell) => cell(row, report)));
  return csvHeader(Object.keys(COLUMNS)) + csvRows(records);
}
