import type { WebhookConfig } from "@/server/config/webhook";
import type { AuditEntry, AuditOutcome } from "@/server/model/audit";
import type { Finding } from "@/server/model/finding";
import { valueAt } from "@/server/model/json";
import { describeResult, type RunResult } from "@/server/model/result";
import { capitalize, count, DAY } from "@/server/model/words";
import { plain } from "./chat-text";

const MOST_LISTED = 10;

const STOPPED: Partial<Record<AuditOutcome, string>> = {
  failed: "failed",
  stale: "stopped as stale",
  cancelled: "was cancelled",
};

function withLink(lines: string[], path: string, publicUrl: string | undefined): string {
  return [...lines, ...(publicUrl ? [new URL(path, publicUrl).href] : [])].join("\n");
}

export function findingsMessage(findings: readonly Finding[], publicUrl?: string): string {
  const listed = findings
    .slice(0, MOST_LISTED)
    .map(
      ({ verdict, subject, summary }) =>
        `• ${capitalize(verdict.replace("-", " "))} in ${plain(subject.source)}: ${plain(summary)}`,
    );
  const more = findings.length > MOST_LISTED ? [`…and ${findings.length - MOST_LISTED} more.`] : [];
  return withLink(
    [`Unberth has ${count(findings.length, "new finding")}.`, ...listed, ...more],
    "/findings",
    publicUrl,
  );
}

/** Null for an entry that the webhook is not about. */
export function entryMessage(
  entry: AuditEntry,
  { events }: Pick<WebhookConfig, "events">,
  publicUrl?: string,
): string | null {
  const { action, outcome, who, summary, reason, runId } = entry;
  const path = `/runs/${runId}`;
  if (action === "approval.request" && events.includes("approvals"))
    return withLink(
      [`${plain(who)} asks for approval: ${plain(summary)}`, `Reason: ${plain(reason ?? "")}`],
      path,
      publicUrl,
    );
  // Whoever cancels a run expects it to have stopped cleanly, so that is news only when it may not have.
  const unknown = valueAt(entry.after, ["unknownOutcomes"]) !== undefined;
  const stopped = action === "run.finish" && (outcome !== "cancelled" || unknown) && STOPPED[outcome];
  if (!stopped || !events.includes("failed-runs")) return null;
  const result = valueAt(entry.after, ["items"]) === undefined ? "" : describeResult(entry.after as RunResult);
  return withLink(
    [`A run by ${plain(who)} ${stopped}: ${plain(summary)}`, ...(result ? [result] : [])],
    path,
    publicUrl,
  );
}

/** For each finding that was announced, when it was last seen. */
export type Announced = Record<string, number>;

/** A finding that goes and comes back within a day, as when a source drops out, is not news. */
export function newsAmong(
  findings: readonly Finding[],
  announced: Announced,
  now: number,
): { news: Finding[]; announced: Announced } {
  const keyOf = ({ verdict, id }: Finding): string => `${verdict}:${id}`;
  const recent = Object.entries(announced).filter(([, seenAt]) => now - seenAt < DAY);
  return {
    news: findings.filter((finding) => !Object.hasOwn(announced, keyOf(finding))),
    announced: Object.fromEntries([...recent, ...findings.map((finding) => [keyOf(finding), now] as const)]),
  };
}
