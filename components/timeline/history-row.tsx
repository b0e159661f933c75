"use client";

import clsx from "clsx";
import { ChevronDown, EyeOff, ListChecks, ScrollText, type LucideIcon } from "lucide-react";
import { useState, type ReactNode } from "react";
import { OUTCOME_LOOKS } from "@/components/audit/outcome";
import { paths } from "@/components/paths";
import { Badge, StateBadge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { useShowMore } from "@/components/ui/show-more";
import type { Tone } from "@/components/ui/tone";
import { Elapsed } from "@/components/ui/values";
import type { AuditEntry } from "@/server/model/audit";
import { count } from "@/server/model/words";
import type { HistoryRow as Row, RunItem } from "@/server/timeline/read/history-rows";
import { DoneBy } from "./done-by";
import { EVENT_LOOKS } from "./event-looks";
import { Time, When } from "./when";

const FIRST_ENTRIES = 30;
const NOTE = "text-xs text-dim empty:hidden";

/** What we saw is an outline, what Unberth did is solid, and what we could not see is dashed. */
const MARKS = {
  seen: "rounded-full border-tone-line bg-surface text-tone",
  done: "rounded-md border-transparent bg-accent text-on-solid",
  unseen: "rounded-full border-dashed border-line-strong bg-sunken text-dim",
};

interface LineProps {
  mark: keyof typeof MARKS;
  icon: LucideIcon;
  tone?: Tone;
  when?: ReactNode;
  below?: ReactNode;
  children: ReactNode;
}

function Line({ mark, icon: Icon, tone = "neutral", when, below, children }: LineProps): ReactNode {
  return (
    <li className={clsx("group/line @container relative flex gap-3 px-4 py-2", mark === "unseen" && "bg-sunken")}>
      <span
        className={clsx(
          "absolute top-0 bottom-0 left-7 -ml-px border-l group-first/line:top-3 group-last/line:bottom-auto group-last/line:h-3",
          mark === "unseen" && "border-dashed border-line-strong",
        )}
      />
      <span data-tone={tone} className={clsx("relative grid size-6 shrink-0 place-items-center border", MARKS[mark])}>
        <Icon className="size-3.5" />
      </span>
      <div className="min-w-0 flex-1 pt-0.5 text-[13px] wrap-anywhere">
        <div className="flex flex-col gap-x-6 @xl:flex-row">
          <div className="min-w-0 flex-1">{children}</div>
          {when && (
            <p className="text-xs leading-5 text-dim first-letter:uppercase @xl:max-w-48 @xl:text-right">{when}</p>
          )}
        </div>
        {below}
      </div>
    </li>
  );
}

interface Opens {
  onOpen: (sequence: number) => void;
}

function EntryButton({ entry, onOpen }: { entry: AuditEntry } & Opens): ReactNode {
  return (
    <button type="button" onClick={() => onOpen(entry.sequence)} className="text-left hover:text-accent">
      {entry.summary}
    </button>
  );
}

function Entries({ entries, onOpen }: { entries: AuditEntry[] } & Opens): ReactNode {
  const [shown, more] = useShowMore(entries, FIRST_ENTRIES);
  return (
    <div className="mt-2 space-y-2">
      <ol aria-label="Audit entries" className="divide-y rounded-md border bg-sunken">
        {shown.map((entry) => (
          <li key={entry.sequence} className="flex items-start justify-between gap-3 px-3 py-1.5">
            <div className="min-w-0">
              <EntryButton entry={entry} onOpen={onOpen} />
              <p className={NOTE}>
                No. {entry.sequence} · <span className="font-mono">{entry.action}</span> · {entry.who} ·{" "}
                <Time at={entry.at} />
              </p>
            </div>
            <StateBadge look={OUTCOME_LOOKS[entry.outcome]} />
          </li>
        ))}
      </ol>
      {more}
    </div>
  );
}

function RunLine({
  run: { id, at, summary, who, reason, outcome, entries },
  onOpen,
}: { run: RunItem } & Opens): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <Line
      mark="done"
      icon={ListChecks}
      when={<Time at={at} />}
      below={open && <Entries entries={entries} onOpen={onOpen} />}
    >
      <p>
        <Link href={paths.run(id)} className="mr-2 font-medium hover:text-accent">
          {summary}
        </Link>
        {outcome ? <StateBadge look={OUTCOME_LOOKS[outcome]} /> : <Badge tone="info">Under way</Badge>}
      </p>
      <p className={NOTE}>
        Through Unberth, by {who}
        {reason && `: ${reason}`}
      </p>
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="inline-flex h-6 items-center gap-0.5 text-xs font-medium text-soft hover:text-accent"
      >
        {count(entries.length, "audit entry", "audit entries")}
        <ChevronDown className={clsx("size-3.5 transition-transform", open && "rotate-180")} />
      </button>
    </Line>
  );
}

export function HistoryRow({ row, onOpen }: { row: Row } & Opens): ReactNode {
  switch (row.kind) {
    case "run":
      return <RunLine run={row} onOpen={onOpen} />;
    case "audit":
      return (
        <Line mark="done" icon={ScrollText} when={<Time at={row.at} />}>
          <p className="space-x-2 font-medium">
            <EntryButton entry={row} onOpen={onOpen} />
            {row.outcome !== "succeeded" && <StateBadge look={OUTCOME_LOOKS[row.outcome]} />}
          </p>
          <p className={NOTE}>
            Through Unberth, by {row.who}
            {row.reason && `: ${row.reason}`}
          </p>
        </Line>
      );
    case "gap":
      return (
        <Line mark="unseen" icon={EyeOff}>
          <p className="text-soft">{row.summary}</p>
          <p className={NOTE}>
            For <Elapsed since={row.since} until={row.until} />, from <Time at={row.since} /> until{" "}
            {row.until === null ? "now" : <Time at={row.until} />}
          </p>
        </Line>
      );
    case "event":
      return (
        <Line mark="seen" {...EVENT_LOOKS[row.type]} when={<When {...row} />}>
          <p>{row.summary}</p>
          <p className={NOTE}>
            <DoneBy event={row} />
          </p>
        </Line>
      );
  }
}
