"use client";

import { Anchor, LockOpen, Trash2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import { paths } from "@/components/paths";
import { Badge, StateBadge } from "@/components/ui/badge";
import { Button, ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Link } from "@/components/ui/link";
import { useShowMore } from "@/components/ui/show-more";
import { Bytes, Money } from "@/components/ui/values";
import { capitalize, count, formatDuration } from "@/server/model/words";
import type { QuestionItemView, QuestionView } from "@/server/views/question-view";
import { AnswerDialog, type Choosing } from "./answer-dialog";
import { AnswerText } from "./answer-text";
import { ANSWER_LOOKS } from "./looks";

const FIRST_SHOWN = 50;

interface ChoicesProps {
  items: QuestionItemView[];
  /** After "Keep" and "Release". */
  suffix?: string;
  disabledReason?: string | null;
  choose: (choosing: Choosing) => void;
}

function Choices({ items, suffix = "", disabledReason, choose }: ChoicesProps): ReactNode {
  const isReleased = items.every(({ answer }) => answer?.choice === "release");
  return (
    <span className="flex gap-2">
      <Button size="sm" icon={Anchor} disabledReason={disabledReason} onClick={() => choose({ choice: "keep", items })}>
        Keep{suffix}
      </Button>
      <Button
        size="sm"
        icon={LockOpen}
        disabledReason={disabledReason ?? (isReleased && "It is released already.")}
        onClick={() => choose({ choice: "release", items })}
      >
        Release{suffix}
      </Button>
    </span>
  );
}

function ItemRow({
  item,
  askedAt,
  choose,
}: { item: QuestionItemView; askedAt: number } & Pick<ChoicesProps, "choose">): ReactNode {
  const { label, source, volumeId, bytes, monthlyCost, idleSince, gone, inBin, lapsed, laterQuestionId, cannotAnswer } =
    item;
  const answer = item.answer ?? item.earlierKeep;
  return (
    <li aria-label={label} className="flex flex-wrap items-start justify-between gap-x-5 gap-y-2 px-4 py-3">
      <div className="min-w-0 flex-1 basis-64 space-y-1">
        <p className="flex flex-wrap items-center gap-x-2.5 gap-y-1 font-medium wrap-anywhere">
          {volumeId ? (
            <Link href={paths.volume(volumeId)} className="hover:text-accent">
              {capitalize(label)}
            </Link>
          ) : (
            capitalize(label)
          )}
          {answer && <StateBadge look={ANSWER_LOOKS[answer.choice]} />}
          {inBin && (
            <Badge tone="warning" icon={Trash2}>
              In the recycle bin
            </Badge>
          )}
          {gone && <Badge tone="quiet">Deleted</Badge>}
        </p>
        <p className="flex flex-wrap items-baseline gap-x-3 text-[13px] text-soft">
          <Bytes value={bytes} />
          {monthlyCost !== null && <Money value={monthlyCost} />}
          <span className="text-dim">
            {item.inUse ? (
              <strong className="font-medium text-ink">in use when asked</strong>
            ) : idleSince === null ? (
              "idle time unknown"
            ) : (
              `idle for ${item.idleAtLeast ? "at least " : ""}${formatDuration(askedAt - idleSince)} when asked`
            )}
          </span>
          <span className="wrap-anywhere text-dim">in {source}</span>
        </p>
        {answer && (
          <p className="text-[13px]">
            {!item.answer && "An earlier Keep stands. "}
            <AnswerText answer={answer} />
          </p>
        )}
        {inBin && answer?.choice === "keep" && (
          <p className="text-[13px] text-warning">
            No purge will run. To use the data again, an operator must restore it.
          </p>
        )}
        {lapsed && (
          <p className="text-[13px] text-warning">{lapsed} It no longer counts as released or as unanswered.</p>
        )}
      </div>
      {laterQuestionId ? (
        <ButtonLink size="sm" href={paths.question(laterQuestionId)}>
          Go to the later question
        </ButtonLink>
      ) : (
        !gone && <Choices items={[item]} disabledReason={cannotAnswer} choose={choose} />
      )}
    </li>
  );
}

export function QuestionItems({ question }: { question: QuestionView }): ReactNode {
  const [choosing, setChoosing] = useState<Choosing | null>(null);
  const [shown, more] = useShowMore(question.items, FIRST_SHOWN);
  const answerable = question.items.filter(({ cannotAnswer }) => !cannotAnswer);
  // Once some have an answer, one click must not undo those.
  const rest = answerable.filter(({ answer, earlierKeep }) => !answer && !earlierKeep);
  const isRest = rest.length > 0 && rest.length < answerable.length;
  return (
    <Card
      title={count(question.count, "volume")}
      actions={
        answerable.length > 1 && (
          <Choices items={isRest ? rest : answerable} suffix={isRest ? " the rest" : " all"} choose={setChoosing} />
        )
      }
    >
      <ul aria-label="Volumes" className="divide-y">
        {shown.map((item) => (
          <ItemRow key={item.key} item={item} askedAt={question.askedAt} choose={setChoosing} />
        ))}
      </ul>
      {more && <div className="border-t px-4 py-2">{more}</div>}
      {choosing && <AnswerDialog question={question} {...choosing} onClose={() => setChoosing(null)} />}
    </Card>
  );
}
