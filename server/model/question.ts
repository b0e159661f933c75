import { MOST_IN_A_BATCH } from "./limits";
import type { Answer } from "./owner";
import { formatUtc } from "./words";

/** The most volumes in one request to ask or to answer: as many as "Select all" gives. */
export const MOST_ASKED = MOST_IN_A_BATCH;

const TOPIC = "question:";

/** What the outbox files a question's messages under. */
export const aboutOf = (id: string): string => TOPIC + id;

export function questionIdIn(about: string): string | null {
  return about.startsWith(TOPIC) ? about.slice(TOPIC.length) : null;
}

/** Who said what, as a sentence or two. */
export function describeAnswer(answer: Answer): string {
  const until = answer.choice === "keep" && answer.until !== null ? ` until ${formatUtc(answer.until)}` : "";
  const choice = answer.choice === "keep" ? `Keep${until || ", with no end date"}` : "Release";
  const said = answer.recordedByOperator ? `recorded the owner's answer, ${choice}` : `answered ${choice}`;
  return `${answer.by} ${said}${answer.reason ? `: ${answer.reason}` : "."}`;
}
