import { DAY, HOUR, MINUTE } from "@/server/model/words";

export const JUMP_WINDOW_MS = 10 * MINUTE;
const ALWAYS_ALLOWED = 10;
const TIMES_THE_USUAL = 2;
/** A burst that was no jump is usual from the next day on, so that an incident cannot raise its own limit. */
const USUAL_AFTER_MS = 12 * HOUR;
const USUAL_UNTIL_MS = 8 * DAY;
/** What piled up over a longer time than this is a backlog. */
const LONGEST_ABSENCE_MS = HOUR;
const READ_AT_STEP_MS = 5 * MINUTE;

type Count = [at: number, count: number];
type Arrival = [at: number, keys: string[]];

/** What an enforcing policy has come to expect. */
export interface Baseline {
  /** For each source: when it was last read, and its unused volumes that are no news. */
  sources: { id: string; readAt: number | null; known: string[] }[];
  /** The new matches of each look in the last window and, after a jump, of every look until a person accepts it. */
  recent: Arrival[];
  hasJumped?: boolean;
  /** The most in any one window, for each hour that had enough to matter. */
  peaks: Count[];
}

export const NO_BASELINE: Baseline = { sources: [], recent: [], peaks: [] };

/** One source's volumes in a policy's scope, by key. */
export interface Census {
  id: string;
  /** False while its volumes, or what uses them, cannot be read. */
  isRead: boolean;
  /** All that nothing is known to want. */
  unused: string[];
  /** Those that match, or will within the window: a jump must show before its first volume is due. */
  matching: string[];
}

export interface Counted {
  baseline: Baseline;
  /** The matches that this look is the first to count. */
  fresh: Set<string>;
  jump: { count: number; limit: number } | null;
}

function withPeak(peaks: readonly Count[], count: number, now: number): Count[] {
  const hour = now - (now % HOUR);
  const kept = peaks.filter(([at]) => at > now - USUAL_UNTIL_MS);
  const highest = kept.find(([at]) => at === hour)?.[1] ?? ALWAYS_ALLOWED / TIMES_THE_USUAL;
  return count > highest ? [...kept.filter(([at]) => at !== hour), [hour, count]] : kept;
}

function countUpTo(end: number, arrivals: readonly Arrival[]): number {
  return arrivals.reduce((sum, [at, keys]) => (at > end - JUMP_WINDOW_MS && at <= end ? sum + keys.length : sum), 0);
}

/** Counts what has come to match since the last look. `seenBefore` are volumes whose return is no news. */
export function countMatches(
  before: Baseline,
  censuses: readonly Census[],
  seenBefore: ReadonlySet<string>,
  now: number,
): Counted {
  const fresh = new Set<string>();
  const sources = censuses.map(({ id, isRead, unused, matching }) => {
    const { readAt = null, known = [] } = before.sources.find((source) => source.id === id) ?? {};
    // Unread is never absent.
    if (!isRead) return { id, readAt, known };
    if (readAt === null || now - readAt > LONGEST_ABSENCE_MS) return { id, readAt: now, known: unused };
    const [stillUnused, counted] = [new Set(unused), new Set(known)];
    const added = matching.filter((key) => !counted.has(key));
    for (const key of added) if (!seenBefore.has(key)) fresh.add(key);
    const kept = known.filter((key) => stillUnused.has(key));
    return { id, readAt: now - readAt > READ_AT_STEP_MS ? now : readAt, known: [...kept, ...added] };
  });

  const recent = before.recent.filter(([at]) => at > now - (before.hasJumped ? USUAL_UNTIL_MS : JUMP_WINDOW_MS));
  if (fresh.size > 0) recent.push([now, [...fresh]]);
  const count = fresh.size > 0 ? countUpTo(now, recent) : 0;
  const usual = before.peaks.filter(([at]) => at <= now - USUAL_AFTER_MS && at > now - USUAL_UNTIL_MS);
  const limit = Math.max(ALWAYS_ALLOWED, ...usual.map(([, peak]) => TIMES_THE_USUAL * peak));
  const jump = count > limit ? { count, limit } : null;
  const hasJumped = before.hasJumped === true || jump !== null;
  const peaks = hasJumped ? before.peaks : withPeak(before.peaks, count, now);
  return { baseline: { sources, recent, hasJumped, peaks }, fresh, jump };
}

/** What a person accepts is usual at once. Volumes that they took back into use were an accident, and teach nothing. */
export function acceptJump({ sources, recent, peaks }: Baseline, matching: ReadonlySet<string>, now: number): Baseline {
  const accepted = recent.map(([at, keys]): Arrival => [at, keys.filter((key) => matching.has(key))]);
  let [start, inWindow, largest] = [0, 0, 0];
  for (const [at, keys] of accepted) {
    inWindow += keys.length;
    while ((accepted[start]?.[0] ?? at) <= at - JUMP_WINDOW_MS) inWindow -= accepted[start++]?.[1].length ?? 0;
    largest = Math.max(largest, inWindow);
  }
  return { sources, recent: [], hasJumped: false, peaks: withPeak(peaks, largest, now - USUAL_AFTER_MS) };
}
