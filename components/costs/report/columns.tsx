"use client";

import type { ReactNode } from "react";
import { paths } from "@/components/paths";
import type { Column } from "@/components/ui/data-table";
import { Link } from "@/components/ui/link";
import { Progress } from "@/components/ui/progress";
import { Absent } from "@/components/ui/values";
import { NONE } from "@/server/model/page";
import type { OwnerRow, ReportFigures } from "@/server/views/report/monthly";
import { accruedIn, Cost, Size, volumesIn } from "./figures";

function twoLines(figure: ReactNode, note: ReactNode): ReactNode {
  return (
    <>
      <span className="block whitespace-nowrap">{figure}</span>
      <span className="block text-xs whitespace-nowrap text-dim">{note}</span>
    </>
  );
}

/** An average is of many days, so no list comes to it. Only the name and the savings are links. */
export function reportColumns(month: string, totals: ReportFigures): Column<OwnerRow>[] {
  return [
    {
      id: "owner",
      header: "Owner",
      className: "wrap-anywhere",
      cell: ({ owner }) => (
        <Link
          href={paths.volumes({ owner: owner ?? NONE, by: "claim", view: "table", sort: "-cost" })}
          title="Its volumes now"
          className={owner ? "link font-medium" : "link"}
        >
          {owner ?? "No owner"}
        </Link>
      ),
    },
    {
      id: "share",
      header: "Share of capacity",
      from: "lg",
      className: "w-1/5 max-lg:hidden!",
      cell: ({ owner, capacity }) =>
        capacity && (
          <Progress
            label={`Share of ${owner ?? "the rest"}`}
            value={capacity.bytes}
            max={totals.capacity?.bytes ?? 0}
            tone="info"
          />
        ),
    },
    {
      id: "capacity",
      header: "Capacity",
      align: "right",
      cell: ({ capacity }) => twoLines(<Size of={capacity} />, volumesIn(capacity)),
    },
    {
      id: "cost",
      header: "Cost",
      align: "right",
      cell: ({ capacity }) => twoLines(<Cost of={capacity} />, accruedIn(capacity)),
    },
    {
      id: "waste",
      header: "Waste",
      align: "right",
      cell: ({ waste }) =>
        waste?.count === 0 ? <Absent /> : twoLines(<Cost of={waste} />, waste && <Size of={waste} />),
    },
    {
      id: "saved",
      header: "Saved",
      align: "right",
      cell: ({ owner, saved }) =>
        saved.count === 0 ? (
          <Absent />
        ) : (
          <Link href={paths.savings({ month, owner: owner ?? NONE })} className="block hover:text-accent">
            {twoLines(<Cost of={saved} />, <Size of={saved} />)}
          </Link>
        ),
    },
  ];
}
