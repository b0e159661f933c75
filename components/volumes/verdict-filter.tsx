"use client";

import type { ReactNode } from "react";
import { useCluster } from "@/components/clusters";
import { useSources } from "@/components/data/use-sources";
import { FilterChip, Segmented, SelectFilter } from "@/components/ui/filters";
import { VERDICT_LOOKS } from "@/components/ui/verdict";
import type { Verdict } from "@/server/model/finding";
import { MAIN_REALM } from "@/server/model/source";
import { formatNumber } from "@/server/model/words";
import type { Tally } from "@/server/views/tally";

interface VerdictFilterProps {
  verdicts: readonly Verdict[];
  tally: Tally | undefined;
  value: string | undefined;
  onChange: (verdict: string) => void;
  /** A choice that is no verdict. It comes last. */
  extra?: { value: string; label: ReactNode };
}

export function VerdictFilter({ verdicts, tally, value = "", onChange, extra }: VerdictFilterProps): ReactNode {
  const { complete } = useSources();
  const counted = (some: readonly Verdict[]): ReactNode =>
    tally && (
      <span className="font-normal text-dim tabular-nums">
        {formatNumber(some.reduce((sum, verdict) => sum + (tally[verdict]?.count ?? 0), 0))}
        {!complete && <span title="At least this many">+</span>}
      </span>
    );
  const options = verdicts.map((verdict) => {
    const { label, tone, icon: Icon } = VERDICT_LOOKS[verdict];
    return {
      value: verdict,
      label: (
        <>
          <Icon data-tone={tone} className="size-3.5 text-tone" />
          {label} {counted([verdict])}
        </>
      ),
    };
  });
  return (
    <Segmented
      label="Verdict"
      value={value}
      onChange={onChange}
      options={[{ value: "", label: <>All {counted(verdicts)}</> }, ...options, ...(extra ? [extra] : [])]}
    />
  );
}

export function SourceFilter({
  value,
  onChange,
}: {
  value: string | undefined;
  onChange: (source: string) => void;
}): ReactNode {
  const [{ all }, { several }] = [useSources(), useCluster()];
  // The switch in the header picks a source then. An address may still name one.
  if (several) return value && <FilterChip label={`Source: ${value}`} clear={() => onChange("")} />;
  if (all.length < 2 && !value) return null;
  const imports = new Set(all.flatMap(({ realm }) => (realm === MAIN_REALM ? [] : realm)));
  return (
    <SelectFilter
      label="Source"
      all="All sources"
      value={value}
      onChange={onChange}
      options={[
        ...all.map(({ id }) => ({ value: id, label: id })),
        ...Array.from(imports, (id) => ({ value: id, label: `All of ${id}` })),
      ]}
    />
  );
}
