"use client";

import { CircleCheck, OctagonAlert, TriangleAlert } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { Card } from "@/components/ui/card";
import { DataTable, type Column } from "@/components/ui/data-table";
import { Pager } from "@/components/ui/pager";
import { Loaded } from "@/components/ui/states";
import type { PlanView } from "@/server/views/plan-view";
import { tableAnchor } from "./plan-outline";

type Table = PlanView["tables"][number];
type Row = Table["rows"][number];

const ROWS_A_PAGE = 10;
const ROW_ICONS = { good: CircleCheck, warning: TriangleAlert, danger: OctagonAlert };

function FirstCell({ row: { cells, tone } }: { row: Row }): ReactNode {
  const Icon = tone && ROW_ICONS[tone];
  return (
    <span className="flex gap-2 font-medium">
      {Icon && <Icon aria-label={tone} className="mt-0.75 size-3.5 text-tone" />}
      {cells[0]}
    </span>
  );
}

/** The first page comes with the plan. */
function PlanTable({
  id,
  index,
  table: { title, columns, rows, rowCount },
}: {
  id: string;
  index: number;
  table: Table;
}): ReactNode {
  const [page, setPage] = useState(1);
  const paging = { limit: ROWS_A_PAGE, cursor: String((page - 1) * ROWS_A_PAGE) };
  const later = useOperation(
    "plans.rows",
    { id, table: index, ...paging },
    { enabled: page > 1, topics: [], keepPrevious: true },
  );
  const drawn = columns.map((header, at): Column<Row> => ({
    id: `column ${at + 1}`,
    header,
    className: "min-w-24 first:min-w-44 wrap-break-word [&:is(td)]:align-top",
    cell: (row) => (at === 0 ? <FirstCell row={row} /> : row.cells[at]),
  }));
  const draw = (shown: Row[]): ReactNode => (
    <DataTable
      label={title}
      columns={drawn}
      rows={shown}
      rowKey={(_, at) => String(at)}
      rowTone={({ tone }) => tone}
      stacked
    />
  );
  return (
    <Card title={title}>
      {page === 1 ? draw(rows.slice(0, ROWS_A_PAGE)) : <Loaded query={later}>{({ items }) => draw(items)}</Loaded>}
      <Pager list={{ page, paging, setPage }} total={rowCount} />
    </Card>
  );
}

export function PlanTables({ plan: { id, tables } }: { plan: PlanView }): ReactNode {
  return tables.map((table, index) => (
    <div key={`${id}:${index}`} id={tableAnchor(index)}>
      <PlanTable id={id} index={index} table={table} />
    </div>
  ));
}
