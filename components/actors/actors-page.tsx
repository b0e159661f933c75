"use client";

import { Bot } from "lucide-react";
import type { ReactNode } from "react";
import { ClusterTag, useCluster } from "@/components/clusters";
import { useOperation } from "@/components/data/hooks";
import { useList } from "@/components/data/use-list";
import { paths } from "@/components/paths";
import { RemedyButton } from "@/components/plans/remedy-button";
import { ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import type { Column } from "@/components/ui/data-table";
import { SearchField, SelectFilter, Toolbar } from "@/components/ui/filters";
import { Link } from "@/components/ui/link";
import { TabIntro } from "@/components/ui/page-header";
import { PagedTable } from "@/components/ui/paged-table";
import { Empty, NoMatch } from "@/components/ui/states";
import { Absent, Bytes, TimeAgo } from "@/components/ui/values";
import { VerdictBadge } from "@/components/ui/verdict";
import type { OutputOf } from "@/server/operations";
import type { ActorRow } from "@/server/extensions/substrate/views/actor-row";
import { ActorState } from "./actor-state";

function Disks({ disks }: Pick<ActorRow, "disks">): ReactNode {
  if (disks.length === 0) return <Absent />;
  return disks.map(({ volumeId, name, shared, bytes, verdict }) => (
    <div key={volumeId} className="flex flex-wrap items-center gap-x-2">
      <Link href={paths.volume(volumeId)} className="link">
        {name}
      </Link>
      {shared && <span className="text-xs text-dim">shared: {shared}</span>}
      {bytes !== null && <Bytes value={bytes} />}
      {verdict && verdict !== "in-use" && verdict !== "held" && <VerdictBadge verdict={verdict} />}
    </div>
  ));
}

const COLUMNS: Column<ActorRow>[] = [
  {
    id: "actor",
    header: "Actor",
    cell: ({ ref, template, cluster }) => (
      <>
        <div className="font-medium wrap-anywhere">{ref.name}</div>
        <div className="text-xs text-dim">
          {[ref.namespace, template].filter(Boolean).join(" · ")} <ClusterTag source={ref.source} cluster={cluster} />
        </div>
      </>
    ),
  },
  { id: "state", header: "State", cell: ({ state }) => <ActorState state={state} /> },
  { id: "since", header: "Since", from: "xl", cell: ({ changedAt }) => <TimeAgo at={changedAt} /> },
  { id: "worker", header: "Worker", from: "lg", cell: ({ worker }) => worker ?? <Absent /> },
  {
    id: "node",
    header: "Node",
    from: "md",
    cell: ({ node, lastNode }) =>
      node ?? (lastNode ? <span className="text-dim">Last on {lastNode}</span> : <Absent />),
  },
  { id: "disks", header: "Disks", from: "sm", cell: ({ disks }) => <Disks disks={disks} /> },
  {
    id: "actions",
    header: "",
    align: "right",
    cell: ({ remedies: [first] }) => first && <RemedyButton size="sm" remedy={{ ...first, title: "Recover" }} />,
  },
];

function NoActors({ sources }: Pick<OutputOf<"actors.list">, "sources">): ReactNode {
  const toSources = <ButtonLink href={paths.sources}>See the sources</ButtonLink>;
  if (useCluster().cluster && sources.length === 0) return <Empty icon={Bot} title="There are no actors" narrows />;
  if (sources.length === 0) {
    return (
      <Empty icon={Bot} title="Agent Substrate is not connected" action={toSources}>
        Its actors attach disks with no PV or PVC. Until it is connected, such disks count as unknown.
      </Empty>
    );
  }
  const unread = sources.find(({ state }) => state !== "ready");
  return unread ? (
    <Empty icon={Bot} tone="warning" title={`${unread.id} has not been read in full`} action={toSources}>
      It may have actors. They are listed here once it can be read.
    </Empty>
  ) : (
    <Empty icon={Bot} title="There are no actors" narrows>
      Agent Substrate is connected, and has no actor that you can see.
    </Empty>
  );
}

export function ActorsPage(): ReactNode {
  const list = useList(["q", "atespace", "state"], 50);
  const { q, atespace, state } = list.filters;
  const query = useOperation(
    "actors.list",
    { q, atespace, state, ...list.paging },
    { keepPrevious: true, everyMs: 15_000 },
  );
  const options = (values: string[] = []): { value: string; label: string }[] =>
    values.map((value) => ({ value, label: value }));
  return (
    <>
      <TabIntro
        description="Agent Substrate's actors and their disks. Those in trouble come first."
        actions={<ButtonLink href={paths.volumes({ by: "actor" })}>Volumes by actor</ButtonLink>}
      />
      <Toolbar>
        <SearchField label="Actor, worker or disk" value={q} onChange={(next) => list.setFilters({ q: next })} />
        <SelectFilter
          label="Atespace"
          all="All atespaces"
          value={atespace}
          options={options(query.data?.atespaces)}
          onChange={(next) => list.setFilters({ atespace: next })}
        />
        <SelectFilter
          label="State"
          all="All states"
          value={state}
          options={options(query.data?.states)}
          onChange={(next) => list.setFilters({ state: next })}
        />
      </Toolbar>
      <Card>
        <PagedTable
          query={query}
          list={list}
          empty={
            query.data?.atespaces.length === 0 ? (
              <NoActors sources={query.data.sources} />
            ) : (
              <NoMatch clear={() => list.setFilters({ q: null, atespace: null, state: null })} />
            )
          }
          label="Actors"
          columns={COLUMNS}
          rowKey={({ ref }) => `${ref.source}/${ref.uid}`}
        />
      </Card>
    </>
  );
}
