"use client";

import type { ReactNode } from "react";
import { useOperation, type ReadState } from "@/components/data/hooks";
import { useList, type ListState } from "@/components/data/use-list";
import { NothingFound } from "@/components/sources/nothing-found";
import { Card } from "@/components/ui/card";
import type { Column } from "@/components/ui/data-table";
import { Segmented, Toolbar } from "@/components/ui/filters";
import { ListTotal } from "@/components/ui/list-total";
import { PageHeader } from "@/components/ui/page-header";
import { PagedTable } from "@/components/ui/paged-table";
import { Bytes, Money } from "@/components/ui/values";
import { sumOfBytes, sumOfKnown } from "@/server/model/lists";
import type { Page } from "@/server/model/page";
import { refKey, type Ref } from "@/server/model/ref";
import type { Sum } from "@/server/views/tally";
import { COPY_COLUMNS, QUARANTINE_COLUMNS } from "./columns";

interface BinListProps<Row> {
  title: string;
  query: ReadState<Page<Row> & { sum: Sum }>;
  columns: Column<Row>[];
  list: Pick<ListState, "page" | "paging" | "setPage">;
  /** Shown when there is nothing on it. */
  children: ReactNode;
}

function BinList<Row extends { target: Ref; expired: boolean }>({
  title,
  query,
  columns,
  list,
  children,
}: BinListProps<Row>): ReactNode {
  const sum = query.data?.sum;
  const amounts = sum && sum.count > 0 && (
    <>
      <Bytes value={sum.bytes} />
      {sum.monthlyCost !== null && <Money value={sum.monthlyCost} />}
    </>
  );
  return (
    <Card title={title} actions={amounts}>
      <PagedTable
        query={query}
        list={list}
        empty={children}
        label={title}
        columns={columns}
        rowKey={({ target }) => refKey(target)}
        rowTone={({ expired }) => (expired ? "orphan" : undefined)}
        stacked
      />
    </Card>
  );
}

function Tab({ label, total }: { label: string; total: number | undefined }): ReactNode {
  return (
    <>
      {label} <span className="text-dim tabular-nums">{total?.toLocaleString("en-US")}</span>
    </>
  );
}

export function BinPage(): ReactNode {
  const list = useList(["show"]);
  const show = list.filters.show === "copies" ? "copies" : "quarantine";
  const volumes = useOperation("bin.list", show === "quarantine" ? list.paging : { limit: 1 });
  const copies = useOperation("bin.copies", show === "copies" ? list.paging : { limit: 1 }, { everyMs: 5000 });
  const sums = volumes.data && copies.data && [volumes.data.sum, copies.data.sum];
  const whole = sums && {
    count: sums.reduce((all, { count }) => all + count, 0),
    bytes: sumOfBytes(sums),
    monthlyCost: sumOfKnown(sums.map(({ monthlyCost }) => monthlyCost)),
  };
  const tabs = [
    { value: "quarantine", label: <Tab label="In quarantine" total={volumes.data?.total} /> },
    { value: "copies", label: <Tab label="Safety copies" total={copies.data?.total} /> },
  ];
  return (
    <>
      <PageHeader
        title="Recycle bin"
        description="What you can still restore. A volume in quarantine keeps its disk. A safety copy has the data of a deleted volume. Both cost money until they are deleted."
      />
      <Toolbar>
        <Segmented label="Show" value={show} options={tabs} onChange={(value) => list.setFilters({ show: value })} />
        <div className="ml-2">
          <ListTotal sum={whole} of="item" note="in all" />
        </div>
      </Toolbar>
      {show === "quarantine" ? (
        <BinList title="In quarantine" query={volumes} columns={QUARANTINE_COLUMNS} list={list}>
          <NothingFound title="Nothing is in quarantine">
            Quarantine an orphan to see whether anyone misses it. Its data stays, and one click brings it back.
          </NothingFound>
        </BinList>
      ) : (
        <BinList title="Safety copies" query={copies} columns={COPY_COLUMNS} list={list}>
          <NothingFound title="There are no safety copies">
            A plan makes one before it destroys data, wherever a copy can outlive its volume.
          </NothingFound>
        </BinList>
      )}
    </>
  );
}
