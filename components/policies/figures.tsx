import clsx from "clsx";
import { Gauge, PiggyBank, Radar, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useSources } from "@/components/data/use-sources";
import { paths } from "@/components/paths";
import { Figure } from "@/components/ui/figure";
import { Progress } from "@/components/ui/progress";
import { Bytes, Money, Unit } from "@/components/ui/values";
import { count, formatNumber } from "@/server/model/words";
import type { PolicyView } from "@/server/policies/policy-view";
import type { Sum } from "@/server/views/tally";

function Amounts({ sum, none }: { sum: Sum; none: string }): ReactNode {
  if (sum.count === 0) return none;
  return (
    <>
      <Bytes value={sum.bytes} />
      {sum.monthlyCost !== null && <Money value={sum.monthlyCost} />}
    </>
  );
}

/** A policy's volumes, in the order in which they pass through it. */
export function Figures({ policy, className }: { policy: PolicyView; className?: string }): ReactNode {
  const { name, matches, counts, doneToday, maxPerDay, inBin, saved } = policy;
  const { complete } = useSources();
  const tone = doneToday >= maxPerDay ? "warning" : "info";
  const audit = paths.audit({ q: `policy ${name}` });
  return (
    <ul aria-label={`Totals of ${name}`} className={clsx("grid grid-cols-2 gap-px bg-line md:grid-cols-4", className)}>
      <Figure
        label="Matches now"
        icon={Radar}
        tone="orphan"
        href={paths.policy(name, counts.planned === 0 && counts.skipped > 0 ? "skipped" : undefined)}
        note={
          <Amounts
            sum={matches}
            none={counts.planned > 0 ? `${formatNumber(counts.planned)} will match later` : "No orphan matches"}
          />
        }
      >
        {!complete && <Unit>at least </Unit>}
        {formatNumber(matches.count)}
      </Figure>
      <Figure
        label="Last 24 hours"
        icon={Gauge}
        tone={tone}
        href={audit}
        note={<Progress label="Used of the daily cap" tone={tone} value={doneToday} max={maxPerDay} />}
      >
        {formatNumber(doneToday)}{" "}
        <Unit>
          of {formatNumber(maxPerDay)}
          {doneToday >= maxPerDay && ", the cap"}
        </Unit>
      </Figure>
      <Figure
        label="In the bin"
        icon={Trash2}
        tone="neutral"
        href={paths.policy(name, "quarantined")}
        note={<Amounts sum={inBin} none="Nothing in quarantine" />}
      >
        {formatNumber(inBin.count)}
      </Figure>
      <Figure
        label="Saved"
        icon={PiggyBank}
        tone="good"
        href={paths.savings()}
        note={
          saved.count === 0 ? (
            "Nothing purged yet"
          ) : (
            <>
              <span>{count(saved.count, "volume")}</span>
              {saved.monthlyCost !== null && <Money value={saved.monthlyCost} />}
            </>
          )
        }
      >
        <Bytes value={saved.bytes} />
      </Figure>
    </ul>
  );
}
