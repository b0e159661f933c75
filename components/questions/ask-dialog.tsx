"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Send } from "lucide-react";
import { useRouter } from "next/navigation";
import { useEffect, useId, useState, type ReactNode } from "react";
import { toast } from "sonner";
import { callAction } from "@/components/data/client";
import { useAction } from "@/components/data/hooks";
import { paths } from "@/components/paths";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Dialog } from "@/components/ui/dialog";
import { TextField } from "@/components/ui/field";
import { Loading } from "@/components/ui/states";
import { askOwners, previewQuestions } from "@/server/actions/questions";
import { count, DAY, formatTimeLeft, HOUR, listOf } from "@/server/model/words";
import { AskPreview, type Preview } from "./ask-preview";

const TYPING_MS = 400;

interface AskDialogProps {
  volumeIds: string[];
  onAsked?: () => void;
  onClose: () => void;
}

type Terms = { answerWithin?: string; note?: string };

function usePreview(volumeIds: string[], { answerWithin, note }: Terms): { preview?: Preview; error: Error | null } {
  const [terms, setTerms] = useState<Terms>({});
  useEffect(() => {
    const timer = setTimeout(() => setTerms({ answerWithin, note }), TYPING_MS);
    return () => clearTimeout(timer);
  }, [answerWithin, note]);
  const { data, error } = useQuery({
    queryKey: ["questions.preview", volumeIds, terms],
    queryFn: () => callAction(previewQuestions, { volumeIds, ...terms }),
    meta: { topics: [] },
    gcTime: 0,
    placeholderData: keepPreviousData,
  });
  return { preview: data, error };
}

const TIMES = [HOUR, 4 * HOUR, DAY, 3 * DAY, 7 * DAY, 14 * DAY, 30 * DAY, 90 * DAY];

/** The empty value is the config's own time. */
function TimeField({
  preview,
  value,
  onChange,
}: {
  preview?: Preview;
  value: string;
  onChange: (value: string) => void;
}): ReactNode {
  const id = useId();
  const allowed = preview ? [preview.usualMs, ...TIMES.filter((ms) => ms >= preview.shortestMs)] : [];
  const times = [...new Set(allowed)].sort((a, b) => a - b);
  return (
    <div className="space-y-1.5">
      <label htmlFor={id} className="block font-medium">
        Time to answer
      </label>
      <select id={id} className="field w-full" value={value} onChange={(event) => onChange(event.target.value)}>
        {times.map((ms) => (
          <option key={ms} value={ms === preview?.usualMs ? "" : `${ms}ms`}>
            {formatTimeLeft(ms)}
          </option>
        ))}
      </select>
      <p className="text-xs text-dim">Counted from delivery.</p>
    </div>
  );
}

export function AskDialog({ volumeIds, onAsked, onClose }: AskDialogProps): ReactNode {
  const router = useRouter();
  const [answerWithin, setAnswerWithin] = useState("");
  const [note, setNote] = useState("");
  const terms = { answerWithin: answerWithin || undefined, note: note.trim() || undefined };
  const { preview, error } = usePreview(volumeIds, terms);
  const ask = useAction(askOwners, {
    quiet: true,
    onSuccess({ questions, skipped }) {
      onClose();
      if (questions.length === 0) return void toast(`Nobody was asked. ${skipped[0]?.why ?? ""}`);
      const href = questions.length === 1 && questions[0] ? paths.question(questions[0].id) : paths.questions;
      // A message that Unberth cannot send is waiting there to be copied.
      if (preview?.questions.some(({ channels }) => channels.length === 0)) return router.push(href);
      onAsked?.();
      return void toast(`Asked ${listOf(questions.map(({ owner }) => owner))}`, {
        action: { label: "See it", onClick: () => router.push(href) },
      });
    },
  });
  const failure = ask.error ?? error;
  const owners = preview?.questions.length ?? 0;
  return (
    <Dialog
      wide
      title={volumeIds.length > 1 ? `Ask the owners of ${count(volumeIds.length, "volume")}` : "Ask the owner"}
      description="Each owner gets one message, and answers Keep or Release. Asking changes no volume."
      onClose={onClose}
    >
      <form
        className="space-y-4"
        onSubmit={(event) => {
          event.preventDefault();
          ask.mutate({ volumeIds, ...terms });
        }}
      >
        {preview ? <AskPreview preview={preview} /> : !error && <Loading rows={2} />}
        <div className="grid items-start gap-4 sm:grid-cols-[11rem_1fr]">
          <TimeField preview={preview} value={answerWithin} onChange={setAnswerWithin} />
          <TextField
            label="Note"
            help="Optional. Every owner above will read it."
            maxLength={1000}
            value={note}
            onChange={(event) => setNote(event.target.value)}
          />
        </div>
        {failure && (
          <Callout tone="danger" role="alert">
            {failure.message}
          </Callout>
        )}
        <div className="flex justify-end gap-2">
          <Button onClick={onClose}>Cancel</Button>
          <Button
            type="submit"
            variant="primary"
            icon={Send}
            busy={ask.isPending}
            disabledReason={
              owners === 0 && (preview ? "There is nobody to ask." : (error?.message ?? "Wait for the preview."))
            }
          >
            {owners > 1 ? `Ask ${owners} owners` : "Ask"}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
