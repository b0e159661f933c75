/** A month is in UTC, and is written as "2026-12". */
export const MONTH_PATTERN = /^[1-9]\d{3}-(0[1-9]|1[0-2])$/;

export function monthOf(time: number): string {
  return new Date(time).toISOString().slice(0, 7);
}

export function addMonths(month: string, months: number): string {
  const first = new Date(month);
  return monthOf(first.setUTCMonth(first.getUTCMonth() + months));
}

export function daysIn(month: string): number {
  return new Date(Date.parse(addMonths(month, 1)) - 1).getUTCDate();
}

/** "December 2026". */
export function formatMonth(month: string): string {
  return new Date(month).toLocaleDateString("en-GB", { month: "long", year: "numeric", timeZone: "UTC" });
}
