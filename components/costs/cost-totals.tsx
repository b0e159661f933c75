"use client";

import { HardDrive, PiggyBank, Shrink, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { Total } from "@/components/overview/totals";
import { paths } from "@/components/paths";
import type { BadgeLook } from "@/components/ui/badge";
import { Bytes, Money } from "@/components/ui/values";
import { VERDICT_LOOKS } from "@/components/ui/verdict";
import { count, formatBytes } from "@/server/model/words";
import type { OutputOf } from "@/server/operations";
import type { Sum } from "@/server/views/tally";

export const OVERSIZED_LOOK = { label: "Oversized", tone: "info", icon: Shrink } satisfies BadgeLook;

/** With no price it shows capacity, never a cost of zero. */
function Figure({ look, href, sum, of }: { look: BadgeLook; href: string; sum: Sum; of: string }): ReactNode {
  const priced = sum.monthlyCost !== null;
  const note = priced
    ? `${formatBytes(sum.bytes)} in ${count(sum.count, of)}`
    : `${count(sum.count, of)}${sum.count > 0 ? ", no price known" : ""}`;
  return (
    <Total look={look} href={href} note={note}>
      {priced ? <Money value={sum.monthlyCost} /> : <Bytes value={sum.bytes} />}
    </Total>
  );
}

export function CostTotals({
  totals,
  saved,
}: Pick<OutputOf<"costs.get">, "totals"> & { saved: Sum | undefined }): ReactNode {
  return (
    <ul
      aria-label="Totals"
      className="grid grid-cols-2 gap-px overflow-clip rounded-lg border bg-line md:grid-cols-3 xl:grid-cols-6"
    >
      <Figure
        look={{ ...VERDICT_LOOKS.orphan, label: "Waste" }}
        href={paths.findings({ verdict: "orphan", sort: "-cost" })}
        sum={totals.orphans}
        of="orphan"
      />
      <Figure
        look={VERDICT_LOOKS.unknown}
        href={paths.findings({ verdict: "unknown" })}
        sum={totals.unknown}
        of="finding"
      />
      <Figure look={OVERSIZED_LOOK} href={paths.oversized} sum={totals.oversized} of="volume" />
      <Figure
        look={{ label: "Recycle bin", tone: "info", icon: Trash2 }}
        href={paths.bin}
        sum={totals.binWithExpired}
        of="item"
      />
      <Figure
        look={{ label: "All storage", tone: "neutral", icon: HardDrive }}
        href={paths.volumes({ by: "claim", view: "table", sort: "-cost" })}
        sum={totals.all}
        of="volume"
      />
      {saved && (
        <Figure look={{ label: "Saved", tone: "good", icon: PiggyBank }} href={paths.savings()} sum={saved} of="run" />
      )}
    </ul>
  );
}
