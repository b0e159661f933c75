"use client";

import type { ReactNode } from "react";
import { Callout } from "@/components/ui/callout";
import { Card, Properties } from "@/components/ui/card";
import { count } from "@/server/model/words";
import type { MonthlyReport, SourceCoverage } from "@/server/views/report/monthly";

type Coverage = Pick<MonthlyReport, "daysSampled" | "daysInMonth" | "sources">;

function caveatOf({ source, live, daysSampled, partialDays }: SourceCoverage, ofAll: number): string | null {
  if (daysSampled === 0) return `${source} has not been read, so its volumes are missing.`;
  const notes = live
    ? [
        daysSampled < ofAll &&
          `${source} was sampled on only ${count(daysSampled, "day")}, and is averaged over that time.`,
        partialDays > 0 &&
          `${source} could not be checked in full on ${count(partialDays, "day")}, so its figures may be too low.`,
      ]
    : [
        `${source} is an export, so it counts only as today's sample.`,
        partialDays > 0 && "Some things are missing from it, so its figures may be too low.",
      ];
  return notes.filter(Boolean).join(" ") || null;
}

/** The sources whose figures rest on less than the others'. */
export function Caveats({ report: { sources, daysSampled } }: { report: Coverage }): ReactNode {
  const caveats = sources.flatMap((source) => caveatOf(source, daysSampled) ?? []);
  if (caveats.length === 0) return null;
  const isShort = sources.some((source) => source.daysSampled === 0 || source.partialDays > 0);
  return (
    <Callout tone={isShort ? "warning" : "neutral"}>
      {caveats.map((caveat) => (
        <p key={caveat}>{caveat}</p>
      ))}
    </Callout>
  );
}

export function Method({ report: { daysInMonth } }: { report: Coverage }): ReactNode {
  return (
    <Card title="How it is worked out" padded className="text-[13px] text-soft">
      <Properties
        items={[
          [
            "Days",
            "Days and months are in UTC. The last sample of each day is used. A day with no sample is left out.",
          ],
          ["Capacity", "The size of all volumes, averaged over the sampled days."],
          [
            "Cost",
            "What they cost a month, averaged over the same days. Storage with no price is left out, and marked.",
          ],
          ["Accrued", `1/${daysInMonth} of the monthly cost for each sampled day, and nothing for the other days.`],
          [
            "Waste",
            "The orphans, averaged over the same days. They include leftover snapshots, which are not volumes.",
          ],
          [
            "Saved",
            "What the runs that ended in the month were seen to free, by the owners and prices in their plans.",
          ],
        ]}
      />
    </Card>
  );
}
