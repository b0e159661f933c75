import { MessageCircleQuestion } from "lucide-react";
import type { ReactNode } from "react";
import { paths } from "@/components/paths";
import { ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Link } from "@/components/ui/link";
import { TimeAgo } from "@/components/ui/values";
import type { QuestionBrief } from "@/server/views/question-brief";
import { AnswerText } from "./answer-text";

const isOpen = (brief: QuestionBrief | null): boolean => brief?.state === "waiting" || brief?.state === "undelivered";

export const mayAskAfter = (brief: QuestionBrief | null): boolean => !isOpen(brief) && brief?.state !== "released";

function Standing({ brief: { state, owner, deadline } }: { brief: QuestionBrief }): ReactNode {
  switch (state) {
    case "waiting":
      return (
        <>
          Waiting for {owner}, deadline <TimeAgo at={deadline} />
        </>
      );
    case "undelivered":
      return `Asked ${owner}, not delivered`;
    case "kept":
      return `Kept by ${owner}`;
    case "released":
      return `Released by ${owner}`;
    case "silent":
      return `No answer from ${owner} by the deadline`;
    case "notified":
      return `${owner} was notified`;
    case "lapsed":
      return `The last question to ${owner} no longer counts`;
  }
}

/** For a finding's row. */
export function QuestionLink({ brief }: { brief: QuestionBrief }): ReactNode {
  return (
    <Link
      href={paths.question(brief.questionId)}
      data-tone={isOpen(brief) ? "info" : "neutral"}
      className="-my-1 inline-flex min-h-6 items-center gap-1 font-medium text-tone hover:text-accent"
    >
      <MessageCircleQuestion className="size-3.5" />
      <span>
        <Standing brief={brief} />
      </span>
    </Link>
  );
}

/** For a volume's page. */
export function QuestionCallout({ brief }: { brief: QuestionBrief }): ReactNode {
  return (
    <Callout
      tone={isOpen(brief) ? "info" : "neutral"}
      icon={MessageCircleQuestion}
      title={<Standing brief={brief} />}
      actions={
        <ButtonLink size="sm" href={paths.question(brief.questionId)}>
          See the question
        </ButtonLink>
      }
    >
      {brief.answer && <AnswerText answer={brief.answer} />}
    </Callout>
  );
}
