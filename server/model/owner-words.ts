import type { Answer, Asked, OwnerStanding } from "./owner";
import { formatUtc, sentences } from "./words";

type FormatTime = (time: number) => string;

/** Who said what, when and why. */
export function describeAnswer(answer: Answer, when: FormatTime = formatUtc): string {
  const until = answer.choice === "keep" && answer.until !== null ? `, until ${when(answer.until)}` : "";
  const said = answer.choice === "keep" ? "Keep" : "Release";
  const who = answer.recordedByOperator ? `${answer.by} recorded the answer` : `${answer.by} answered`;
  return `${who} ${said} on ${when(answer.at)}${until}${answer.reason ? `: “${answer.reason}”` : "."}`;
}

function describeOutcome(state: OwnerStanding["state"], { answer, deadline }: Asked, when: FormatTime): string {
  if (answer) return describeAnswer(answer, when);
  if (deadline === null) return "The message has not been delivered, so no deadline has started.";
  return state === "waiting" ? `The answer is due by ${when(deadline)}.` : `No answer came by ${when(deadline)}.`;
}

/** Who asked and when, and what came of it, in sentences. */
export function describeStanding(standing: OwnerStanding, when: FormatTime = formatUtc): string {
  if (standing.state === "not-asked") return "The owner has not been asked.";
  const { state, asked } = standing;
  if (asked.nothingFollows && !asked.answer)
    return `Notified by ${asked.askedBy} on ${when(asked.askedAt)}. A notice sets no deadline, and no answer has come.`;
  const why =
    asked.answer?.choice === "keep"
      ? "That no longer holds."
      : "That no longer counts, since the volume has been used, was kept, or has a new owner.";
  return sentences(
    `Asked by ${asked.askedBy} on ${when(asked.askedAt)}.`,
    describeOutcome(state, asked, when),
    state === "lapsed" ? why : undefined,
  );
}
