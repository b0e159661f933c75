"use client";

import { useState, type ReactNode } from "react";
import { useOperation, useSession } from "@/components/data/hooks";
import type { ListState } from "@/components/data/use-list";
import { paths } from "@/components/paths";
import { Card } from "@/components/ui/card";
import { PagedTable } from "@/components/ui/paged-table";
import { Pager } from "@/components/ui/pager";
import { Loaded } from "@/components/ui/states";
import { VERDICT_LOOKS } from "@/components/ui/verdict";
import type { Grouping } from "@/server/views/grouping";
import { needsAttention } from "@/server/model/finding";
import type { VolumeRow } from "@/server/views/volume-row";
import { VOLUME_COLUMNS } from "./columns";
import { GroupCard } from "./group-card";
import { MoveSelectionBar, selectColumn } from "./move-selection";

export const FILTERS = ["q", "verdict", "source", "namespace", "owner", "group", "use", "idle"] as const;

const LEAD_COLUMNS = { node: "node", actor: "actor", claim: "namespace" } as const;

export interface ViewProps {
  list: ListState;
  query: { by: Grouping } & Partial<Record<(typeof FILTERS)[number], string>>;
  empty: ReactNode;
}

export function Cards({ list, query, empty }: ViewProps): ReactNode {
  const groups = useOperation("volumes.groups", { ...query, ...list.paging }, { keepPrevious: true });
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
                listOf={(verdict) =>
                  paths.volumes({ ...query, view: "table", group: group.key, verdict: verdict ?? query.verdict })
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

export function Table({ list, query, empty }: ViewProps): ReactNode {
  const lead = LEAD_COLUMNS[query.by];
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
