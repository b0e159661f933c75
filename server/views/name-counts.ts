import { sortedBy } from "./order";

const MOST_NAMES = 500;

export interface NameCount {
  name: string | null;
  count: number;
}

/** A filter's choices: by name, with "none" last. Where there are very many, the most frequent. */
export function countNames(names: readonly (string | null)[]): NameCount[] {
  const counts = new Map<string | null, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  const most = Array.from(counts, ([name, count]) => ({ name, count })).sort((a, b) => b.count - a.count);
  return [...sortedBy(most.slice(0, MOST_NAMES), "name", { name: ({ name }) => name })];
}
