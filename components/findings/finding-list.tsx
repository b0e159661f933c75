"use client";

import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { Button } from "@/components/ui/button";
import { MOST_IN_A_BATCH } from "@/server/model/limits";
import { formatNumber } from "@/server/model/words";
import type { OutputOf } from "@/server/operations";
import type { Selected } from "./batch";
import { FindingRows } from "./finding-rows";
import { ColumnHeads } from "./row";
import { isWhollySelected, readSelectable, selectedIn, type Filters, type Selecting } from "./selecting";

interface FindingListProps {
  page: OutputOf<"findings.browse">;
  filters: Filters;
  sort?: string;
  selecting: Selecting;
}

export function FindingList({ page: { items, total, sum }, filters, sort, selecting }: FindingListProps): ReactNode {
  const { selection, select } = selecting;
  const findings = items.flatMap((row) => ("finding" in row ? row.finding : []));
  const groups = items.flatMap((row) => ("group" in row ? row.group : []));
  const remediable = findings.filter(({ remedies }) => remedies.length > 0);
  // What may have been in use a moment ago is selected only by its own checkbox.
  const selectable = remediable.filter(({ idle }) => idle?.known !== false);
  const ticks = [
    ...selectable.map(({ id }) => selection.has(id)),
    ...groups.flatMap((group) => (group.selectable > 0 ? isWhollySelected(group, selection) : [])),
  ];

  const selectMany = useMutation({
    mutationFn: (readThem: () => Promise<Selected[]>) => readThem(),
    onSuccess: (many) => select(many, true),
    onError: (error) => toast.error(error.message),
  });

  async function readPage(): Promise<Selected[]> {
    const leftOut = {
      noRemedy: findings.length - remediable.length,
      idleUnknown: remediable.length - selectable.length,
      overLimit: 0,
    };
    const lists = groups.map(({ id }) => ({ ...filters, group: id }));
    return [...selectable, ...(await readSelectable(lists, [leftOut]))];
  }

  function selectPage(on: boolean): void {
    if (on) selectMany.mutate(readPage);
    else select([...findings, ...groups.flatMap((group) => selectedIn(group, selection))], false);
  }

  return (
    <>
      <div className="@container flex min-h-9 items-center gap-x-0.5 border-b bg-sunken pr-2 pl-4">
        <input
          type="checkbox"
          aria-label="Select this page"
          title="Select this page"
          checked={ticks.length > 0 && ticks.every(Boolean)}
          onChange={(event) => selectPage(event.target.checked)}
        />
        <Button
          size="sm"
          variant="ghost"
          busy={selectMany.isPending}
          onClick={() => selectMany.mutate(() => readSelectable([filters]))}
        >
          {sum.count > MOST_IN_A_BATCH ? `Select the first ${formatNumber(MOST_IN_A_BATCH)}` : "Select all matching"}
        </Button>
        <ColumnHeads />
      </div>
      {/* Whoever narrowed the list to one row came to read it. */}
      <FindingRows rows={items} filters={filters} sort={sort} selecting={selecting} startsOpen={total === 1} />
    </>
  );
}
