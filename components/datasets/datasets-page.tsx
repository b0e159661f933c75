"use client";

import { useState, type ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { useList } from "@/components/data/use-list";
import { SelectionBar } from "@/components/findings/selection-bar";
import { RemedyButton } from "@/components/plans/remedy-button";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import type { Column } from "@/components/ui/data-table";
import { TabIntro } from "@/components/ui/page-header";
import { Absent, TimeAgo } from "@/components/ui/values";
import type { Remedy } from "@/server/model/finding";
import { refKey, uniqueRefs, type Ref } from "@/server/model/ref";
import { count, listOf } from "@/server/model/words";
import type { DatasetRow } from "@/server/extensions/fluid/dataset-rows";
import { actionsColumn, Listing, nameColumn, pickColumn } from "@/components/maintenance/listing";

function deletion(target: Ref): Remedy {
  return { playbook: "delete-dataset", target, title: "Delete…" };
}

function mountedBy({ pods, references }: DatasetRow): ReactNode {
  if (pods === null) return <span className="text-dim">Unknown: pods were not read</span>;
  return (
    listOf([...(pods > 0 ? [count(pods, "pod")] : []), ...(references > 0 ? [count(references, "Dataset")] : [])]) || (
      <Absent />
    )
  );
}

const COLUMNS: Column<DatasetRow>[] = [
  nameColumn(
    "Dataset",
    ({ state }) => state !== "Bound" && <Badge tone={state === "Terminating" ? "danger" : "quiet"}>{state}</Badge>,
  ),
  {
    id: "runtime",
    header: "Runtime",
    from: "md",
    className: "text-soft",
    cell: ({ runtime }) => runtime ?? <Absent />,
  },
  { id: "mounted", header: "Mounted by", cell: mountedBy },
  { id: "made", header: "Created", from: "lg", cell: ({ createdAt }) => <TimeAgo at={createdAt} /> },
  actionsColumn(({ target }) => <RemedyButton size="sm" remedy={deletion(target)} />),
];

const EMPTY = {
  title: "There are no Datasets",
  text: "No cluster that you can see has a Fluid Dataset.",
  needs: { kind: { id: "Dataset.data.fluid.io" }, name: "Datasets" },
};

export function DatasetsPage(): ReactNode {
  const list = useList(["q"]);
  const query = useOperation(
    "maintenance.datasets",
    { ...list.paging, q: list.filters.q },
    { keepPrevious: true, everyMs: 5000 },
  );
  const [picked, setPicked] = useState<Ref[]>([]);
  const unmounted = (query.data?.items ?? [])
    .filter(({ pods, references }) => pods === 0 && references === 0)
    .map(({ target }) => target);
  const actions = unmounted.length > 1 && (
    <Button size="sm" variant="ghost" onClick={() => setPicked(uniqueRefs([...picked, ...unmounted]))}>
      Select the {unmounted.length} here that nothing mounts
    </Button>
  );
  return (
    <>
      <TabIntro description="Fluid's Datasets, and what mounts each one. Deleting a Dataset evicts the pods that mount it." />
      <Listing
        label="Datasets"
        query={query}
        columns={[pickColumn(picked, setPicked), ...COLUMNS]}
        list={list}
        actions={actions}
        empty={EMPTY}
      />
      <SelectionBar
        selected={picked.map((target) => ({ id: refKey(target), bytes: null, remedies: [deletion(target)] }))}
        clear={() => setPicked([])}
      />
    </>
  );
}
