import { formatBytes, formatDollars } from "./words";

/** For messages: "10 GiB, $1.00 a month". */
export function sizeAndCost(bytes: number | null, monthlyCost: number | null): string {
  const cost = monthlyCost === null ? "cost unknown" : `${formatDollars(monthlyCost)} a month`;
  return `${bytes === null ? "size unknown" : formatBytes(bytes)}, ${cost}`;
}
