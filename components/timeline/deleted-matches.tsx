"use client";

import type { ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { paths } from "@/components/paths";
import { Card } from "@/components/ui/card";
import { DataTable } from "@/components/ui/data-table";
import { Link } from "@/components/ui/link";
import { RECORDED_COLUMNS } from "./volume-columns";

const MOST_SHOWN = 5;

/** Under a list of present volumes: the deleted ones that the same search finds. */
export function DeletedMatches(filter: { q: string; source?: string; namespace?: string }): ReactNode {
  const input = { ...filter, deleted: true, limit: MOST_SHOWN };
  const { data } = useOperation("timeline.volumes", input, { topics: ["timeline"], keepPrevious: true });
  if (!data?.total) return null;
  return (
    <Card
      title="Deleted volumes that match"
      actions={
        <Link className="link" href={paths.timeline({ ...filter, view: "deleted" })}>
          {data.total > data.items.length ? "See them all" : "In the timeline"}
        </Link>
      }
    >
      <DataTable stacked label="Deleted volumes" columns={RECORDED_COLUMNS} rows={data.items} rowKey={({ id }) => id} />
    </Card>
  );
}
