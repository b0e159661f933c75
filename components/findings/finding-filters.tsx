"use client";

import { ListFilter } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { ListState } from "@/components/data/use-list";
import { Button } from "@/components/ui/button";
import { FilterChip, SearchField, SelectFilter, Toolbar } from "@/components/ui/filters";
import { OwnerFilter } from "@/components/volumes/owner-filter";
import { SourceFilter, VerdictFilter } from "@/components/volumes/verdict-filter";
import { FINDING_VERDICTS } from "@/server/model/finding";
import { NONE } from "@/server/model/page";
import { formatNumber } from "@/server/model/words";
import type { OutputOf } from "@/server/operations";

const RARE = ["rule", "source", "namespace", "owner", "group", "cluster", "class"] as const;
export const FILTERS = ["q", "verdict", ...RARE] as const;

const SORTS = [
  { value: "-size", label: "Largest first" },
  { value: "-cost", label: "Costliest first" },
  { value: "-age", label: "Oldest first" },
  { value: "name", label: "By name" },
];

const CHIPS = [
  ["cluster", "Cluster", "No cluster"],
  ["class", "StorageClass", "No StorageClass"],
] as const;

interface FindingFiltersProps {
  list: ListState<(typeof FILTERS)[number]>;
  page: OutputOf<"findings.browse"> | undefined;
}

/** One line, and a second on request. A filter that is set is never hidden. */
export function FindingFilters({ list: { filters, setFilters, sort, setSort }, page }: FindingFiltersProps): ReactNode {
  const [asked, setAsked] = useState(false);
  const isSet = RARE.some((name) => filters[name]);
  const { tally, rules = [], namespaces = [], owners = [], items: [first] = [] } = page ?? {};
  const group = first && "group" in first ? first.group : undefined;
  return (
    <div className="space-y-2">
      <Toolbar>
        <SearchField label="Search findings" value={filters.q} onChange={(q) => setFilters({ q })} />
        <VerdictFilter
          verdicts={FINDING_VERDICTS}
          tally={tally}
          value={filters.verdict}
          onChange={(verdict) => setFilters({ verdict })}
        />
        <Button
          variant="ghost"
          icon={ListFilter}
          className="mr-auto text-[13px]"
          aria-expanded={asked || isSet}
          onClick={() => {
            if (isSet) setFilters(Object.fromEntries(RARE.map((name) => [name, null])));
            setAsked(!asked && !isSet);
          }}
        >
          {isSet ? "Reset filters" : "More filters"}
        </Button>
        <SelectFilter label="Order" all="By risk, then size" value={sort} options={SORTS} onChange={setSort} />
      </Toolbar>
      {(asked || isSet) && (
        // Once it has been used it stays, so that clearing its last filter does not take the focus away.
        <div onFocus={() => setAsked(true)} className="flex flex-wrap items-center gap-2">
          <SelectFilter
            label="Rule"
            all="All rules"
            value={filters.rule}
            onChange={(rule) => setFilters({ rule })}
            options={rules.map(({ rule, title, count }) => ({
              value: rule,
              label: `${title} (${formatNumber(count)})`,
            }))}
          />
          <SelectFilter
            label="Namespace"
            all="All namespaces"
            value={filters.namespace}
            onChange={(namespace) => setFilters({ namespace })}
            options={namespaces.map(({ name, count }) => ({
              value: name ?? NONE,
              label: `${name ?? "No namespace"} (${formatNumber(count)})`,
            }))}
          />
          <OwnerFilter owners={owners} value={filters.owner} onChange={(owner) => setFilters({ owner })} />
          <SourceFilter value={filters.source} onChange={(source) => setFilters({ source })} />
          {filters.group && (
            <FilterChip
              label={group?.cause?.title ?? group?.name ?? "One group"}
              clear={() => setFilters({ group: null })}
            />
          )}
          {CHIPS.map(
            ([name, label, none]) =>
              filters[name] && (
                <FilterChip
                  key={name}
                  label={filters[name] === NONE ? none : `${label}: ${filters[name]}`}
                  clear={() => setFilters({ [name]: null })}
                />
              ),
          )}
        </div>
      )}
    </div>
  );
}
