"use client";

import type { ReactNode } from "react";
import { ClusterTag } from "@/components/clusters";
import type { ReadState } from "@/components/data/hooks";
import type { ListState } from "@/components/data/use-list";
import { NothingFound, type NothingFoundProps } from "@/components/sources/nothing-found";
import { Card } from "@/components/ui/card";
import type { Column } from "@/components/ui/data-table";
import { SearchField, Toolbar } from "@/components/ui/filters";
import { PagedTable } from "@/components/ui/paged-table";
import { NoMatch } from "@/components/ui/states";
import type { Page } from "@/server/model/page";
import { qualifiedName, refKey, type Ref } from "@/server/model/ref";

interface ListingProps<Row> {
  label: string;
  query: ReadState<Page<Row>>;
  columns: Column<Row>[];
  list: ListState<"q">;
  actions?: ReactNode;
  empty: NothingFoundProps & { text: string };
}

export function Listing<Row extends { target: Ref }>({
  label,
  query,
  columns,
  list,
  actions,
  empty,
}: ListingProps<Row>): ReactNode {
  const nothing = list.filters.q ? (
    <NoMatch clear={() => list.setFilters({ q: null })} />
  ) : (
    <NothingFound title={empty.title} needs={empty.needs}>
      {empty.text}
    </NothingFound>
  );
  return (
    <>
      <Toolbar>
        <SearchField label="Search by name" value={list.filters.q} onChange={(q) => list.setFilters({ q })} />
        {actions && <div className="ml-auto text-[13px] text-dim">{actions}</div>}
      </Toolbar>
      <Card>
        <PagedTable
          query={query}
          list={list}
          empty={nothing}
          label={label}
          columns={columns}
          rowKey={({ target }) => refKey(target)}
        />
      </Card>
    </>
  );
}

export function nameColumn<Row extends { target: Ref }>(header: string, badges?: (row: Row) => ReactNode): Column<Row> {
  return {
    id: "name",
    header,
    className: "wrap-anywhere",
    cell: (row) => (
      <span className="flex flex-wrap items-center gap-x-2 font-medium">
        {qualifiedName(row.target)}
        <ClusterTag source={row.target.source} />
        {badges?.(row)}
      </span>
    ),
  };
}

export function actionsColumn<Row>(buttons: (row: Row) => ReactNode): Column<Row> {
  return {
    id: "actions",
    header: "",
    align: "right",
    cell: (row) => <span className="flex flex-wrap justify-end gap-1.5 md:flex-nowrap">{buttons(row)}</span>,
  };
}

/** `picked` is in the order of picking. */
export function pickColumn<Row extends { target: Ref }>(
  picked: readonly Ref[],
  setPicked: (picked: Ref[]) => void,
): Column<Row> {
  return {
    id: "select",
    header: "",
    className: "w-8",
    cell({ target }) {
      const others = picked.filter((each) => refKey(each) !== refKey(target));
      return (
        <input
          type="checkbox"
          className="size-4 align-middle accent-accent"
          aria-label={`Select ${qualifiedName(target)}`}
          checked={others.length < picked.length}
          onChange={(event) => setPicked(event.target.checked ? [...others, target] : others)}
        />
      );
    },
  };
}
