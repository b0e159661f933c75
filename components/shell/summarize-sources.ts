import { worstFirst, type SourceStatus } from "@/server/model/source";

type Summarized = Pick<SourceStatus, "state" | "live" | "readAt">;

const MOST_NAMED = 3;

export interface SourcesInShort<Source> {
  named: Source[];
  /** How many more are not ready. */
  unnamed: number;
  ready: number;
  /** The ready source whose age stands for them all. An export is always old, so it counts only where none is live. */
  oldest: Source | undefined;
}

export function summarizeSources<Source extends Summarized>(all: readonly Source[]): SourcesInShort<Source> {
  const troubled = worstFirst(all.filter(({ state }) => state !== "ready"));
  const ready = all.filter(({ state }) => state === "ready");
  const [oldest] = ready.toSorted((a, b) => Number(b.live) - Number(a.live) || (a.readAt ?? 0) - (b.readAt ?? 0));
  const named = troubled.slice(0, MOST_NAMED);
  return { named, unnamed: troubled.length - named.length, ready: ready.length, oldest };
}
