"use client";

import { useState, type ReactNode } from "react";
import { toast } from "sonner";
import { useAction } from "@/components/data/hooks";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Dialog } from "@/components/ui/dialog";
import { TextField } from "@/components/ui/field";
import { answerQuestion } from "@/server/actions/questions";
import { fieldProblems } from "@/server/model/fault";
import type { Answer } from "@/server/model/owner";
import { count } from "@/server/model/words";
import type { QuestionItemView, QuestionView } from "@/server/views/question-view";

export interface Choosing {
  choice: Answer["choice"];
  items: QuestionItemView[];
}

/** The end of that day, where the person is. */
function endOfDay(day: string): string | undefined {
  return day ? new Date(`${day}T23:59:59`).toISOString() : undefined;
}

function Consequences({ question, choice, items }: Choosing & { question: QuestionView }): ReactNode {
  const binned = items.filter(({ inBin }) => inBin).length;
  const kept = items.filter(({ answer, earlierKeep }) => (answer ?? earlierKeep)?.choice === "keep").length;
  const some = (n: number): string => (items.length === 1 ? "It is" : `${n} of these ${n === 1 ? "is" : "are"}`);
  return (
    <>
      {choice === "keep" && binned > 0 && (
        <Callout tone="warning" title={`${some(binned)} in the recycle bin already`}>
          Keep stops any purge. To use the data again, ask an operator to restore it.
        </Callout>
      )}
      {choice === "release" && kept > 0 && (
        <Callout tone="warning">{some(kept)} kept now. Releasing ends that.</Callout>
      )}
      {question.isRecorded && (
        <Callout>The record will say that you recorded this answer for {question.owner}.</Callout>
      )}
    </>
  );
}

export function AnswerDialog({
  question,
  choice,
  items,
  onClose,
}: Choosing & { question: QuestionView; onClose: () => void }): ReactNode {
  const [reason, setReason] = useState("");
  const [day, setDay] = useState("");
  const isKeep = choice === "keep";
  const what = items.length === 1 && items[0] ? items[0].label : count(items.length, "volume");
  const answer = useAction(answerQuestion, {
    quiet: true,
    onSuccess() {
      onClose();
      toast(`${isKeep ? "Kept" : "Released"} ${what}`);
    },
  });
  const problem = fieldProblems(answer.error).until;
  return (
    <Dialog
      title={`${isKeep ? "Keep" : "Release"} ${what}`}
      description={
        isKeep
          ? "Unberth will not delete what you keep, and no operator or policy can overrule that."
          : "You no longer need the data, and it may be deleted from now on. You can change this answer until it is."
      }
      onClose={onClose}
    >
      <form
        className="space-y-4"
        onSubmit={(event) => {
          event.preventDefault();
          const volumes = items.map(({ key }) => key);
          answer.mutate({ id: question.id, choice, volumes, reason: reason.trim() || undefined, until: endOfDay(day) });
        }}
      >
        <TextField
          label="Reason"
          help={isKeep ? "It goes on the record, and shows beside the volume." : "Optional. It goes on the record."}
          maxLength={500}
          value={reason}
          onChange={(event) => setReason(event.target.value)}
        />
        {isKeep && (
          <TextField
            label="Until"
            type="date"
            max="9998-12-31"
            help="Optional. With no date, it is kept until you release it."
            problem={problem}
            value={day}
            onChange={(event) => setDay(event.target.value)}
          />
        )}
        <Consequences question={question} choice={choice} items={items} />
        {answer.error && !problem && (
          <Callout tone="danger" role="alert">
            {answer.error.message}
          </Callout>
        )}
        <div className="flex justify-end gap-2">
          <Button onClick={onClose}>Cancel</Button>
          <Button
            type="submit"
            variant={isKeep ? "primary" : "danger"}
            busy={answer.isPending}
            disabledReason={isKeep && !reason.trim() && "Give a reason first."}
          >
            {isKeep ? "Keep" : "Release"}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
