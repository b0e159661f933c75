"use client";

import { Hourglass, LayoutGrid, Rows3 } from "lucide-react";
import type { ReactNode } from "react";
import { useCluster } from "@/components/clusters";
import { useOperation } from "@/components/data/hooks";
import { useList } from "@/components/data/use-list";
import { Difference } from "@/components/findings/difference";
import { paths } from "@/components/paths";
import { CountedOnce } from "@/components/sources/counted-once";
import { NothingFound } from "@/components/sources/nothing-found";
import { DeletedMatches } from "@/components/timeline/deleted-matches";
import { FilterChip, SearchField, Segmented, Toolbar } from "@/components/ui/filters";
import { ListTotal } from "@/components/ui/list-total";
import { TabIntro } from "@/components/ui/page-header";
import { NoMatch } from "@/components/ui/states";
import { VERDICTS } from "@/server/model/finding";
import { NONE } from "@/server/model/page";
import type { Grouping } from "@/server/views/grouping";
import { IdleTable } from "./idle-table";
import { VolumeOwnerFilter } from "./owner-filter";
import { UnknownUse } from "./unknown-use";
import { SourceFilter, VerdictFilter } from "./verdict-filter";
import { Cards, FILTERS, Table } from "./volume-views";

const GROUPINGS = {
  node: { label: "Node", description: "Where each volume is attached, mounted or kept." },
  actor: { label: "Workload", description: "The workload that uses each volume." },
  claim: { label: "PVC", description: "Each namespace's PVCs, and the volumes that its PVCs left behind." },
} as const satisfies Record<Grouping, object>;

const WITH_ACTORS = "The workload or the actor that uses each volume.";
const ABOUT_IDLE = "These have no user, but something still wants them, so they are not orphans.";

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

const IDLE = {
  value: "idle",
  label: (
    <>
      <Hourglass data-tone="info" className="size-3.5 text-tone" />
      Held and idle
    </>
  ),
};

const PAGE_SIZE = 24;

/** The filters that come with a link, and have no control of their own. */
const CHIPS = {
  namespace: (name: string) => (name === NONE ? "No namespace" : `Namespace: ${name}`),
  // A group's key is its type or kind, its source and its name, with "|" between.
  group: (key: string) => key.split("|").at(-1) ?? key,
  use: () => "Use unknown",
};

function Nothing({ idle }: { idle: boolean }): ReactNode {
  return idle ? (
    <NothingFound title="Nothing is held and idle">
      No holder has kept a volume unused for longer than the grace period.
    </NothingFound>
  ) : (
    <NothingFound title="No volumes">Every source was read in full, and none has a volume.</NothingFound>
  );
}

export function VolumesPage(): ReactNode {
  const list = useList([...FILTERS, "by", "view"], PAGE_SIZE);
  const { by: givenBy, view: givenView, ...given } = list.filters;
  const by = givenBy === "actor" || givenBy === "claim" ? givenBy : "node";
  const view = givenView === "table" ? "table" : "picture";
  const idle = given.idle === "true";
  const filters = { ...given, idle: idle ? given.idle : undefined };
  const query = { ...filters, by } as const;
  const tally = useOperation(
    "volumes.tally",
    { ...query, verdict: undefined, idle: undefined },
    { keepPrevious: true },
  );
  const total = useOperation("volumes.total", query, { keepPrevious: true }).data;
  const hasActors = [...useCluster().sources.values()].some(({ system }) => !["kubernetes", "cloud"].includes(system));
  const narrowing = FILTERS.filter((name) => name !== "idle" && filters[name]);
  const empty =
    narrowing.length > 0 ? (
      <NoMatch clear={() => list.setFilters(Object.fromEntries(narrowing.map((name) => [name, null])))} />
    ) : (
      <Nothing idle={idle} />
    );
  const View = idle ? IdleTable : view === "table" ? Table : Cards;
  return (
    <>
      <TabIntro
        description={idle ? ABOUT_IDLE : by === "actor" && hasActors ? WITH_ACTORS : GROUPINGS[by].description}
        actions={
          !idle && (
            <>
              <span className="caps text-dim">By</span>
              <Segmented
                label="Group by"
                value={by}
                onChange={(next) => list.setFilters({ by: next, group: null })}
                options={Object.entries(GROUPINGS).map(([value, { label }]) => ({ value, label }))}
              />
              <Segmented
                label="View"
                value={view}
                onChange={(next) => list.setFilters({ view: next })}
                options={VIEWS}
              />
            </>
          )
        }
      />
      <Toolbar>
        <SearchField label="Search volumes" value={filters.q} onChange={(q) => list.setFilters({ q })} />
        <VerdictFilter
          verdicts={VERDICTS}
          tally={tally.data}
          extra={IDLE}
          value={idle ? IDLE.value : filters.verdict}
          onChange={(next) =>
            list.setFilters(next === IDLE.value ? { verdict: null, idle: "true" } : { verdict: next, idle: null })
          }
        />
      </Toolbar>
      {!filters.source && <CountedOnce hrefOf={paths.volumes} />}
      {idle && <UnknownUse source={filters.source} />}
      <div className="flex flex-wrap items-center justify-between gap-2">
        <ListTotal sum={total} of="volume">
          <Difference beside="volumes" filters={filters} />
        </ListTotal>
        <Toolbar>
          {Object.entries(CHIPS).map(([name, labelOf]) => {
            const value = filters[name as keyof typeof CHIPS];
            const clear = (): void => list.setFilters({ [name]: null });
            return value && <FilterChip key={name} label={labelOf(value)} clear={clear} />;
          })}
          <SourceFilter value={filters.source} onChange={(source) => list.setFilters({ source })} />
          <VolumeOwnerFilter query={query} onChange={(owner) => list.setFilters({ owner })} />
        </Toolbar>
      </div>
      <View list={list} query={query} empty={empty} />
      {filters.q && <DeletedMatches q={filters.q} source={filters.source} namespace={filters.namespace} />}
    </>
  );
}
