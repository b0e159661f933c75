import type { ComponentProps, ReactNode } from "react";
import type { ListRow } from "@/server/views/finding-list";
import { FindingItem } from "./finding-item";
import { GroupItem } from "./group-item";

type FindingRowsProps = { rows: readonly ListRow[] } & Omit<ComponentProps<typeof GroupItem>, "group">;

export function FindingRows({ rows, filters, sort, ...shared }: FindingRowsProps): ReactNode {
  return (
    <ul aria-label="Findings" className="divide-y">
      {rows.map((row) =>
        "group" in row ? (
          <GroupItem key={row.group.id} group={row.group} filters={filters} sort={sort} {...shared} />
        ) : (
          <FindingItem key={row.finding.id} finding={row.finding} {...shared} />
        ),
      )}
    </ul>
  );
}
