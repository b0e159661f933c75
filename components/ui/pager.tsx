"use client";

import { ChevronLeft, ChevronRight } from "lucide-react";
import { useEffect, type MouseEvent, type ReactNode } from "react";
import type { ListState } from "@/components/data/use-list";
import { formatNumber } from "@/server/model/words";
import { Button } from "./button";

export type Paging = Pick<ListState, "page" | "paging" | "setPage">;

interface PagerProps {
  list: Paging;
  total: number;
  /** Set where it does not sit at the foot of a card. */
  bare?: boolean;
  /** What is counted, where that is not what the list's total counts. */
  of?: string;
}

export function Pager({ list: { page, paging, setPage }, total, bare, of }: PagerProps): ReactNode {
  const pages = Math.max(1, Math.ceil(total / paging.limit));
  // A live list can shrink under the page that is open.
  useEffect(() => {
    if (page > pages) setPage(pages, "replace");
  }, [page, pages, setPage]);
  if (pages === 1) return null;
  // To the top of its own list, which may stand far down the page.
  const turnTo = (next: number) => (event: MouseEvent) => {
    setPage(next);
    event.currentTarget.closest("section, main")?.scrollIntoView();
  };
  const [first, last, all] = [(page - 1) * paging.limit + 1, Math.min(page * paging.limit, total), total].map((n) =>
    formatNumber(n),
  );
  return (
    <div className={`flex items-center justify-between gap-3 ${bare ? "" : "border-t px-4 py-2"}`}>
      <p className="text-[13px] text-dim tabular-nums">
        {first}–{last} of {all}
        {of && ` ${of}`}
      </p>
      <div className="flex gap-1.5">
        <Button
          size="sm"
          icon={ChevronLeft}
          aria-label="Previous page"
          disabledReason={page === 1 && "This is the first page."}
          onClick={turnTo(page - 1)}
        />
        <Button
          size="sm"
          icon={ChevronRight}
          aria-label="Next page"
          disabledReason={page >= pages && "This is the last page."}
          onClick={turnTo(page + 1)}
        />
      </div>
    </div>
  );
}
