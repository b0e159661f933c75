"use client";

import { CircleDollarSign, HardDrive, PiggyBank } from "lucide-react";
import type { ReactNode } from "react";
import type { BadgeLook } from "@/components/ui/badge";
import { Absent, Bytes, Money, Unit } from "@/components/ui/values";
import { VERDICT_LOOKS } from "@/components/ui/verdict";
import type { Amount } from "@/server/model/amount";
import { count, formatBytes, formatDollars } from "@/server/model/words";
import type { Average, ReportFigures } from "@/server/views/report/monthly";

const NOT_SAMPLED = <Absent label="Not sampled" />;

export function Size({ of }: { of: Amount | null }): ReactNode {
  return of ? <Bytes value={Math.round(of.bytes)} /> : NOT_SAMPLED;
}

export function Cost({ of }: { of: Amount | null }): ReactNode {
  if (!of) return NOT_SAMPLED;
  if (of.monthlyCost === null) return <Unit>No price</Unit>;
  return (
    <>
      {of.unpricedBytes > 0 && <Unit>at least </Unit>}
      <Money value={of.monthlyCost} />
    </>
  );
}

export function volumesIn(capacity: Average | null): string | null {
  return capacity && count(Number(capacity.count.toFixed(1)), "volume");
}

export function accruedIn(average: Average | null): string | null {
  return average?.accruedCost == null ? null : `${formatDollars(average.accruedCost)} accrued`;
}

function Tile({ look, note, children }: { look: BadgeLook; note: string | null; children: ReactNode }): ReactNode {
  const { label, tone, icon: Icon } = look;
  return (
    <li data-tone={tone} className="bg-surface px-4 py-3.5">
      <span className="flex items-center gap-1.5 caps text-soft">
        <Icon className="size-3.5 stroke-2 text-tone" />
        {label}
      </span>
      <span className="mt-2 block text-[22px] leading-8 sm:text-[28px] font-medium tracking-tight tabular-nums">
        {children}
      </span>
      <span className="mt-1 block text-xs text-dim">{note ?? "Not sampled"}</span>
    </li>
  );
}

export function ReportTotals({ totals: { capacity, waste, saved } }: { totals: ReportFigures }): ReactNode {
  return (
    <ul aria-label="Totals" className="grid grid-cols-2 gap-px overflow-clip rounded-lg border bg-line lg:grid-cols-4">
      <Tile
        look={{ label: "Capacity", tone: "neutral", icon: HardDrive }}
        note={capacity && `${volumesIn(capacity)}, on average`}
      >
        <Size of={capacity} />
      </Tile>
      <Tile
        look={{ label: "Cost", tone: "neutral", icon: CircleDollarSign }}
        note={capacity && (accruedIn(capacity) ?? "None of it has a price")}
      >
        <Cost of={capacity} />
      </Tile>
      <Tile
        look={{ ...VERDICT_LOOKS.orphan, label: "Waste" }}
        note={waste && `${formatBytes(Math.round(waste.bytes))} in orphans, on average`}
      >
        <Cost of={waste} />
      </Tile>
      <Tile look={{ label: "Saved", tone: "good", icon: PiggyBank }} note={`${formatBytes(saved.bytes)} freed`}>
        <Cost of={saved} />
      </Tile>
    </ul>
  );
}
