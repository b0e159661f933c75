import { ClipboardCopy, Clock, TimerOff } from "lucide-react";
import type { ReactNode } from "react";
import { Callout } from "@/components/ui/callout";
import { TimeAgo, TimeText } from "@/components/ui/values";
import type { QuestionView } from "@/server/views/question-view";

const CAN_CHANGE = "An answer can be given or changed for as long as the volume exists.";

/** Where the question stands, and what follows. */
export function QuestionStatus({ question }: { question: QuestionView }): ReactNode {
  const { state, owner, deadline, afterwards, withdrawnBy, deliveries } = question;
  switch (state) {
    case "waiting":
      return (
        <Callout
          tone="info"
          icon={Clock}
          title={
            <>
              The deadline is <TimeAgo at={deadline} />, on <TimeText at={deadline ?? 0} />
            </>
          }
        >
          {afterwards}
        </Callout>
      );
    case "silent":
      return (
        <Callout
          icon={TimerOff}
          title={
            <>
              The deadline passed <TimeAgo at={deadline} />
            </>
          }
        >
          <p>{afterwards}</p>
          <p>It is not too late for a volume that still exists. Keep holds it at once, and stops a pending purge.</p>
        </Callout>
      );
    case "not-sent":
      return (
        <Callout tone="warning" icon={ClipboardCopy} title="No message was sent, so no deadline runs">
          {deliveries
            ? `The config has no webhook or e-mail address for ${owner}. Copy the message below, and pass it on.`
            : afterwards}
        </Callout>
      );
    case "sending":
    case "undelivered":
      return (
        <Callout
          tone={state === "sending" ? "info" : "danger"}
          title="The message has not been delivered yet, so no deadline runs"
        >
          {deliveries && state === "undelivered"
            ? "The Delivery card says why. Fix that and send it again, or copy the message below and pass it on."
            : afterwards}
        </Callout>
      );
    case "answered":
      return (
        <Callout tone="good" title="Every volume has an answer">
          {CAN_CHANGE}
        </Callout>
      );
    case "notified":
      return <Callout tone="info">{afterwards}</Callout>;
    case "withdrawn":
      return (
        <Callout title={`${withdrawnBy} withdrew this question`}>
          It needs no answer. Those given before still stand.
        </Callout>
      );
    case "ended":
      return (
        <Callout title="This question needs no more answers">
          Its other volumes were deleted, or asked about again.
        </Callout>
      );
  }
}
