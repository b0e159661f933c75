"use client";

import { useState, type ReactNode } from "react";
import { useCannotPlan } from "@/components/data/hooks";
import { asksForQuarantine } from "@/components/plans/quarantine/in-place";
import { useOpenPlan } from "@/components/plans/remedy-button";
import { AskOwnerButton } from "@/components/questions/ask-owner-button";
import { Button } from "@/components/ui/button";
import { SelectFilter } from "@/components/ui/filters";
import { SelectionFrame } from "@/components/ui/selection-frame";
import { MOST_IN_A_BATCH } from "@/server/model/limits";
import { sumOfBytes } from "@/server/model/lists";
import { formatNumber } from "@/server/model/words";
import { batchOf, sharedPlaybooks, type Selected } from "./batch";

export function SelectionBar({ selected, clear }: { selected: Selected[]; clear: () => void }): ReactNode {
  const [wanted, setWanted] = useState("");
  const { open, busy } = useOpenPlan();
  const cannotPlan = useCannotPlan();
  const shared = sharedPlaybooks(selected);
  const playbook = shared.some(({ value }) => value === wanted) ? wanted : "";
  const request = batchOf(selected, playbook);
  if (!request) return null;
  const over = selected.length - MOST_IN_A_BATCH;
  const tooMany = over > 0 && `Take ${formatNumber(over)} off the selection.`;
  return (
    <SelectionFrame
      count={selected.length}
      bytes={sumOfBytes(selected)}
      clear={clear}
      note={
        over >= 0 &&
        `One plan holds at most ${formatNumber(MOST_IN_A_BATCH)}. ${tooMany || "For any others, select again once it has run, or narrow the list."}`
      }
    >
      <AskOwnerButton volumeIds={[...new Set(selected.flatMap(({ volumeId }) => volumeId ?? []))]} onAsked={clear} />
      <SelectFilter
        label="What to do with each"
        all="Recommended remedy"
        value={playbook}
        options={shared}
        onChange={setWanted}
      />
      <Button
        variant="primary"
        busy={busy}
        disabledReason={cannotPlan ?? tooMany}
        onClick={({ currentTarget }) => open(request, { opener: currentTarget, onApplied: clear })}
      >
        {asksForQuarantine(request) ? `Quarantine ${formatNumber(selected.length)}` : "Clean up as one plan"}
      </Button>
    </SelectionFrame>
  );
}
