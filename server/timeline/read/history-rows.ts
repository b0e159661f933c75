import type { AuditEntry, AuditOutcome } from "@/server/model/audit";
import { addUnder } from "@/server/model/lists";
import { eventItem, type EventItem } from "./event-item";
import type { Gap } from "./gaps";
import type { History } from "./history";

/** A run's entries about one volume, as one line. */
export interface RunItem {
  id: string;
  at: number;
  summary: string;
  who: string;
  reason: string | null;
  /** Null until it has ended. */
  outcome: AuditOutcome | null;
  /** Oldest first. */
  entries: AuditEntry[];
}

export type HistoryItem =
  ({ kind: "event" } & EventItem) | ({ kind: "audit" } & AuditEntry) | ({ kind: "gap"; at: number } & Gap);

export type HistoryRow = HistoryItem | ({ kind: "run" } & RunItem);

/** Oldest first, with every audit entry on a row of its own. */
export function historyItems({ events, causes, entries, gaps }: History): HistoryItem[] {
  const items: [at: number, item: HistoryItem][] = [
    // Just after its start: what we last saw comes before it, and what we found afterwards comes after.
    ...gaps.map((gap): [number, HistoryItem] => [gap.since + 0.75, { kind: "gap", at: gap.since, ...gap }]),
    ...entries.map((entry): [number, HistoryItem] => [entry.at, { kind: "audit", ...entry }]),
    ...events.toReversed().map((event): [number, HistoryItem] => {
      const cause = causes.get(event.id);
      // A time that Kubernetes rounded down must not put an effect before its cause.
      return [Math.max(event.at, cause?.at ?? 0) + 0.5, { kind: "event", ...eventItem(event, cause) }];
    }),
  ];
  return items.sort(([a], [b]) => a - b).map(([, item]) => item);
}

function runItem(id: string, first: AuditEntry, entries: AuditEntry[]): RunItem {
  const start = entries.find(({ action }) => action === "run.start" || action === "approval.request");
  const finish = entries.findLast(({ action }) => action === "run.finish");
  // Whoever may see only a part of a run gets neither its start nor its end, and goes by the last that they may see.
  const last = start ? undefined : entries.findLast(({ outcome }) => outcome !== "intended");
  const { summary, who, reason = null } = start ?? first;
  return { id, at: first.at, summary, who, reason, outcome: (finish ?? last)?.outcome ?? null, entries };
}

/** Newest first. A run stands where it began, so that what it caused follows it. */
export function historyRows(history: History): HistoryRow[] {
  const runs = new Map<string, AuditEntry[]>();
  for (const entry of history.entries) if (entry.runId) addUnder(runs, entry.runId, entry);
  const rows = historyItems(history).flatMap((item): HistoryRow[] => {
    if (item.kind !== "audit" || !item.runId) return [item];
    const entries = runs.get(item.runId) ?? [];
    return entries[0]?.sequence === item.sequence ? [{ kind: "run", ...runItem(item.runId, item, entries) }] : [];
  });
  return rows.reverse();
}
