"use client";

import type { ReactNode } from "react";
import { useOperation, useSession } from "@/components/data/hooks";
import { RemedyButton } from "@/components/plans/remedy-button";
import { Card } from "@/components/ui/card";
import type { Column } from "@/components/ui/data-table";
import { PagedTable } from "@/components/ui/paged-table";
import type { VolumeRow } from "@/server/views/volume-row";
import { VOLUME_COLUMNS } from "./columns";
import type { ViewProps } from "./volume-views";

const { name, namespace, owner, idle, size, cost } = VOLUME_COLUMNS;

const COLUMNS: Column<VolumeRow>[] = [
  name,
  namespace,
  owner,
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

export function IdleTable({ list, query, empty }: ViewProps): ReactNode {
  const hasOwners = useSession()?.hasOwners;
  const sort = list.sort ?? "-size";
  const volumes = useOperation("volumes.list", { ...query, ...list.paging, sort }, { keepPrevious: true });
  return (
    <Card>
      <PagedTable
        query={volumes}
        list={list}
        empty={empty}
        label="Held and idle volumes"
        columns={COLUMNS.filter((column) => hasOwners || column !== owner)}
        rowKey={({ id }) => id}
        sorting={{ ...list, sort }}
        stacked
      />
    </Card>
  );
}
