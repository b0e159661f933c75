"use client";

import type { ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { useList } from "@/components/data/use-list";
import { RemedyButton } from "@/components/plans/remedy-button";
import { Badge } from "@/components/ui/badge";
import type { Column } from "@/components/ui/data-table";
import { TabIntro } from "@/components/ui/page-header";
import { StorageClasses } from "@/server/model/kubernetes/storage";
import type { StorageClassRow } from "@/server/views/maintenance";
import { actionsColumn, Listing, nameColumn } from "./listing";

const COLUMNS: Column<StorageClassRow>[] = [
  nameColumn("StorageClass", ({ isDefault }) => isDefault && <Badge tone="info">Default</Badge>),
  {
    id: "provisioner",
    header: "Provisioner",
    from: "lg",
    className: "wrap-anywhere text-soft",
    cell: ({ provisioner }) => provisioner,
  },
  { id: "policy", header: "Policy for new PVs", cell: ({ policy }) => policy },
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
  title: "There are no StorageClasses",
  text: "A StorageClass decides whether a new volume's disk outlives its PVC.",
  needs: { kind: StorageClasses, name: "StorageClasses" },
};

export function StorageClassesPage(): ReactNode {
  const list = useList(["q"]);
  const query = useOperation(
    "maintenance.storageClasses",
    { ...list.paging, q: list.filters.q },
    { keepPrevious: true, everyMs: 5000 },
  );
  return (
    <>
      <TabIntro description="The reclaim policy decides what happens when a PVC is deleted. Delete destroys its disk, and Retain keeps it." />
      <Listing label="StorageClasses" query={query} columns={COLUMNS} list={list} empty={EMPTY} />
    </>
  );
}
