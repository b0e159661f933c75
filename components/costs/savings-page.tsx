"use client";

import type { ReactNode } from "react";
import { ClusterTags } from "@/components/clusters";
import { useOperation } from "@/components/data/hooks";
import { useList } from "@/components/data/use-list";
import { paths } from "@/components/paths";
import { Card } from "@/components/ui/card";
import type { Column } from "@/components/ui/data-table";
import { FilterChip, Toolbar } from "@/components/ui/filters";
import { Link } from "@/components/ui/link";
import { ListTotal } from "@/components/ui/list-total";
import { TabIntro } from "@/components/ui/page-header";
import { PagedTable } from "@/components/ui/paged-table";
import { NoMatch } from "@/components/ui/states";
import { Bytes, Money, TimeAgo } from "@/components/ui/values";
import { formatMonth, MONTH_PATTERN } from "@/server/model/month";
import { NONE } from "@/server/model/page";
import type { OutputOf } from "@/server/operations";
import { NothingFreed } from "./side-cards";

const COLUMNS: Column<OutputOf<"costs.savingRuns">["items"][number]>[] = [
  {
    id: "run",
    header: "Run",
    className: "wrap-anywhere",
    cell: ({ id, title, sources }) => (
      <>
        <Link href={paths.run(id)} className="link font-medium">
          {title}
        </Link>{" "}
        <ClusterTags sources={sources} />
      </>
    ),
  },
  { id: "ended", header: "Ended", from: "sm", cell: ({ endedAt }) => <TimeAgo at={endedAt} /> },
  { id: "freed", header: "Freed", align: "right", cell: ({ bytes }) => <Bytes value={bytes} /> },
  { id: "saved", header: "Saved", align: "right", cell: ({ monthlyCost }) => <Money value={monthlyCost} /> },
];

export function SavingsPage(): ReactNode {
  const list = useList(["month", "owner"], 25);
  const { month, owner } = list.filters;
  const query = useOperation(
    "costs.savingRuns",
    { month, owner, ...list.paging },
    { topics: ["runs"], keepPrevious: true },
  );
  return (
    <>
      <TabIntro description="The runs that freed storage, newest first, at the prices of their plans." />
      {(month ?? owner) && (
        <Toolbar>
          {month && (
            <FilterChip
              label={MONTH_PATTERN.test(month) ? formatMonth(month) : month}
              clear={() => list.setFilters({ month: null })}
            />
          )}
          {owner && (
            <FilterChip
              label={owner === NONE ? "No owner" : `Owner: ${owner}`}
              clear={() => list.setFilters({ owner: null })}
            />
          )}
        </Toolbar>
      )}
      <ListTotal sum={query.data?.sum} of="run" />
      <Card>
        <PagedTable
          query={query}
          list={list}
          empty={
            (month ?? owner) ? (
              <NoMatch clear={() => list.setFilters({ month: null, owner: null })} />
            ) : (
              <NothingFreed />
            )
          }
          label="Savings"
          columns={COLUMNS}
          rowKey={({ id }) => id}
        />
      </Card>
    </>
  );
}
