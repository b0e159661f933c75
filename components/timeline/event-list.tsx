"use client";

import type { ReactNode } from "react";
import { StateBadge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { DataTable, type Column } from "@/components/ui/data-table";
import { formatTime } from "@/components/ui/values";
import { count } from "@/server/model/words";
import type { EventPage, ListedEvent } from "@/server/timeline/read/list-events";
import { DoneBy } from "./done-by";
import { EVENT_LOOKS } from "./event-looks";
import { VolumeLink } from "./volume-name";
import { When } from "./when";

const COLUMNS: Column<ListedEvent>[] = [
  {
    id: "when",
    header: "When",
    from: "md",
    className: "w-46",
    cell: (event) => (
      <p className="text-xs text-dim first-letter:uppercase">
        <When {...event} />
      </p>
    ),
  },
  {
    id: "type",
    header: "Event",
    from: "lg",
    className: "w-0",
    cell: ({ type }) => <StateBadge look={EVENT_LOOKS[type]} />,
  },
  {
    id: "what",
    header: "What happened",
    className: "wrap-anywhere",
    cell: (event) => (
      <>
        <p className="md:hidden">
          <VolumeLink volume={event.volume} />
        </p>
        <p>{event.summary}</p>
        <p className="text-xs text-dim empty:hidden">
          <DoneBy event={event} />
        </p>
        <p className="text-xs text-dim first-letter:uppercase md:hidden">
          <When {...event} />
        </p>
      </>
    ),
  },
  {
    id: "volume",
    header: "Volume",
    from: "md",
    className: "w-1/4 wrap-anywhere",
    cell: ({ volume, source }) => (
      <>
        <VolumeLink volume={volume} />
        <span className="block text-xs text-dim">
          {[source, volume.owner, volume.deleted && "deleted"].filter(Boolean).join(" · ")}
        </span>
      </>
    ),
  },
];

interface EventListProps {
  page: EventPage;
  cursor: string | null;
  goTo: (cursor: string | null) => void;
  empty: ReactNode;
}

/** The timeline grows at its top, so a page is named by the time that it starts at and not by a number. */
export function EventList({ page, cursor, goTo, empty }: EventListProps): ReactNode {
  const { items, total, totalIsExact, searchedBackTo, nextCursor } = page;
  return (
    <>
      {items.length === 0 ? empty : <DataTable label="Events" columns={COLUMNS} rows={items} rowKey={({ id }) => id} />}
      {(total > 0 || cursor || nextCursor) && (
        <div className="flex flex-wrap items-center justify-between gap-2 border-t px-4 py-2">
          <p className="text-[13px] text-dim">
            {!totalIsExact && "At least "}
            {count(total, "event")}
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
      )}
    </>
  );
}
