import type { ReactNode } from "react";
import { TimeAgo } from "@/components/ui/values";
import type { Answer } from "@/server/model/owner";

const formatDay = (at: number): string => new Date(at).toLocaleDateString("en-GB", { dateStyle: "medium" });

/** Why, until when, and who said so. */
export function AnswerText({ answer }: { answer: Answer }): ReactNode {
  const { reason, by, at, recordedByOperator } = answer;
  return (
    <span className="wrap-anywhere">
      {reason && <q>{reason}</q>}{" "}
      <span className="text-dim">
        {answer.choice === "keep" && (answer.until === null ? "No end date. " : `Until ${formatDay(answer.until)}. `)}
        {recordedByOperator ? "Recorded" : "Answered"} by {by}, <TimeAgo at={at} />.
      </span>
    </span>
  );
}
