"use client";

import { useState, type ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { useList } from "@/components/data/use-list";
import { RemedyButton } from "@/components/plans/remedy-button";
import { Badge } from "@/components/ui/badge";
import type { Column } from "@/components/ui/data-table";
import { PageHeader } from "@/components/ui/page-header";
import { Absent, Bytes } from "@/components/ui/values";
import { Nodes } from "@/server/model/kubernetes/cluster";
import type { Ref } from "@/server/model/ref";
import { count, listOf } from "@/server/model/words";
import type { NodeRow } from "@/server/views/maintenance";
import { actionsColumn, Listing, nameColumn, pickColumn } from "./listing";

const COLUMNS: Column<NodeRow>[] = [
  nameColumn("Node", ({ down, cordoned, outOfService }) => (
    <>
      {down && <Badge tone="danger">Down</Badge>}
      {outOfService && <Badge tone="warning">Out of service</Badge>}
      {cordoned && <Badge tone="quiet">Cordoned</Badge>}
    </>
  )),
  {
    id: "workloads",
    header: "Holds data for",
    from: "md",
    className: "text-soft",
    cell: ({ workloads }) => listOf(workloads) || <Absent />,
  },
  {
    id: "volumes",
    header: "Local volumes",
    align: "right",
    from: "sm",
    className: "tabular-nums",
    cell: ({ volumes }) => volumes,
  },
  { id: "size", header: "Size", align: "right", from: "sm", cell: ({ bytes }) => <Bytes value={bytes || null} /> },
  actionsColumn(({ target, down, cordoned, outOfService, volumes }) => (
    <>
      {down && !outOfService && (
        <RemedyButton size="sm" remedy={{ playbook: "fence-node", target, title: "Mark out of service…" }} />
      )}
      {!down && (cordoned || outOfService) && (
        <RemedyButton size="sm" remedy={{ playbook: "return-node", target, title: "Return to service…" }} />
      )}
      <RemedyButton
        size="sm"
        disabledReason={volumes === 0 && "It has no local volumes."}
        remedy={{ playbook: "reclaim-node", target, title: "Reclaim…" }}
      />
    </>
  )),
];

const EMPTY = {
  title: "No node has local volumes",
  text: "Nodes appear here when a PVC is stored on their own drives, or when they are down or cordoned.",
  needs: { kind: Nodes, name: "Nodes" },
};

export function MaintenancePage(): ReactNode {
  const list = useList(["q"]);
  const query = useOperation(
    "maintenance.nodes",
    { ...list.paging, q: list.filters.q },
    { keepPrevious: true, everyMs: 5000 },
  );
  const [picked, setPicked] = useState<Ref[]>([]);
  const [target, ...rest] = picked;
  const actions = target ? (
    <RemedyButton
      size="sm"
      variant="primary"
      disabledReason={rest.some(({ source }) => source !== target.source) && "Choose nodes of one cluster."}
      remedy={{
        playbook: "reclaim-node",
        target,
        title: `Reclaim ${count(picked.length, "node")} in turn…`,
        options: { queue: rest.map(({ name }) => name) },
      }}
    />
  ) : (
    "Select several nodes to reclaim them in turn"
  );
  return (
    <>
      <PageHeader
        title="Maintenance"
        description="Nodes that have local volumes, or are down or cordoned. Reclaiming a node destroys its local volumes, and has each replica rebuilt elsewhere. Each button shows a plan first."
      />
      <Listing
        label="Nodes"
        query={query}
        columns={[pickColumn(picked, setPicked), ...COLUMNS]}
        list={list}
        actions={actions}
        empty={EMPTY}
      />
    </>
  );
}
