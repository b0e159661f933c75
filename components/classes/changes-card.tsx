"use client";

import { ArrowRight } from "lucide-react";
import { parseAsInteger, useQueryState } from "nuqs";
import { Fragment, type ReactNode } from "react";
import { ClusterTag } from "@/components/clusters";
import { useOperation } from "@/components/data/hooks";
import { pageFrom } from "@/components/data/use-list";
import { paths } from "@/components/paths";
import { NothingFound } from "@/components/sources/nothing-found";
import { Card } from "@/components/ui/card";
import type { Column } from "@/components/ui/data-table";
import { Link } from "@/components/ui/link";
import { PagedTable } from "@/components/ui/paged-table";
import { Absent, Elapsed } from "@/components/ui/values";
import { count } from "@/server/model/words";
import type { ChangeRow } from "@/server/extensions/volume-attributes-class/views/change-row";
import { StageBadge, STAGES } from "./stage";

const LIMIT = 10;

/** Current, target and requested, with neighbours that are the same shown once. */
function Journey({ row: { current, target, requested } }: { row: ChangeRow }): ReactNode {
  const names = [current, ...(target === null ? [] : [target]), requested].filter(
    (name, i, all) => i === 0 || name !== all[i - 1],
  );
  return (
    <span className="flex flex-wrap items-center gap-x-1.5 font-mono text-xs">
      {names.map((name, index) => (
        <Fragment key={`${index}${name}`}>
          {index > 0 && <ArrowRight aria-label="to" className="size-3! text-dim" />}
          {name ?? <span className="text-dim">none</span>}
        </Fragment>
      ))}
    </span>
  );
}

const COLUMNS: Column<ChangeRow>[] = [
  {
    id: "claim",
    header: "PVC",
    className: "wrap-anywhere md:min-w-44",
    cell: ({ claim }) => (
      <>
        <Link href={paths.claimClass(claim)} className="link font-medium">
          {claim.name}
        </Link>
        <span className="block text-xs text-dim">
          {claim.namespace} <ClusterTag source={claim.source} />
        </span>
      </>
    ),
  },
  { id: "stage", header: "State", cell: ({ stage }) => <StageBadge stage={stage} /> },
  {
    id: "classes",
    header: "VolumeAttributesClass",
    from: "sm",
    className: "xl:min-w-64",
    cell: (row) => <Journey row={row} />,
  },
  {
    id: "summary",
    header: "What happened, and what to do",
    from: "lg",
    className: "wrap-anywhere text-soft",
    cell: ({ summary, nextStep }) => (
      <>
        {summary}
        <span className="mt-0.5 block text-[13px] text-ink">{nextStep.todo}</span>
      </>
    ),
  },
  {
    id: "since",
    header: "For",
    from: "md",
    align: "right",
    cell: ({ since }) => (since === null ? <Absent label="Time unknown" /> : <Elapsed since={since} />),
  },
];

export function ChangesCard({ source, q }: { source?: string; q?: string }): ReactNode {
  const [given, setPage] = useQueryState("changes", parseAsInteger.withDefault(1));
  const page = pageFrom(given);
  const paging = { limit: LIMIT, cursor: String((page - 1) * LIMIT) };
  const query = useOperation("classes.changes", { source, q, ...paging }, { keepPrevious: true });
  return (
    <Card title="Changes in flight or failed" actions={query.data && count(query.data.total, "PVC")}>
      <PagedTable
        query={query}
        list={{ page, paging, setPage: (next) => void setPage(next) }}
        empty={
          q ? (
            <p className="p-4 text-dim">No change matches this search.</p>
          ) : (
            <NothingFound title="No change is under way">
              Every PVC has the VolumeAttributesClass that it requests.
            </NothingFound>
          )
        }
        label="VolumeAttributesClass changes"
        columns={COLUMNS}
        rowKey={({ claim }) => `${claim.source}${claim.uid}`}
        rowTone={({ stage }) => STAGES[stage].tone}
      />
    </Card>
  );
}
