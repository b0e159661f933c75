"use client";

import type { ReactNode } from "react";
import { useOperation, useSession } from "@/components/data/hooks";
import { useList } from "@/components/data/use-list";
import { RemedyButton } from "@/components/plans/remedy-button";
import { NothingFound } from "@/components/sources/nothing-found";
import { Card } from "@/components/ui/card";
import type { Column } from "@/components/ui/data-table";
import { SearchField, Toolbar } from "@/components/ui/filters";
import { ListTotal } from "@/components/ui/list-total";
import { PageHeader } from "@/components/ui/page-header";
import { PagedTable } from "@/components/ui/paged-table";
import { NoMatch } from "@/components/ui/states";
import type { VolumeRow } from "@/server/views/volume-row";
import { VOLUME_COLUMNS } from "./columns";
import { VolumeOwnerFilter } from "./owner-filter";
import { UnknownUse } from "./unknown-use";
import { SourceFilter } from "./verdict-filter";

const { name, namespace, owner: ownerColumn, idle, size, cost } = VOLUME_COLUMNS;

const COLUMNS: Column<VolumeRow>[] = [
  name,
  namespace,
  ownerColumn,
  {
    id: "holder",
    header: "Held by",
    className: "wrap-anywhere",
    cell: ({ reason, ownerKeep }) => (
      <>
        {reason}
        {ownerKeep && <p className="mt-0.5 max-w-md text-xs text-dim">{ownerKeep}</p>}
      </>
    ),
  },
  { ...idle, from: "md" },
  size,
  cost,
  {
    id: "actions",
    header: "",
    align: "right",
    cell: ({ head, firmHold }) => (
      <RemedyButton
        size="sm"
        className="whitespace-nowrap"
        disabledReason={firmHold}
        remedy={{ playbook: "delete-orphan", target: head, title: "Overrule…" }}
      />
    ),
  },
];

const ABOUT =
  "Nothing uses these now, and no use is known within the grace period. Something still wants them, so they are not orphans. If you know better, overrule the holder with a reason and delete.";

export function IdlePage(): ReactNode {
  const list = useList(["q", "source", "owner"]);
  const { q, source, owner } = list.filters;
  const query = { idle: true, q, source, owner };
  const hasOwners = useSession()?.hasOwners;
  const sort = list.sort ?? "-size";
  const volumes = useOperation("volumes.list", { ...query, sort, ...list.paging }, { keepPrevious: true });
  const total = useOperation("volumes.total", query, { keepPrevious: true }).data;
  const empty =
    q || source || owner ? (
      <NoMatch clear={() => list.setFilters({ q: null, source: null, owner: null })} />
    ) : (
      <NothingFound title="Nothing is held and idle">
        No holder has kept a volume unused for longer than the grace period.
      </NothingFound>
    );
  return (
    <>
      <PageHeader
        title="Held and idle"
        description={total?.count ? ABOUT : "Volumes that are seen to have no user, though something still wants them."}
      />
      <Toolbar>
        <SearchField label="Search held volumes" value={q} onChange={(text) => list.setFilters({ q: text })} />
        <SourceFilter value={source} onChange={(id) => list.setFilters({ source: id })} />
        <VolumeOwnerFilter query={query} onChange={(next) => list.setFilters({ owner: next })} />
      </Toolbar>
      <UnknownUse source={source} />
      <ListTotal sum={total} of="volume" />
      <Card>
        <PagedTable
          query={volumes}
          list={list}
          empty={empty}
          label="Held and idle volumes"
          columns={COLUMNS.filter((column) => hasOwners || column !== ownerColumn)}
          rowKey={({ id }) => id}
          sorting={{ ...list, sort }}
          stacked
        />
      </Card>
    </>
  );
}
