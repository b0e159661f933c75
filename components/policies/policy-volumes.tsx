"use client";

import { Archive, Flame, Send } from "lucide-react";
import type { ReactNode } from "react";
import { ClusterTag } from "@/components/clusters";
import { useList } from "@/components/data/use-list";
import { paths } from "@/components/paths";
import { NothingFound } from "@/components/sources/nothing-found";
import { StateBadge, type BadgeLook } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import type { Column } from "@/components/ui/data-table";
import { Segmented, Toolbar } from "@/components/ui/filters";
import { Link } from "@/components/ui/link";
import { PagedTable } from "@/components/ui/paged-table";
import { Absent, Bytes, Elapsed, Money, TimeUntil } from "@/components/ui/values";
import { qualifiedName } from "@/server/model/ref";
import { formatNumber } from "@/server/model/words";
import type { PolicyList, PolicyRow, PolicyView } from "@/server/policies/policy-view";
import { usePolicyRead } from "./use-policy-read";

const LISTS: PolicyList[] = ["planned", "skipped", "quarantined"];

const NEXT_LOOKS: Record<Exclude<PolicyRow["next"], "skip">, BadgeLook> = {
  notify: { label: "Notify", tone: "info", icon: Send },
  quarantine: { label: "Quarantine", tone: "orphan", icon: Archive },
  purge: { label: "Purge", tone: "danger", icon: Flame },
};

const EMPTY: Record<PolicyList, [title: string, more: string]> = {
  planned: ["Nothing is planned", "No orphan that it matches is waiting for its turn."],
  skipped: ["Nothing was skipped", "A volume that it matches and must leave alone is listed here, with the reason."],
  quarantined: ["It has nothing in the bin", "What it quarantines is listed here until it is purged or restored."],
};

function Next({ row: { next, at, why, safetyCopy, questionId, runId } }: { row: PolicyRow }): ReactNode {
  return (
    <div className="space-y-1">
      {next !== "skip" && (
        <p className="flex flex-wrap items-center gap-x-2">
          <StateBadge look={NEXT_LOOKS[next]} />
          {at !== null && <TimeUntil at={at} />}
          {safetyCopy === false && (
            <span className="text-warning">{next === "purge" ? "with" : "then purged with"} no safety copy</span>
          )}
          {safetyCopy && next === "purge" && <span className="text-dim">with a safety copy</span>}
        </p>
      )}
      {(why || questionId || runId) && (
        <p className="space-x-2 text-soft">
          {why && <span>{why}</span>}
          {next === "skip" && at !== null && (
            <span>
              Looked at again <TimeUntil at={at} />.
            </span>
          )}
          {questionId && (
            <Link href={paths.question(questionId)} className="link whitespace-nowrap">
              See the question
            </Link>
          )}
          {runId && (
            <Link href={paths.run(runId)} className="link whitespace-nowrap">
              See the run
            </Link>
          )}
        </p>
      )}
    </div>
  );
}

function columnsOf(list: PolicyList): Column<PolicyRow>[] {
  return [
    {
      id: "volume",
      header: "Volume",
      className: "wrap-anywhere sm:min-w-44",
      cell: ({ volumeId, ref, cluster }) => (
        <>
          <Link href={paths.volume(volumeId)} className="font-medium hover:underline">
            {qualifiedName(ref)}
          </Link>{" "}
          <ClusterTag source={ref.source} cluster={cluster} />
        </>
      ),
    },
    {
      id: "owner",
      header: "Owner",
      className: "wrap-anywhere sm:min-w-24",
      cell: ({ owner }) => owner ?? <Absent label="No owner" />,
    },
    {
      id: "next",
      header: list === "skipped" ? "Why" : "Next",
      className: "wrap-anywhere sm:w-2/5",
      cell: (row) => <Next row={row} />,
    },
    {
      id: "idle",
      header: "Idle for",
      from: "lg",
      cell: ({ idleSince }) =>
        idleSince === null ? <Absent label="Idle time unknown" /> : <Elapsed since={idleSince} />,
    },
    { id: "size", header: "Size", align: "right", cell: ({ bytes }) => <Bytes value={bytes} /> },
    {
      id: "cost",
      header: "Cost",
      align: "right",
      from: "md",
      cell: ({ monthlyCost }) => <Money value={monthlyCost} />,
    },
  ];
}

export function PolicyVolumes({ policy: { name, mode, paused, counts } }: { policy: PolicyView }): ReactNode {
  const list = useList(["show"]);
  const show = LISTS.find((each) => each === list.filters.show) ?? "planned";
  const query = usePolicyRead("policies.rows", { name, list: show, ...list.paging });
  const labels = {
    planned: mode === "preview" ? "Would do" : paused ? "Once resumed" : "Will do",
    skipped: "Skipped",
    quarantined: "In the bin",
  };
  const tabs = LISTS.map((value) => ({
    value,
    label: (
      <>
        {labels[value]} <span className="text-dim tabular-nums">{formatNumber(counts[value])}</span>
      </>
    ),
  }));
  return (
    <>
      <Toolbar>
        <Segmented label="Show" value={show} options={tabs} onChange={(value) => list.setFilters({ show: value })} />
        {show === "quarantined" && counts.quarantined > 0 && (
          <Link href={paths.bin} className="ml-2 link text-[13px]">
            Restore from the recycle bin
          </Link>
        )}
      </Toolbar>
      <Card>
        <PagedTable
          query={query}
          list={list}
          empty={<NothingFound title={EMPTY[show][0]}>{EMPTY[show][1]}</NothingFound>}
          label={labels[show]}
          columns={columnsOf(show)}
          rowKey={({ volumeId }) => volumeId}
          stacked
        />
      </Card>
    </>
  );
}
