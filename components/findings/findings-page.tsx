"use client";

import { useState, type ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { useList } from "@/components/data/use-list";
import { CountedOnce } from "@/components/sources/counted-once";
import { NothingFound } from "@/components/sources/nothing-found";
import { Card } from "@/components/ui/card";
import { ListTotal } from "@/components/ui/list-total";
import { PageHeader } from "@/components/ui/page-header";
import { Pager } from "@/components/ui/pager";
import { Loaded, NoMatch } from "@/components/ui/states";
import type { Selected } from "./batch";
import { Difference } from "./difference";
import { FILTERS, FindingFilters } from "./finding-filters";
import { FindingList } from "./finding-list";
import type { Selection } from "./selecting";
import { SelectionBar } from "./selection-bar";

const PAGE_SIZE = 25;

export function FindingsPage(): ReactNode {
  const list = useList(FILTERS, PAGE_SIZE);
  const { filters, setFilters, sort } = list;
  const query = useOperation("findings.browse", { ...filters, ...list.paging, sort }, { keepPrevious: true });
  const [selection, setSelection] = useState<Selection>(new Map());

  function select(items: readonly Selected[], on: boolean): void {
    setSelection((before) => {
      const next = new Map(before);
      for (const item of items) {
        if (on) next.set(item.id, item);
        else next.delete(item.id);
      }
      return next;
    });
  }

  const empty = Object.values(filters).some(Boolean) ? (
    <NoMatch clear={() => setFilters(Object.fromEntries(FILTERS.map((name) => [name, null])))} />
  ) : (
    <NothingFound title="No findings">
      Every source was read in full. Nothing is stuck, at risk or orphaned.
    </NothingFound>
  );
  return (
    <>
      <PageHeader title="Findings" actions={<ListTotal sum={query.data?.sum} of="finding" />} />
      <FindingFilters list={list} page={query.data} />
      {!filters.source && <CountedOnce />}
      <Card>
        <Loaded query={query}>
          {(page) => (
            <>
              {page.total === 0 ? (
                empty
              ) : (
                <FindingList page={page} filters={filters} sort={sort} selecting={{ selection, select }} />
              )}
              <Pager list={list} total={page.total} of="rows" />
            </>
          )}
        </Loaded>
      </Card>
      <Difference beside="findings" filters={filters} />
      <SelectionBar selected={[...selection.values()]} clear={() => setSelection(new Map())} />
    </>
  );
}
