"use client";

import clsx from "clsx";
import { ChevronDown, Flame, Hand, Terminal } from "lucide-react";
import { useState, type ReactNode } from "react";
import { stepLook } from "@/components/runs/run-status";
import { Badge } from "@/components/ui/badge";
import { Command } from "@/components/ui/command";
import { Elapsed } from "@/components/ui/values";
import { undoTextsOf, type Check, type Step } from "@/server/model/plan";
import { hasStepEnded, type StepProgress } from "@/server/model/run";
import { formatDuration, SECOND } from "@/server/model/words";

function Checks({ title, checks }: { title: string; checks: Pick<Check, "text">[] }): ReactNode {
  if (checks.length === 0) return null;
  return (
    <div>
      <p className="caps text-dim">{title}</p>
      <ul className="mt-1 list-disc space-y-0.5 pl-4 text-[13px] text-soft">
        {checks.map(({ text }, index) => (
          <li key={index}>{text}</li>
        ))}
      </ul>
    </div>
  );
}

function timeAllowed({ deadlineSeconds, retryDeadlineSeconds }: Step): string {
  const longer = retryDeadlineSeconds
    ? `, or ${formatDuration(retryDeadlineSeconds * SECOND)} while it is retried`
    : "";
  return formatDuration(deadlineSeconds * SECOND) + longer;
}

function Marker({ number, step, progress }: StepItemProps): ReactNode {
  const look = progress && progress.status !== "pending" ? stepLook(progress) : undefined;
  return (
    <span
      data-tone={look?.tone ?? (step.destroysData ? "danger" : "neutral")}
      className="grid h-6 min-w-6 place-items-center rounded-full border border-tone-line bg-tone-wash px-1 font-mono text-[11px] font-medium text-tone"
    >
      {look ? <look.icon className={clsx("size-3.5 stroke-[2.25]", look.spin && "animate-spin")} /> : number}
    </span>
  );
}

interface StepItemProps {
  number: number;
  step: Step;
  progress?: StepProgress;
}

export function StepItem({
  showCommand,
  last,
  said,
  ...props
}: StepItemProps & { showCommand: boolean; last: boolean; said?: string | null }): ReactNode {
  const { step, progress } = props;
  // "Show commands" overrides what was chosen for one step.
  const [chosen, setChosen] = useState<{ open: boolean; under: boolean } | null>(null);
  if (chosen && chosen.under !== showCommand) setChosen(null);
  const open = chosen?.open ?? showCommand;
  const look = progress && stepLook(progress);
  const manual = step.act?.type === "manual" ? step.act : null;
  const withdrawn = manual !== null && progress !== undefined && hasStepEnded(progress) && progress.status !== "done";
  return (
    <div className="flex gap-3">
      <div className="flex flex-col items-center">
        <Marker {...props} />
        {!last && <span className="my-1 w-px flex-1 bg-line-strong" />}
      </div>
      <div className={clsx("min-w-0 flex-1 space-y-1 wrap-anywhere", !last && "pb-3")}>
        <div className="flex gap-2">
          <div className="flex min-w-0 flex-1 justify-between gap-x-4 pt-0.5 max-sm:flex-col">
            <div className="flex min-w-0 flex-wrap items-center gap-x-2 gap-y-1">
              <h3 className="font-medium">{step.title}</h3>
              {step.destroysData && (
                <Badge tone="danger" icon={Flame}>
                  Destroys data
                </Badge>
              )}
              {manual && (
                <Badge tone="warning" icon={Hand}>
                  By hand
                </Badge>
              )}
            </div>
            {look && (
              <span data-tone={look.tone} className="flex shrink-0 gap-2 pt-0.5 text-xs text-dim">
                {progress.startedAt !== null && (progress.endedAt ?? Infinity) - progress.startedAt >= SECOND && (
                  <Elapsed since={progress.startedAt} until={progress.endedAt} />
                )}
                <span className="caps text-tone">{look.label}</span>
              </span>
            )}
          </div>
          <button
            type="button"
            aria-expanded={open}
            aria-label={`Command and checks of step ${props.number}`}
            title="Command and checks"
            onClick={() => setChosen({ open: !open, under: showCommand })}
            className="flex h-6 shrink-0 items-center rounded-md px-1 text-dim hover:bg-hover hover:text-ink"
          >
            <Terminal className="size-3.5" />
            <ChevronDown className={clsx("size-3.5", open && "rotate-180")} />
          </button>
        </div>
        <p className="text-[13px] text-soft">{step.reason}</p>
        {manual && (
          <p className="text-[13px] whitespace-pre-wrap text-soft">
            {withdrawn ? <s>{manual.instructions}</s> : manual.instructions}
          </p>
        )}
        {progress?.note && progress.note !== manual?.instructions && !said?.includes(progress.note) && (
          <p data-tone={look?.tone} className="text-[13px] text-tone">
            {progress.note}
          </p>
        )}
        <div hidden={!open} className="space-y-3 pt-1">
          {step.command && !withdrawn && <Command clipScript>{step.command}</Command>}
          <Checks title="Checked first, on the live system" checks={step.preconditions} />
          <Checks title="Must hold all the while" checks={step.meanwhile ?? []} />
          <Checks title="Acts on" checks={step.select ? [step.select] : []} />
          <Checks title={`Done when (within ${timeAllowed(step)})`} checks={step.done} />
          <Checks title="While it waits" checks={step.repair ? [step.repair] : []} />
          <Checks title="If the run stops before this" checks={step.takeBack ? [step.takeBack] : []} />
          <Checks title="If the run stops after this" checks={undoTextsOf(step).map((text) => ({ text }))} />
        </div>
      </div>
    </div>
  );
}
