"use client";

import { useState, type ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { useList } from "@/components/data/use-list";
import { CountedOnce } from "@/components/sources/counted-once";
import { NothingFound } from "@/components/sources/nothing-found";
import { Card } from "@/components/ui/card";
import { FilterChip, SearchField, SelectFilter, Toolbar } from "@/components/ui/filters";
import { ListTotal } from "@/components/ui/list-total";
import { PageHeader } from "@/components/ui/page-header";
import { Pager } from "@/components/ui/pager";
import { Loaded, NoMatch } from "@/components/ui/states";
import { OwnerFilter } from "@/components/volumes/owner-filter";
import { SourceFilter, VerdictFilter } from "@/components/volumes/verdict-filter";
import { FINDING_VERDICTS } from "@/server/model/finding";
import { NONE } from "@/server/model/page";
import { capitalize, formatNumber } from "@/server/model/words";
import { Difference } from "./difference";
import { FindingGroupItem } from "./finding-item";
import { FindingList, type Selection } from "./finding-list";
import { SelectionBar } from "./selection-bar";

const SORTS = [
  { value: "-size", label: "Largest first" },
  { value: "-cost", label: "Costliest first" },
  { value: "-age", label: "Oldest first" },
  { value: "name", label: "By name" },
];

const FILTERS = ["q", "verdict", "rule", "source", "namespace", "owner", "group", "cluster", "class"] as const;
const PAGE_SIZE = 25;

export function FindingsPage(): ReactNode {
  const list = useList(FILTERS, PAGE_SIZE);
  const { filters, setFilters } = list;
  const query = useOperation(
    "findings.browse",
    { ...filters, ...list.paging, sort: list.sort },
    { keepPrevious: true },
  );
  const [selection, setSelection] = useState<Selection>(new Map());
  const { sum, tally, rules = [], namespaces = [], owners = [], groups = [] } = query.data ?? {};
  const empty = Object.values(filters).some(Boolean) ? (
    <NoMatch clear={() => setFilters(Object.fromEntries(FILTERS.map((name) => [name, null])))} />
  ) : (
    <NothingFound title="No findings">
      Every source was read in full. Nothing is stuck, at risk or orphaned.
    </NothingFound>
  );
  return (
    <>
      <PageHeader
        title="Findings"
        description="One for each cause, with its evidence. A remedy opens a plan to read first, and changes nothing yet."
        actions={
          <>
            <SourceFilter value={filters.source} onChange={(source) => setFilters({ source })} />
            <SelectFilter
              label="Order"
              all="By risk, then size"
              value={list.sort}
              options={SORTS}
              onChange={list.setSort}
            />
          </>
        }
      />
      <Toolbar>
        <SearchField label="Search findings" value={filters.q} onChange={(q) => setFilters({ q })} />
        <VerdictFilter
          verdicts={FINDING_VERDICTS}
          tally={tally}
          value={filters.verdict}
          onChange={(verdict) => setFilters({ verdict })}
        />
        <SelectFilter
          label="Rule"
          all="All rules"
          value={filters.rule}
          onChange={(rule) => setFilters({ rule })}
          options={rules.map(({ rule, title, count }) => ({ value: rule, label: `${title} (${formatNumber(count)})` }))}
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
        {filters.group && (
          <FilterChip label={groups[0]?.title ?? "One cause"} clear={() => setFilters({ group: null })} />
        )}
        {(["cluster", "class"] as const).map(
          (name) =>
            filters[name] && (
              <FilterChip
                key={name}
                label={filters[name] === NONE ? `No ${name}` : `${capitalize(name)}: ${filters[name]}`}
                clear={() => setFilters({ [name]: null })}
              />
            ),
        )}
      </Toolbar>
      {!filters.source && <CountedOnce />}
      <ListTotal sum={sum} of="finding">
        <Difference beside="findings" filters={filters} />
      </ListTotal>
      {groups.length > 0 && list.page === 1 && (
        <Card title="Common causes">
          <ul className="divide-y">
            {groups.map((group) => (
              <FindingGroupItem key={group.id} group={group} filters={filters} />
            ))}
          </ul>
        </Card>
      )}
      <Card>
        <Loaded query={query}>
          {({ items, total }) => (
            <>
              {total === 0 ? (
                empty
              ) : (
                <FindingList
                  findings={items}
                  total={total}
                  filters={filters}
                  selection={selection}
                  setSelection={setSelection}
                />
              )}
              <Pager list={list} total={total} />
            </>
          )}
        </Loaded>
      </Card>
      <SelectionBar selected={[...selection.values()]} clear={() => setSelection(new Map())} />
    </>
  );
}
