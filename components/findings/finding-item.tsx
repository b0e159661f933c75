"use client";

import clsx from "clsx";
import { ChevronDown, Layers, Users } from "lucide-react";
import { useState, type ReactNode } from "react";
import { paths, type Params } from "@/components/paths";
import { RemedyButton } from "@/components/plans/remedy-button";
import { AskOwnerButton } from "@/components/questions/ask-owner-button";
import { mayAskAfter, QuestionLink } from "@/components/questions/question-brief";
import { ButtonLink } from "@/components/ui/button";
import { Link } from "@/components/ui/link";
import { Bytes, Money } from "@/components/ui/values";
import { VerdictBadge } from "@/components/ui/verdict";
import { IdleTime, TimeInState } from "@/components/volumes/idle-time";
import { mainRemedy, type FindingVerdict, type Remedy } from "@/server/model/finding";
import { describeRef } from "@/server/model/ref";
import { pinnedIdOf } from "@/server/model/volume-address";
import { count, formatNumber, listOf } from "@/server/model/words";
import type { FindingGroup, FindingRow } from "@/server/views/finding-row";
import { EvidenceList } from "./evidence";

interface RowProps {
  label: string;
  heading: ReactNode;
  verdict: FindingVerdict;
  bytes: number | null;
  monthlyCost: number | null;
  lead?: ReactNode;
  action: ReactNode;
  below?: ReactNode;
  children: ReactNode;
}

function Row({ label, heading, verdict, bytes, monthlyCost, lead, action, below, children }: RowProps): ReactNode {
  return (
    <li aria-label={label} className="@container flex gap-3 px-4 py-3 has-checked:bg-hover/60">
      {lead}
      <div className="grid min-w-0 flex-1 grid-cols-1 items-start gap-x-5 gap-y-2 @lg:grid-cols-[minmax(0,1fr)_auto]">
        <div className="min-w-0 @4xl:pl-24">
          <div className="flex gap-2.5">
            <span className="flex @4xl:-ml-24 @4xl:w-21.5 @4xl:shrink-0">
              <VerdictBadge verdict={verdict} />
            </span>
            <p className="min-w-0 wrap-anywhere">{heading}</p>
          </div>
          {children}
        </div>
        <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-1.5 @lg:flex-col @lg:items-end @4xl:flex-row @4xl:flex-nowrap @4xl:items-start">
          <p className="flex items-baseline gap-x-2.5 text-[13px] empty:hidden @4xl:w-20 @4xl:flex-col @4xl:items-end">
            {bytes !== null && <Bytes value={bytes} />}
            {monthlyCost !== null && (
              <span className="text-soft">
                <Money value={monthlyCost} />
              </span>
            )}
          </p>
          <div className="flex justify-end @lg:max-w-48 @4xl:w-56 @4xl:max-w-none">{action}</div>
        </div>
        {below && <div className="col-span-full @4xl:pl-24">{below}</div>}
      </div>
    </li>
  );
}

function Details({
  finding: { evidence, moreEvidence, volumes, volumeCount, subject },
  options,
}: {
  finding: FindingRow;
  options: Remedy[];
}): ReactNode {
  return (
    <div className="space-y-3 rounded-md border bg-sunken p-3">
      <EvidenceList evidence={evidence} more={moreEvidence} />
      <p className="flex flex-wrap gap-x-3 text-xs wrap-anywhere text-dim">
        <span>In {subject.source}</span>
        {volumes.map(({ id, name }) => (
          <Link key={id} href={paths.volume(id)} className="link">
            {name}
          </Link>
        ))}
        {volumeCount > volumes.length && <span>and {count(volumeCount - volumes.length, "more volume")}</span>}
      </p>
      {options.length > 0 && (
        <div className="flex flex-wrap gap-2">
          {options.map((remedy) => (
            <RemedyButton key={remedy.title} remedy={remedy} size="sm" />
          ))}
        </div>
      )}
    </div>
  );
}

function pathOf({ rule, subject, volumes: [volume], volumeCount }: FindingRow): string {
  if (volume && volumeCount === 1) return paths.volume(volume.id);
  // A PV that is part of no volume has been deleted, and the timeline keeps its page.
  if (subject.kind === "PersistentVolume" && volumeCount === 0) return paths.volume(pinnedIdOf(subject));
  return paths.findings({ rule, q: subject.name });
}

/** `lead` goes before it, for a checkbox. */
export function FindingItem({ finding, lead }: { finding: FindingRow; lead?: ReactNode }): ReactNode {
  const [open, setOpen] = useState(false);
  const { name, namespace, subject, title, summary, remedies, idle, since, lastOwner } = finding;
  const { subjectCount, volumeId, question, verdict } = finding;
  const mayAsk = finding.owner && (verdict === "orphan" || verdict === "unknown") && mayAskAfter(question);
  const owners = (finding.owners ?? [finding.owner]).flatMap((owner) => owner ?? []);
  const main = mainRemedy(remedies);
  const options = remedies.filter((remedy) => remedy !== main);
  return (
    <Row
      {...finding}
      label={name}
      lead={lead}
      action={main && <RemedyButton remedy={main} size="sm" />}
      below={open && <Details finding={finding} options={options} />}
      heading={
        <Link href={pathOf(finding)} className="font-medium hover:text-accent">
          {namespace && subject.kind !== "Namespace" && <span className="font-normal text-dim">{namespace}/</span>}
          {name}
          {subjectCount > 1 && (
            <span className="font-normal text-soft"> and {formatNumber(subjectCount - 1)} more</span>
          )}
        </Link>
      }
    >
      <p className={clsx("mt-1 text-[13px] wrap-anywhere text-soft", !open && "line-clamp-2")}>{summary}</p>
      {finding.nextStep && (
        <p className="mt-1 text-[13px] wrap-anywhere">
          <span className="font-medium">What to do:</span> {finding.nextStep}
        </p>
      )}
      <p className="mt-1 flex flex-wrap items-center gap-x-3 gap-y-0.5 text-xs wrap-anywhere text-dim">
        <span>{title}</span>
        {idle ? (
          <IdleTime idle={idle} source={subject.source} prefix="idle for " />
        ) : (
          since !== null && (
            <span>
              for <TimeInState since={since} source={subject.source} />
            </span>
          )
        )}
        {lastOwner && <span>last used by {describeRef(lastOwner)}</span>}
        {owners.length > 0 && (
          <span className="inline-flex max-w-56 items-center gap-1 text-soft" title={`Owner: ${listOf(owners)}`}>
            <Users aria-label="Owner" className="size-3.5" />
            <span className="truncate">{listOf(owners)}</span>
          </span>
        )}
        {question && <QuestionLink brief={question} />}
        {volumeId && mayAsk && (
          <AskOwnerButton
            volumeIds={[volumeId]}
            variant="ghost"
            className="-mx-1 -my-1 min-h-6! gap-1! px-1! text-xs [&_svg]:size-3.5"
          />
        )}
        <button
          type="button"
          aria-expanded={open}
          onClick={() => setOpen(!open)}
          className="-my-1 inline-flex h-6 items-center gap-0.5 font-medium text-soft hover:text-accent"
        >
          {options.length > 0 ? "Evidence and options" : "Evidence"}
          <ChevronDown className={clsx("size-3.5 transition-transform", open && "rotate-180")} />
        </button>
      </p>
    </Row>
  );
}

/** Findings with one cause, and the remedy for them all. `filters` are those that it was counted under. */
export function FindingGroupItem({ group, filters }: { group: FindingGroup; filters: Params }): ReactNode {
  const href = paths.findings({ ...filters, group: group.id });
  return (
    <Row
      {...group}
      label={group.title}
      action={
        group.remedy ? (
          <RemedyButton remedy={group.remedy} size="sm" />
        ) : (
          <ButtonLink size="sm" href={href}>
            Review
          </ButtonLink>
        )
      }
      heading={
        <Link href={href} className="font-medium hover:text-accent">
          {group.title}
        </Link>
      }
    >
      {group.note && <p className="mt-1 text-[13px] wrap-anywhere text-soft">{group.note}</p>}
      <Link href={href} className="mt-1 flex w-fit items-center gap-1.5 text-xs text-dim hover:text-accent">
        <Layers className="size-3.5" />
        {count(group.count, "finding")} with one cause
      </Link>
    </Row>
  );
}
