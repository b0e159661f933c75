"use client";

import { Recycle } from "lucide-react";
import type { ReactNode } from "react";
import { useSources } from "@/components/data/use-sources";
import { paths } from "@/components/paths";
import type { BadgeLook } from "@/components/ui/badge";
import { Figure } from "@/components/ui/figure";
import { Absent, Bytes, Money, Unit } from "@/components/ui/values";
import { VERDICT_LOOKS } from "@/components/ui/verdict";
import { FINDING_VERDICTS } from "@/server/model/finding";
import { formatBytes, formatNumber } from "@/server/model/words";
import type { OutputOf } from "@/server/operations";

export function Total({
  look: { label, tone, icon },
  href,
  note,
  children,
}: {
  look: BadgeLook;
  href: string;
  note: ReactNode;
  children: ReactNode;
}): ReactNode {
  const { all, syncing, complete } = useSources();
  const withheld = syncing.length > 0 && syncing.length === all.length;
  return (
    <Figure label={label} icon={icon} tone={tone} href={href} note={note} noteClassName="block text-xs">
      {withheld ? (
        <Absent label="Still reading" />
      ) : (
        <>
          {!complete && <Unit>at least </Unit>}
          {children}
        </>
      )}
    </Figure>
  );
}

export function Totals({ overview: { findings, heldAndIdle } }: { overview: OutputOf<"overview.get"> }): ReactNode {
  const cost = findings.orphan?.monthlyCost;
  return (
    <ul
      aria-label="Totals"
      className="grid grid-cols-2 gap-px overflow-clip rounded-lg border bg-line sm:grid-cols-3 xl:grid-cols-6"
    >
      {FINDING_VERDICTS.map((verdict) => (
        <Total
          key={verdict}
          look={VERDICT_LOOKS[verdict]}
          href={paths.findings({ verdict })}
          note={VERDICT_LOOKS[verdict].meaning}
        >
          {formatNumber(findings[verdict]?.count ?? 0)}
        </Total>
      ))}
      <Total
        look={{ ...VERDICT_LOOKS.held, label: "Held and idle" }}
        href={paths.volumes({ idle: true })}
        note={`${formatBytes(heldAndIdle.bytes)} unused, but wanted`}
      >
        {formatNumber(heldAndIdle.count)}
      </Total>
      <Total
        look={{ label: "Reclaimable", tone: "good", icon: Recycle }}
        href={paths.findings({ verdict: "orphan", sort: "-size" })}
        note={
          cost == null ? (
            "In orphans"
          ) : (
            <>
              About <Money value={cost} /> in orphans
            </>
          )
        }
      >
        <Bytes value={findings.orphan?.bytes ?? 0} />
      </Total>
    </ul>
  );
}
