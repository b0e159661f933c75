"use client";

import { Download } from "lucide-react";
import { parseAsInteger, useQueryState } from "nuqs";
import { useState, type ReactNode } from "react";
import { EntryDialog } from "@/components/audit/entry-dialog";
import { UnlinkedNotice, whileUnlinked } from "@/components/audit/unlinked-notice";
import { queryUrl } from "@/components/data/client";
import { useOperation } from "@/components/data/hooks";
import { paths } from "@/components/paths";
import { HistoryRow } from "@/components/timeline/history-row";
import { ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Link } from "@/components/ui/link";
import { Pager } from "@/components/ui/pager";
import { Loaded } from "@/components/ui/states";
import { TimeAgo } from "@/components/ui/values";
import { count } from "@/server/model/words";
import type { HistoryRow as Row } from "@/server/timeline/read/history-rows";
import type { VolumeDetail } from "@/server/views/volume-detail";

const PAGE_SIZE = 20;

export function VolumeEvents({ events }: Pick<VolumeDetail, "events">): ReactNode {
  if (events.length === 0) return null;
  return (
    <Card title="Warning events">
      <ul className="divide-y">
        {events.map(({ about, reason, message, count: times, at }, index) => (
          <li key={index} className="space-y-0.5 px-4 py-3 text-[13px] wrap-anywhere">
            <p className="font-medium">{reason}</p>
            <p className="text-soft">{message}</p>
            <p className="text-xs text-dim">
              {about} · {times > 1 && `${count(times, "time")}, last `}
              <TimeAgo at={at} />
            </p>
          </li>
        ))}
      </ul>
    </Card>
  );
}

function keyOf(row: Row): string {
  return `${row.kind} ${row.kind === "audit" ? row.sequence : row.kind === "gap" ? row.reason + row.since : row.id}`;
}

/** `id` is its page's. `targets` are the reference keys of its links, by which the audit trail finds it. */
export function VolumeHistory({ id, targets }: { id: string; targets: string[] }): ReactNode {
  const [page, setPage] = useState(1);
  const [opened, open] = useQueryState("entry", parseAsInteger);
  const paging = { limit: PAGE_SIZE, cursor: String((page - 1) * PAGE_SIZE) };
  const query = useOperation(
    "timeline.history",
    { id, ...paging },
    { topics: ["audit", "timeline", "sources"], keepPrevious: true, everyMs: whileUnlinked },
  );
  const actions = (
    <>
      <Link className="link mr-1" href={paths.audit({ volume: targets.join("\n") })}>
        In the audit trail
      </Link>
      {(["csv", "json"] as const).map((format) => (
        <ButtonLink key={format} size="sm" icon={Download} download href={queryUrl("timeline.export", { id, format })}>
          {format.toUpperCase()}
        </ButtonLink>
      ))}
    </>
  );
  return (
    <Card title="History" actions={Boolean(query.data?.total) && actions}>
      <div className="p-4 pb-0 empty:hidden">
        <UnlinkedNotice unlinked={query.data?.unlinked} />
      </div>
      <Loaded query={query}>
        {({ items, total }) =>
          total === 0 ? (
            <p className="p-4 text-[13px] text-dim">
              Nothing has been done to it through Unberth, and nothing else is on record.
            </p>
          ) : (
            <>
              <ol aria-label="History" className="py-2">
                {items.map((row) => (
                  <HistoryRow key={keyOf(row)} row={row} onOpen={(sequence) => void open(sequence)} />
                ))}
              </ol>
              <Pager list={{ page, paging, setPage }} total={total} />
            </>
          )
        }
      </Loaded>
      {opened !== null && <EntryDialog sequence={opened} onClose={() => void open(null)} />}
    </Card>
  );
}
