import type { ReactNode } from "react";
import { TimeAgo, useFormatTime } from "@/components/ui/values";
import type { Answer } from "@/server/model/owner";

/** Why, until when, and who said so. */
export function AnswerText({ answer }: { answer: Answer }): ReactNode {
  const { reason, by, at, recordedByOperator } = answer;
  const formatDay = useFormatTime("day");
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
