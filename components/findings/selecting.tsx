"use client";

import type { ReactNode } from "react";
import { toast } from "sonner";
import { read } from "@/components/data/client";
import { MOST_IN_A_BATCH } from "@/server/model/limits";
import { formatNumber, listOf } from "@/server/model/words";
import type { InputOf, OutputOf } from "@/server/operations";
import type { FindingGroup } from "@/server/views/finding-group-row";
import type { FindingRow } from "@/server/views/finding-row";
import type { Selected } from "./batch";

export type Filters = InputOf<"findings.selectAll">;
export type LeftOut = OutputOf<"findings.selectAll">["leftOut"];
export type Selection = ReadonlyMap<string, Selected>;

export interface Selecting {
  selection: Selection;
  select: (items: readonly Selected[], on: boolean) => void;
}

function sayWhatIsLeftOut(all: readonly LeftOut[]): void {
  const reasons: Record<keyof LeftOut, string> = {
    idleUnknown: "whose idle time is not known yet (select those one by one)",
    noRemedy: "with no remedy",
    overLimit: "beyond what one plan holds",
  };
  const parts = (Object.keys(reasons) as (keyof LeftOut)[]).flatMap((reason) => {
    const n = all.reduce((sum, each) => sum + each[reason], 0);
    return n > 0 ? `${formatNumber(n)} ${reasons[reason]}` : [];
  });
  if (parts.length > 0) toast(`Left out: ${listOf(parts)}.`, { id: "left-out", position: "top-center" });
}

/** Those that match and may be selected in bulk. It says what it leaves out. */
export async function readSelectable(lists: readonly Filters[], alsoLeftOut: LeftOut[] = []): Promise<Selected[]> {
  const answers = await Promise.all(lists.map((filters) => read("findings.selectAll", filters)));
  sayWhatIsLeftOut([...alsoLeftOut, ...answers.map(({ leftOut }) => leftOut)]);
  return answers.flatMap(({ items }) => items);
}

export function selectedIn({ id }: FindingGroup, selection: Selection): Selected[] {
  return [...selection.values()].filter(({ groupId }) => groupId === id);
}

/** Whether all of a group that its checkbox would select is selected. */
export function isWhollySelected(group: FindingGroup, selection: Selection): boolean {
  const inBulk = selectedIn(group, selection).filter(({ idle }) => idle?.known !== false);
  return group.selectable > 0 && inBulk.length >= Math.min(group.selectable, MOST_IN_A_BATCH);
}

interface CheckboxProps {
  label: string;
  checked: boolean;
  partly?: boolean;
  disabledReason: string | false;
  onChange: (on: boolean) => void;
}

export function RowCheckbox({ label, checked, partly = false, disabledReason, onChange }: CheckboxProps): ReactNode {
  return (
    <input
      type="checkbox"
      ref={(input) => {
        if (input) input.indeterminate = partly;
      }}
      aria-label={`Select ${label}`}
      aria-disabled={Boolean(disabledReason) || undefined}
      title={disabledReason || undefined}
      className="mt-px indeterminate:appearance-auto! aria-disabled:cursor-not-allowed aria-disabled:opacity-35 @4xl:mt-0"
      checked={checked}
      onChange={({ target }) => (disabledReason ? toast(disabledReason, { id: "disabled" }) : onChange(target.checked))}
    />
  );
}

export function FindingCheckbox({
  label,
  finding,
  groupId,
  selection,
  select,
}: Selecting & { label: string; finding: FindingRow; groupId?: string }): ReactNode {
  return (
    <RowCheckbox
      label={label}
      checked={selection.has(finding.id)}
      disabledReason={finding.remedies.length === 0 && "Unberth has no remedy for it. Open the row to see what to do."}
      onChange={(on) => select([{ ...finding, groupId }], on)}
    />
  );
}
