"use client";

import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { read } from "@/components/data/client";
import { Button } from "@/components/ui/button";
import { Tooltip } from "@/components/ui/tooltip";
import { MOST_IN_A_BATCH } from "@/server/model/limits";
import { formatNumber, listOf } from "@/server/model/words";
import type { InputOf, OutputOf } from "@/server/operations";
import type { FindingRow } from "@/server/views/finding-row";
import type { Selected } from "./batch";
import { FindingItem } from "./finding-item";

export type Selection = ReadonlyMap<string, Selected>;

interface FindingListProps {
  findings: FindingRow[];
  total: number;
  filters: InputOf<"findings.selectAll">;
  selection: Selection;
  setSelection: (selection: Selection) => void;
}

function sayWhatIsLeftOut({ noRemedy, idleUnknown, overLimit }: OutputOf<"findings.selectAll">["leftOut"]): void {
  const parts = [
    idleUnknown > 0 && `${formatNumber(idleUnknown)} whose idle time is not known yet (select those one by one)`,
    noRemedy > 0 && `${formatNumber(noRemedy)} with no remedy`,
    overLimit > 0 && `${formatNumber(overLimit)} beyond what one plan holds`,
  ].filter((part) => part !== false);
  if (parts.length > 0) toast(`Left out: ${listOf(parts)}.`, { id: "left-out", position: "top-center" });
}

export function FindingList({ findings, total, filters, selection, setSelection }: FindingListProps): ReactNode {
  const remediable = findings.filter(({ remedies }) => remedies.length > 0);
  // What may have been in use a moment ago is selected only by its own checkbox.
  const selectable = remediable.filter(({ idle }) => idle?.known !== false);
  const allSelected = selectable.length > 0 && selectable.every(({ id }) => selection.has(id));

  function select(items: readonly Selected[], on: boolean): void {
    const next = new Map(selection);
    for (const item of items) {
      if (on) next.set(item.id, item);
      else next.delete(item.id);
    }
    setSelection(next);
  }

  function selectPage(on: boolean): void {
    select(on ? selectable : findings, on);
    if (on)
      sayWhatIsLeftOut({
        noRemedy: findings.length - remediable.length,
        idleUnknown: remediable.length - selectable.length,
        overLimit: 0,
      });
  }

  const selectAll = useMutation({
    mutationFn: () => read("findings.selectAll", filters),
    onSuccess: ({ items, leftOut }) => {
      select(items, true);
      sayWhatIsLeftOut(leftOut);
    },
    onError: (error) => toast.error(error.message),
  });

  return (
    <>
      <div className="flex min-h-10 flex-wrap items-center gap-x-3 border-b bg-sunken px-4 py-1">
        <label className="mr-auto flex items-center gap-3 caps text-dim">
          <input type="checkbox" checked={allSelected} onChange={(event) => selectPage(event.target.checked)} />
          Select this page
        </label>
        <Button
          size="sm"
          variant="ghost"
          className="-mr-2"
          busy={selectAll.isPending}
          onClick={() => selectAll.mutate()}
        >
          {total > MOST_IN_A_BATCH ? `Select the first ${formatNumber(MOST_IN_A_BATCH)}` : "Select all matching"}
        </Button>
      </div>
      <ul aria-label="Findings" className="divide-y">
        {findings.map((finding) => {
          const noRemedy = finding.remedies.length === 0;
          const checkbox = (
            <Tooltip text={noRemedy && "It has no remedy that Unberth can run. See its evidence."}>
              <input
                type="checkbox"
                aria-label={`Select ${finding.name}`}
                aria-disabled={noRemedy || undefined}
                className="mt-0.5 aria-disabled:cursor-not-allowed aria-disabled:opacity-35"
                checked={selection.has(finding.id)}
                onChange={(event) => noRemedy || select([finding], event.target.checked)}
              />
            </Tooltip>
          );
          return <FindingItem key={finding.id} finding={finding} lead={checkbox} />;
        })}
      </ul>
    </>
  );
}
