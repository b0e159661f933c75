"use client";

import { useParams } from "next/navigation";
import type { ReactNode } from "react";
import { useOperation, useSession } from "@/components/data/hooks";
import { paths } from "@/components/paths";
import { StateBadge } from "@/components/ui/badge";
import { Card, Properties } from "@/components/ui/card";
import { Columns } from "@/components/ui/columns";
import { Command } from "@/components/ui/command";
import { PageHeader } from "@/components/ui/page-header";
import { Loaded } from "@/components/ui/states";
import { Bytes, Money, TimeAgo } from "@/components/ui/values";
import type { QuestionView } from "@/server/views/question-view";
import { DeliveryCard } from "./delivery-card";
import { POLL_MS, QUESTION_LOOKS } from "./looks";
import { QuestionItems } from "./question-items";
import { QuestionStatus } from "./question-status";
import { describeAnswers } from "./questions-page";
import { WithdrawButton } from "./withdraw-button";

function whoAnswers({ mine, isRecorded, owner }: QuestionView): string {
  if (mine) return `You answer for ${owner}. Keep what you still need, and release what may be deleted.`;
  return isRecorded
    ? `${owner} has no group to sign in with, so an operator records what they say.`
    : `Only a member of the sign-in group of ${owner} can answer.`;
}

function Facts({ question }: { question: QuestionView }): ReactNode {
  const { owner, askedAt, askedBy, policy, note, bytes, monthlyCost } = question;
  return (
    <Card title="Details" padded className="text-[13px]">
      <Properties
        items={[
          ["Owner", owner],
          ["Asked by", policy ? `Policy ${policy}` : askedBy],
          ["Asked", <TimeAgo key="asked" at={askedAt} />],
          ["Note", note],
          ["Size", <Bytes key="size" value={bytes} />],
          [
            "Cost",
            monthlyCost !== null && (
              <>
                about <Money value={monthlyCost} />
              </>
            ),
          ],
          ["Answers", describeAnswers(question)],
        ]}
      />
    </Card>
  );
}

function Detail({ question }: { question: QuestionView }): ReactNode {
  const { id, owner, count, state, closedAt, deliveries, message } = question;
  const canOperate = useSession()?.canOperate;
  return (
    <>
      <PageHeader
        parent={{ label: "Questions", href: paths.questions }}
        title={`Does ${owner} still need ${count === 1 ? "this volume" : "these volumes"}?`}
        badge={<StateBadge look={QUESTION_LOOKS[state]} />}
        description={whoAnswers(question)}
        actions={canOperate && closedAt === null && <WithdrawButton question={question} />}
      />
      <QuestionStatus question={question} />
      <Columns
        side={
          <>
            <Facts question={question} />
            {deliveries && deliveries.length > 0 && <DeliveryCard id={id} deliveries={deliveries} />}
          </>
        }
      >
        <QuestionItems question={question} />
        {message && (
          <Card title="The message, to pass on" padded>
            <Command label="Copy the message" clipScript={state === "waiting"}>
              {message}
            </Command>
          </Card>
        )}
      </Columns>
    </>
  );
}

export function QuestionPage(): ReactNode {
  const { id } = useParams<{ id: string }>();
  const query = useOperation("questions.get", { id }, { topics: ["questions", "runs"], everyMs: POLL_MS });
  return <Loaded query={query}>{(question) => <Detail question={question} />}</Loaded>;
}
