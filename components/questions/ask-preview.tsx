"use client";

import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Callout } from "@/components/ui/callout";
import { Disclosure } from "@/components/ui/disclosure";
import { Bytes, Money } from "@/components/ui/values";
import { addUnder } from "@/server/model/lists";
import { count, listOf } from "@/server/model/words";
import type { OutputOf } from "@/server/operations";
import { CHANNEL_NAMES } from "./looks";

export type Preview = OutputOf<"questions.preview">;

function Recipient({ question, alone }: { question: Preview["questions"][number]; alone: boolean }): ReactNode {
  const { owner, channels, isRecorded, count: volumes, bytes, monthlyCost, message } = question;
  return (
    <li aria-label={owner} className="space-y-1.5 px-3 py-2.5">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <span className="font-medium wrap-anywhere">{owner}</span>
        <span className="mr-auto flex gap-1.5">
          {channels.map((channel) => (
            <Badge key={channel} tone="info">
              {CHANNEL_NAMES[channel]}
            </Badge>
          ))}
          {channels.length === 0 && <Badge tone="warning">No channel</Badge>}
        </span>
        <span className="flex items-baseline gap-3 text-[13px] text-soft">
          {count(volumes, "volume")}
          <Bytes value={bytes} />
          {monthlyCost !== null && <Money value={monthlyCost} />}
        </span>
      </div>
      {(channels.length === 0 || isRecorded) && (
        <p className="text-[13px] text-dim">
          {channels.length === 0 && "You get the message to copy and pass on, and no deadline runs. "}
          {isRecorded && "They have no group to sign in with, so an operator records their answer."}
        </p>
      )}
      <Disclosure summary="The message" open={alone}>
        <p className="rounded-md border bg-sunken px-3 py-2 text-[13px] wrap-anywhere whitespace-pre-wrap text-soft">
          {message}
        </p>
      </Disclosure>
    </li>
  );
}

function Skipped({ skipped }: Pick<Preview, "skipped">): ReactNode {
  const byReason = new Map<string, (string | null)[]>();
  for (const { why, name } of skipped) addUnder(byReason, why, name);
  return (
    <Callout title={`${count(skipped.length, "volume")} will be skipped`}>
      <ul className="space-y-1 text-[13px]">
        {Array.from(byReason, ([why, names]) => (
          <li key={why}>
            {why} <span className="text-dim">{listOf(names.filter((name) => name !== null))}</span>
          </li>
        ))}
      </ul>
    </Callout>
  );
}

/** Who will get what, and what is left out. */
export function AskPreview({ preview: { questions, skipped, hasLink } }: { preview: Preview }): ReactNode {
  return (
    <>
      {questions.length > 0 && (
        <ul aria-label="Owners" className="divide-y rounded-lg border">
          {questions.map((question) => (
            <Recipient key={question.owner} question={question} alone={questions.length === 1} />
          ))}
        </ul>
      )}
      {skipped.length > 0 && <Skipped skipped={skipped} />}
      {questions.length > 0 && !hasLink && (
        <p className="text-[13px] text-dim">
          The message gives the page&apos;s path and no link, since the config has no <code>publicUrl</code>.
        </p>
      )}
    </>
  );
}
