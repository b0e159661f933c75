import type { Answer } from "./owner";
import { formatUtc } from "./words";

/** The most volumes in one request to ask or to answer. Each gets its own audit entry, in one transaction. */
export const MOST_ASKED = 1000;

/** Who said what, as a sentence or two. */
export function describeAnswer(answer: Answer): string {
  const until = answer.choice === "keep" && answer.until !== null ? ` until ${formatUtc(answer.until)}` : "";
  const choice = answer.choice === "keep" ? `Keep${until || ", with no end date"}` : "Release";
  const said = answer.recordedByOperator ? `recorded the owner's answer, ${choice}` : `answered ${choice}`;
  return `${answer.by} ${said}${answer.reason ? `: ${answer.reason}` : "."}`;
}
