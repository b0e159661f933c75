"use client";

import type { ReactNode } from "react";
import { ClusterTag } from "@/components/clusters";
import { StateBadge } from "@/components/ui/badge";
import { CursorPager } from "@/components/ui/cursor-pager";
import { DataTable, type Column } from "@/components/ui/data-table";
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
          <VolumeLink volume={event.volume} /> <ClusterTag source={event.source} />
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
          <ClusterTag source={source} /> {[volume.owner, volume.deleted && "deleted"].filter(Boolean).join(" · ")}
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

export function EventList({ page, cursor, goTo, empty }: EventListProps): ReactNode {
  const { items } = page;
  return (
    <>
      {items.length === 0 ? empty : <DataTable label="Events" columns={COLUMNS} rows={items} rowKey={({ id }) => id} />}
      <CursorPager page={page} noun={["event"]} cursor={cursor} goTo={goTo} />
    </>
  );
}
