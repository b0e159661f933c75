"use client";

import type { ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { paths } from "@/components/paths";
import { PolicyLink } from "@/components/plans/policy-link";
import { StateBadge } from "@/components/ui/badge";
import { Card, Properties } from "@/components/ui/card";
import { Command } from "@/components/ui/command";
import { DataTable, type Column } from "@/components/ui/data-table";
import { Dialog } from "@/components/ui/dialog";
import { Disclosure } from "@/components/ui/disclosure";
import { Link } from "@/components/ui/link";
import { Loaded } from "@/components/ui/states";
import { Absent, TimeText } from "@/components/ui/values";
import type { AuditEntry } from "@/server/model/audit";
import type { Json } from "@/server/model/json";
import { describeRef } from "@/server/model/ref";
import { changesBetween, type FieldChange } from "./changes";
import { OUTCOME_LOOKS } from "./outcome";

const className = "font-mono text-xs wrap-anywhere";
const show = (value: unknown): ReactNode => (value == null ? <Absent label="Not set" /> : JSON.stringify(value));

const CHANGE_COLUMNS: Column<FieldChange>[] = [
  { id: "field", header: "Field", className, cell: ({ path }) => path },
  { id: "before", header: "Before", className, cell: ({ before }) => show(before) },
  { id: "after", header: "After", className, cell: ({ after }) => show(after) },
];

function Manifest({ title, value, open }: { title: string; value: Json | undefined; open: boolean }): ReactNode {
  if (value == null) return null;
  return (
    <Disclosure summary={title} open={open}>
      <Command label={`Copy: ${title}`}>{JSON.stringify(value, null, 2)}</Command>
    </Disclosure>
  );
}

/** An act is two entries: the object before is on its intent, and the object after on its outcome. */
function useBefore({ before, outcome, action, runId, stepId, target, sequence }: AuditEntry): Json | undefined {
  const isOutcome = before == null && outcome !== "intended" && Boolean(runId && target?.uid);
  const filter = {
    run: runId,
    uid: target?.uid,
    action,
    outcome: "intended",
    cursor: String(sequence),
    limit: 1,
  } as const;
  const intent = useOperation("audit.list", filter, { topics: [], enabled: isOutcome }).data?.items[0];
  return before ?? (isOutcome && intent?.stepId === stepId ? intent?.before : undefined);
}

function Entry({ entry }: { entry: AuditEntry }): ReactNode {
  const { at, who, action, outcome, summary, reason, target, runId, planId, after, hash, previousHash } = entry;
  const before = useBefore(entry);
  const changes = before != null && after != null ? changesBetween(before, after) : [];
  const code = (text: string | undefined): ReactNode => text && <code className="font-mono text-xs">{text}</code>;
  return (
    <>
      <Properties
        items={[
          ["What", summary],
          ["Outcome", <StateBadge key="outcome" look={OUTCOME_LOOKS[outcome]} />],
          ["Who", who],
          ["Policy", entry.policy && <PolicyLink key="policy" {...entry.policy} />],
          ["Why", reason],
          ["When", <TimeText key="at" at={at} />],
          ["Action", code(action)],
          ["Object", target && `${describeRef(target)} in ${target.source}`],
          ["UID", code(target?.uid)],
          runId
            ? [
                "Run",
                <Link key="run" className="link" href={paths.run(runId)}>
                  Open the run
                </Link>,
              ]
            : [
                "Plan",
                planId && (
                  <Link className="link" href={paths.plan(planId)}>
                    Open the plan
                  </Link>
                ),
              ],
          ["Hash", code(hash)],
          ["Follows", code(previousHash)],
        ]}
      />
      {changes.length > 0 && (
        <Card>
          <DataTable label="What changed" columns={CHANGE_COLUMNS} rows={changes} rowKey={({ path }) => path} />
        </Card>
      )}
      <Manifest title="The object before" value={before} open={changes.length === 0} />
      <Manifest title="The object after" value={after} open={changes.length === 0} />
    </>
  );
}

export function EntryDialog({ sequence, onClose }: { sequence: number; onClose: () => void }): ReactNode {
  const query = useOperation("audit.get", { sequence }, { topics: [] });
  return (
    <Dialog wide title={`Audit entry ${sequence}`} onClose={onClose}>
      <Loaded query={query}>{(entry) => <Entry entry={entry} />}</Loaded>
    </Dialog>
  );
}
