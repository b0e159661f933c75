"use client";

import type { ReactNode } from "react";
import { count } from "@/server/model/words";
import { Button } from "./button";
import { useFormatTime } from "./values";

interface CursorPagerProps {
  page: { total: number; totalIsExact: boolean; searchedBackTo: number | null; nextCursor: string | null };
  noun: [singular: string, plural?: string];
  cursor: string | null;
  goTo: (cursor: string | null) => void;
}

/** For a list that grows at its top, where a page is named by the row that it starts at and not by a number. */
export function CursorPager({ page, noun, cursor, goTo }: CursorPagerProps): ReactNode {
  const { total, totalIsExact, searchedBackTo, nextCursor } = page;
  const formatTime = useFormatTime();
  if (total === 0 && !cursor && !nextCursor) return null;
  return (
    <div className="flex flex-wrap items-center justify-between gap-2 border-t px-4 py-2">
      <p className="text-[13px] text-dim">
        {!totalIsExact && "At least "}
        {count(total, ...noun)}
        {searchedBackTo !== null && `, searched back to ${formatTime(searchedBackTo)}`}
      </p>
      <div className="flex gap-1.5">
        {cursor && (
          <Button size="sm" onClick={() => goTo(null)}>
            Newest
          </Button>
        )}
        {nextCursor && (
          <Button size="sm" onClick={() => goTo(nextCursor)}>
            {searchedBackTo === null ? "Older" : "Search further back"}
          </Button>
        )}
      </div>
    </div>
  );
}
