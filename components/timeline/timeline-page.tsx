"use client";

import { History, Trash2 } from "lucide-react";
import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { useList, type ListState } from "@/components/data/use-list";
import { useSources } from "@/components/data/use-sources";
import { Card } from "@/components/ui/card";
import { DataTable } from "@/components/ui/data-table";
import { DayFilters, SearchField, Segmented, SelectFilter, timesOfDays, Toolbar } from "@/components/ui/filters";
import { TabIntro } from "@/components/ui/page-header";
import { PagedTable } from "@/components/ui/paged-table";
import { Pager } from "@/components/ui/pager";
import { Empty, Loaded, NoMatch } from "@/components/ui/states";
import { SourceFilter } from "@/components/volumes/verdict-filter";
import { count } from "@/server/model/words";
import type { InputOf } from "@/server/operations";
import type { VolumePage } from "@/server/timeline/read/list-volumes";
import { EventList } from "./event-list";
import { EVENT_LOOKS } from "./event-looks";
import { RECORDED_COLUMNS } from "./volume-columns";

const FILTERS = ["q", "source", "namespace", "type", "from", "to"] as const;
const PAGE_SIZE = 50;
const MATCHES_SHOWN = 5;
const LIVE = { topics: ["timeline" as const], keepPrevious: true };

const VIEWS = [
  { value: "", label: "Events" },
  { value: "deleted", label: "Deleted volumes" },
];
const TYPES = Object.entries(EVENT_LOOKS).map(([value, { label }]) => ({ value, label }));

type Filter = Omit<InputOf<"timeline.volumes">, "limit" | "cursor">;

function countOf(page: VolumePage | undefined): string | undefined {
  return page && `${page.totalIsExact ? "" : "At least "}${count(page.total, "volume")}`;
}

function Matches({ filter: { q, source, namespace }, list }: { filter: Filter; list: ListState }): ReactNode {
  const { data } = useOperation("timeline.volumes", { q, source, namespace, ...list.paging }, LIVE);
  if (!data?.total) return null;
  return (
    <Card title="Matching volumes" actions={countOf(data)}>
      <DataTable
        stacked
        label="Matching volumes"
        columns={RECORDED_COLUMNS}
        rows={data.items}
        rowKey={({ id }) => id}
      />
      <Pager list={list} total={data.total} />
    </Card>
  );
}

function Deleted({ filter, list, empty }: { filter: Filter; list: ListState; empty: ReactNode }): ReactNode {
  const query = useOperation("timeline.volumes", { ...filter, deleted: true, ...list.paging }, LIVE);
  return (
    <Card title="Deleted volumes" actions={countOf(query.data)}>
      <PagedTable
        stacked
        query={query}
        list={list}
        empty={empty}
        label="Deleted volumes"
        columns={RECORDED_COLUMNS}
        rowKey={({ id }) => id}
      />
    </Card>
  );
}

function Events({ filter, empty }: { filter: InputOf<"timeline.list">; empty: ReactNode }): ReactNode {
  const [cursor, setCursor] = useQueryState("cursor");
  const query = useOperation("timeline.list", { ...filter, limit: PAGE_SIZE, cursor: cursor ?? undefined }, LIVE);
  const goTo = (next: string | null): void => void setCursor(next, { history: "push", scroll: true });
  return (
    <Card title="Events">
      <Loaded query={query}>{(page) => <EventList page={page} cursor={cursor} goTo={goTo} empty={empty} />}</Loaded>
    </Card>
  );
}

function NothingYet({ deleted }: { deleted: boolean }): ReactNode {
  const { all } = useSources();
  if (all.length > 0 && !all.some(({ live }) => live))
    return (
      <Empty icon={History} title="An export has no timeline">
        It shows one moment. Connect a cluster, and Unberth records what happens to its volumes from then on.
      </Empty>
    );
  return deleted ? (
    <Empty icon={Trash2} title="Unberth has seen no volume deleted" narrows>
      Once one is deleted, by anyone, it is listed here with its disk's id.
    </Empty>
  ) : (
    <Empty icon={History} title="No events yet" narrows>
      Changes to volumes appear here as they happen. Search to find a volume that was there before.
    </Empty>
  );
}

export function TimelinePage(): ReactNode {
  const [view] = useQueryState("view");
  const [, setCursor] = useQueryState("cursor");
  const deleted = view === "deleted";
  const list = useList([...FILTERS, "view"], deleted ? PAGE_SIZE : MATCHES_SHOWN);
  const { q, source, namespace, type, from, to } = list.filters;
  const filter = { q, source, namespace, ...timesOfDays({ from, to }) };
  const set: typeof list.setFilters = (changed) => {
    list.setFilters(changed);
    void setCursor(null);
  };
  const empty = FILTERS.some((name) => list.filters[name]) ? (
    <NoMatch clear={() => set(Object.fromEntries(FILTERS.map((name) => [name, null])))} />
  ) : (
    <NothingYet deleted={deleted} />
  );
  return (
    <>
      <TabIntro
        description="What happened to each volume, whoever did it. A deleted volume is still found by any name that it had."
        actions={
          <Segmented
            label="Show"
            value={deleted ? "deleted" : ""}
            options={VIEWS}
            onChange={(next) => set({ view: next, type: null })}
          />
        }
      />
      <Toolbar>
        <SearchField label="PVC, PV, disk id or UID" value={q} onChange={(text) => set({ q: text })} />
        <div className="flex w-48">
          <SearchField label="Namespace (exact)" value={namespace} onChange={(text) => set({ namespace: text })} />
        </div>
        <SourceFilter value={source} onChange={(id) => set({ source: id })} />
        {!deleted && (
          <SelectFilter
            label="Event"
            all="All events"
            options={TYPES}
            value={type}
            onChange={(next) => set({ type: next })}
          />
        )}
        <DayFilters days={{ from, to }} onChange={set} />
      </Toolbar>
      {deleted && <Deleted filter={filter} list={list} empty={empty} />}
      {!deleted && q && <Matches filter={filter} list={list} />}
      {!deleted && <Events filter={{ ...filter, type }} empty={empty} />}
    </>
  );
}
