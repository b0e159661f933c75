"use client";

import { parseAsInteger, useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { ClusterTag } from "@/components/clusters";
import { StateBadge } from "@/components/ui/badge";
import { DataTable, type Column } from "@/components/ui/data-table";
import { TimeAgo } from "@/components/ui/values";
import type { ListedEntry } from "@/server/audit/search";
import { EntryDialog } from "./entry-dialog";
import { OUTCOME_LOOKS } from "./outcome";

/** An entry opens in a dialog with an address of its own. */
export function AuditTable({ label, entries }: { label: string; entries: ListedEntry[] }): ReactNode {
  const [opened, open] = useQueryState("entry", parseAsInteger);
  const columns: Column<ListedEntry>[] = [
    {
      id: "sequence",
      header: "No.",
      from: "md",
      className: "w-0",
      cell: ({ sequence }) => <span className="font-mono text-xs text-dim">{sequence}</span>,
    },
    {
      id: "what",
      header: "What and why",
      className: "wrap-anywhere",
      cell: ({ sequence, summary, action, reason, who, at, claim, target }) => (
        <>
          <button type="button" onClick={() => void open(sequence)} className="text-left hover:text-accent">
            <span className="line-clamp-2">{summary}</span>
          </button>
          {claim && !summary.includes(claim) && <p className="mt-0.5 text-xs text-soft">PVC {claim}</p>}
          <p className="mt-0.5 line-clamp-1 text-xs text-dim">
            {target && (
              <>
                <ClusterTag source={target.source} />{" "}
              </>
            )}
            <span className="font-mono">{action}</span>
            {reason && ` · ${reason}`}
          </p>
          <p className="text-xs text-dim md:hidden">
            {who}, <TimeAgo at={at} />
          </p>
        </>
      ),
    },
    { id: "outcome", header: "Outcome", cell: ({ outcome }) => <StateBadge look={OUTCOME_LOOKS[outcome]} /> },
    { id: "who", header: "Who", from: "md", cell: ({ who }) => who },
    { id: "when", header: "When", from: "md", cell: ({ at }) => <TimeAgo at={at} /> },
  ];
  return (
    <>
      <DataTable label={label} columns={columns} rows={entries} rowKey={({ sequence }) => String(sequence)} />
      {opened !== null && <EntryDialog sequence={opened} onClose={() => void open(null)} />}
    </>
  );
}
