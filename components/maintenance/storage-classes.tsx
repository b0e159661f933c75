"use client";

import type { ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { RemedyButton } from "@/components/plans/remedy-button";
import { Badge } from "@/components/ui/badge";
import type { Column } from "@/components/ui/data-table";
import { StorageClasses } from "@/server/model/kubernetes/storage";
import type { StorageClassRow } from "@/server/views/maintenance";
import { actionsColumn, Listing, nameColumn, type MaintenanceList } from "./listing";

const COLUMNS: Column<StorageClassRow>[] = [
  nameColumn("Storage class", ({ isDefault }) => isDefault && <Badge tone="info">Default</Badge>),
  {
    id: "provisioner",
    header: "Provisioner",
    from: "lg",
    className: "wrap-anywhere text-soft",
    cell: ({ provisioner }) => provisioner,
  },
  { id: "policy", header: "New PVs get", cell: ({ policy }) => policy },
  {
    id: "delete",
    header: "PVs on Delete",
    align: "right",
    from: "sm",
    className: "tabular-nums",
    cell: ({ unretained }) => unretained,
  },
  {
    id: "retain",
    header: "PVs on Retain",
    align: "right",
    from: "sm",
    className: "tabular-nums",
    cell: ({ retained }) => retained,
  },
  actionsColumn(({ target, isDefault, retained, unretained }) => (
    <>
      {isDefault && (
        <RemedyButton size="sm" remedy={{ playbook: "swap-default-class", target, title: "Swap the default…" }} />
      )}
      <RemedyButton
        size="sm"
        disabledReason={retained + unretained === 0 && "It has no PVs."}
        remedy={{
          playbook: "set-reclaim-policy",
          target,
          title: "Change its PVs…",
          options: { policy: unretained > 0 ? "Retain" : "Delete" },
        }}
      />
    </>
  )),
];

const EMPTY = {
  title: "There are no storage classes",
  text: "A class decides whether a new volume's disk outlives its PVC.",
  needs: { kind: StorageClasses, name: "StorageClasses" },
};

export function StorageClassListing({ list }: { list: MaintenanceList }): ReactNode {
  const query = useOperation(
    "maintenance.storageClasses",
    { ...list.paging, q: list.filters.q },
    { keepPrevious: true, everyMs: 5000 },
  );
  return <Listing title="Reclaim policies" query={query} columns={COLUMNS} list={list} empty={EMPTY} />;
}
