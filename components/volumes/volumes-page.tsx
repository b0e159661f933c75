"use client";

import { LayoutGrid, Rows3 } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useOperation, useSession } from "@/components/data/hooks";
import { useList, type ListState } from "@/components/data/use-list";
import { useSources } from "@/components/data/use-sources";
import { Difference } from "@/components/findings/difference";
import { paths } from "@/components/paths";
import { CountedOnce } from "@/components/sources/counted-once";
import { NothingFound } from "@/components/sources/nothing-found";
import { DeletedMatches } from "@/components/timeline/deleted-matches";
import { Card } from "@/components/ui/card";
import { FilterChip, SearchField, Segmented, Toolbar } from "@/components/ui/filters";
import { ListTotal } from "@/components/ui/list-total";
import { TabIntro } from "@/components/ui/page-header";
import { PagedTable } from "@/components/ui/paged-table";
import { Pager } from "@/components/ui/pager";
import { Loaded, NoMatch } from "@/components/ui/states";
import { VERDICT_LOOKS } from "@/components/ui/verdict";
import { VERDICTS } from "@/server/model/finding";
import { NONE, SMALLER_NAMESPACES } from "@/server/model/page";
import { count } from "@/server/model/words";
import type { Grouping } from "@/server/views/grouping";
import type { VolumeRow } from "@/server/views/volume-row";
import { VOLUME_COLUMNS } from "./columns";
import { GroupCard } from "./group-card";
import { MoveSelectionBar, selectColumn } from "./move-selection";
import { VolumeOwnerFilter } from "./owner-filter";
import { needsAttention } from "./tiles";
import { SourceFilter, VerdictFilter } from "./verdict-filter";

const GROUPINGS = {
  node: { label: "Node", column: "node", description: "Where each volume is attached, mounted or kept." },
  actor: { label: "Actor", column: "actor", description: "What uses each volume: a workload, or a Substrate actor." },
  claim: {
    label: "PVC",
    column: "namespace",
    description: "Each namespace's PVCs, and the volumes that its PVCs left behind.",
  },
} as const satisfies Record<Grouping, object>;

const VIEWS = [
  {
    value: "picture",
    label: (
      <>
        <LayoutGrid className="size-3.5" />
        Picture
      </>
    ),
  },
  {
    value: "table",
    label: (
      <>
        <Rows3 className="size-3.5" />
        Table
      </>
    ),
  },
];

const FILTERS = ["q", "verdict", "source", "namespace", "owner", "group", "use", "skip"] as const;
const PAGE_SIZE = 24;

interface ViewProps {
  list: ListState;
  query: { by: Grouping } & Partial<Record<(typeof FILTERS)[number], string>>;
  empty: ReactNode;
}

function Picture({ list, query, empty }: ViewProps): ReactNode {
  const groups = useOperation("volumes.groups", { ...query, ...list.paging }, { keepPrevious: true });
  const showSource = useSources().all.length > 1;
  return (
    <Loaded query={groups}>
      {({ items, total }) => (
        <>
          {total === 0 && <Card>{empty}</Card>}
          <ul className="grid grid-cols-[repeat(auto-fill,minmax(min(100%,19rem),1fr))] gap-3 empty:hidden">
            {items.map((group) => (
              <GroupCard
                key={group.key}
                group={group}
                largest={Math.max(...items.map(({ bytes }) => bytes))}
                showSource={showSource}
                listOf={(verdict, skip) =>
                  paths.volumes({ ...query, view: "table", group: group.key, verdict: verdict ?? query.verdict, skip })
                }
              />
            ))}
          </ul>
          <Pager list={list} total={total} bare />
        </>
      )}
    </Loaded>
  );
}

function Table({ list, query, empty }: ViewProps): ReactNode {
  const lead = GROUPINGS[query.by].column;
  const sort = list.sort ?? (query.group || query.verdict || query.q ? "verdict" : lead);
  const volumes = useOperation("volumes.list", { ...query, ...list.paging, sort }, { keepPrevious: true });
  const [selected, setSelected] = useState<VolumeRow[]>([]);
  const hasOwners = useSession()?.hasOwners;
  const order = new Set([
    lead,
    "name",
    "verdict",
    "namespace",
    ...(hasOwners ? (["owner"] as const) : []),
    "actor",
    "node",
    "idle",
    "size",
    "used",
    "cost",
  ] as const);
  // The owner takes the room of a column that has a grouping of its own, so that size and cost stay in view.
  const spare = hasOwners && (lead === "node" ? "actor" : "node");
  const columns = [...order].map((id) => ({
    ...VOLUME_COLUMNS[id],
    ...(id === spare && { className: "max-2xl:hidden" }),
  }));
  return (
    <>
      <Card>
        <PagedTable
          query={volumes}
          list={list}
          empty={empty}
          label="Volumes"
          columns={[selectColumn({ selected, setSelected }), ...columns]}
          rowKey={({ id }) => id}
          rowTone={({ verdict }) => (needsAttention(verdict) ? VERDICT_LOOKS[verdict].tone : undefined)}
          sorting={{ ...list, sort }}
        />
      </Card>
      <MoveSelectionBar selected={selected} setSelected={setSelected} />
    </>
  );
}

/** The filters that come with a link, and have no control of their own. */
const CHIPS = {
  namespace: (name: string) => (name === NONE ? "No namespace" : `Namespace: ${name}`),
  // A group's key is its type or kind, its source and its name, with "|" between.
  group: (key: string) => key.split("|").at(-1) ?? key,
  use: () => "Use unknown",
  skip: (largest: string) => `Without the ${largest} largest`,
};

export function VolumesPage(): ReactNode {
  const list = useList([...FILTERS, "by", "view"], PAGE_SIZE);
  const { by: givenBy, view: givenView, ...given } = list.filters;
  const by = givenBy === "actor" || givenBy === "claim" ? givenBy : "node";
  const view = givenView === "table" ? "table" : "picture";
  // Each card would open its own largest volumes along with the rest.
  const filters = view === "table" ? given : { ...given, skip: undefined };
  const query = { ...filters, by } as const;
  const tally = useOperation("volumes.tally", { ...query, verdict: undefined }, { keepPrevious: true }).data;
  const total = useOperation("volumes.total", query, { keepPrevious: true }).data;
  const empty = FILTERS.some((name) => filters[name]) ? (
    <NoMatch clear={() => list.setFilters(Object.fromEntries(FILTERS.map((name) => [name, null])))} />
  ) : (
    <NothingFound title="No volumes">Every source was read in full, and none has a volume.</NothingFound>
  );
  const View = view === "table" ? Table : Picture;
  return (
    <>
      <TabIntro
        description={GROUPINGS[by].description}
        actions={
          <>
            <span className="caps text-dim">By</span>
            <Segmented
              label="Group by"
              value={by}
              onChange={(next) => list.setFilters({ by: next, group: null, skip: null })}
              options={Object.entries(GROUPINGS).map(([value, { label }]) => ({ value, label }))}
            />
            <Segmented label="View" value={view} onChange={(next) => list.setFilters({ view: next })} options={VIEWS} />
          </>
        }
      />
      <Toolbar>
        <SearchField label="Search volumes" value={filters.q} onChange={(q) => list.setFilters({ q })} />
        <VerdictFilter
          verdicts={VERDICTS}
          tally={tally}
          value={filters.verdict}
          onChange={(verdict) => list.setFilters({ verdict })}
        />
        <SourceFilter value={filters.source} onChange={(source) => list.setFilters({ source })} />
        <VolumeOwnerFilter query={query} onChange={(owner) => list.setFilters({ owner, skip: null })} />
        {Object.entries(CHIPS).map(([name, labelOf]) => {
          const value = filters[name as keyof typeof CHIPS];
          const clear = (): void => list.setFilters({ [name]: null, skip: null });
          return value && <FilterChip key={name} label={labelOf(value)} clear={clear} />;
        })}
      </Toolbar>
      {!filters.source && <CountedOnce hrefOf={paths.volumes} />}
      <ListTotal
        sum={total}
        of="volume"
        note={total && filters.group === SMALLER_NAMESPACES && `in ${count(total.namespaces, "namespace")}`}
      >
        <Difference beside="volumes" filters={filters} />
      </ListTotal>
      <View list={list} query={query} empty={empty} />
      {filters.q && <DeletedMatches q={filters.q} source={filters.source} namespace={filters.namespace} />}
    </>
  );
}
