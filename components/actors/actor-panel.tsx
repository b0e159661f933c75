"use client";

import type { ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { DataTable, type Column } from "@/components/ui/data-table";
import type { OutputOf } from "@/server/operations";
import type { VolumeRow } from "@/server/views/volume-row";
import { ActorState } from "./actor-state";

type Row = OutputOf<"actors.ofVolume">[number];

const lacking = (words: string): ReactNode => <span className="text-dim">{words}</span>;

function CloudSays({ where: { cloud, disagree } }: Row): ReactNode {
  if (!cloud) return lacking("Not connected");
  return (
    <span className="inline-flex flex-wrap items-center gap-2 font-medium">
      {cloud.join(", ") || "Detached"}
      {disagree && <Badge tone="warning">Trusted</Badge>}
    </span>
  );
}

const COLUMNS: Column<Row>[] = [
  { id: "actor", header: "Actor", cell: ({ ref }) => `${ref.namespace}/${ref.name}` },
  { id: "state", header: "State", cell: ({ state }) => <ActorState state={state} /> },
  { id: "record", header: "Substrate says", cell: ({ where }) => where.record ?? lacking("No node") },
  { id: "history", header: "Unberth last saw", cell: ({ where }) => where.history ?? lacking("Never seen") },
  { id: "cloud", header: "The cloud says", cell: (row) => <CloudSays {...row} /> },
];

export function ActorPanel({ volume: { id, actorNote } }: { volume: VolumeRow }): ReactNode {
  const { data } = useOperation("actors.ofVolume", { id }, { enabled: actorNote !== null });
  if (!data?.length || actorNote === null) return null;
  return (
    <Card
      title="Where it is attached"
      actions={data.some(({ where }) => where.disagree) && "These disagree. Unberth goes by what the cloud says."}
    >
      <DataTable
        label="Where it is attached"
        columns={COLUMNS}
        rows={data}
        rowKey={({ ref }) => ref.uid ?? ref.name}
        stacked
      />
    </Card>
  );
}
