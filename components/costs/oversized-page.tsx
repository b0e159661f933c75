"use client";

import type { ReactNode } from "react";
import { ClusterTag } from "@/components/clusters";
import { useOperation } from "@/components/data/hooks";
import { useList } from "@/components/data/use-list";
import { paths } from "@/components/paths";
import { RemedyButton } from "@/components/plans/remedy-button";
import { Card } from "@/components/ui/card";
import type { Column } from "@/components/ui/data-table";
import { Link } from "@/components/ui/link";
import { ListTotal } from "@/components/ui/list-total";
import { TabIntro } from "@/components/ui/page-header";
import { PagedTable } from "@/components/ui/paged-table";
import { Empty } from "@/components/ui/states";
import { Bytes, Money } from "@/components/ui/values";
import type { OversizedVolume } from "@/server/views/oversized";
import { OVERSIZED_LOOK } from "./cost-totals";

const COLUMNS: Column<OversizedVolume>[] = [
  {
    id: "name",
    header: "Volume",
    className: "wrap-anywhere",
    cell: ({ id, name, namespace, source }) => (
      <>
        <Link href={paths.volume(id)} className="font-medium hover:text-accent">
          {name}
        </Link>
        <div className="mt-0.5 text-xs text-dim">
          {namespace} <ClusterTag source={source} />
        </div>
      </>
    ),
  },
  { id: "size", header: "Size", align: "right", from: "sm", cell: ({ sizeBytes }) => <Bytes value={sizeBytes} /> },
  { id: "used", header: "Used", align: "right", from: "sm", cell: ({ usedBytes }) => <Bytes value={usedBytes} /> },
  {
    id: "enough",
    header: "Suggested size",
    align: "right",
    from: "md",
    cell: ({ enoughBytes }) => <Bytes value={enoughBytes} />,
  },
  { id: "spare", header: "Spare", align: "right", cell: ({ bytes }) => <Bytes value={bytes} /> },
  { id: "cost", header: "Cost of spare", align: "right", cell: ({ monthlyCost }) => <Money value={monthlyCost} /> },
  {
    id: "actions",
    header: "",
    align: "right",
    className: "w-0",
    cell: ({ remedy }) => remedy && <RemedyButton size="sm" remedy={{ ...remedy, title: "Move…" }} />,
  },
];

export function OversizedPage(): ReactNode {
  const list = useList();
  const volumes = useOperation("costs.oversized", list.paging, { keepPrevious: true });
  return (
    <>
      <TabIntro description="These volumes are at most a quarter full. To pay less, move the data to a smaller volume under the same PVC. On many clouds a smaller disk is also slower, so check that first." />
      <ListTotal sum={volumes.data?.sum} of="volume" note="with room to spare" />
      <Card>
        <PagedTable
          query={volumes}
          list={list}
          label="Oversized volumes"
          columns={COLUMNS}
          rowKey={({ id }) => id}
          empty={
            <Empty icon={OVERSIZED_LOOK.icon} title="No volume is known to be oversized" narrows>
              Unberth can tell only where it reads how full volumes are.{" "}
              <Link href={paths.sources} className="link">
                Sources
              </Link>{" "}
              says where each cluster&apos;s readings come from.
            </Empty>
          }
        />
      </Card>
    </>
  );
}
