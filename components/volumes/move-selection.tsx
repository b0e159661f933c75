"use client";

import type { ReactNode } from "react";
import { RemedyButton } from "@/components/plans/remedy-button";
import type { Column } from "@/components/ui/data-table";
import { SelectionFrame } from "@/components/ui/selection-frame";
import { MOST_IN_A_MOVE } from "@/server/model/limits";
import { sumOfBytes } from "@/server/model/lists";
import { moveRequest } from "@/server/model/move";
import type { VolumeRow } from "@/server/views/volume-row";

interface Selection {
  selected: VolumeRow[];
  setSelected: (selected: VolumeRow[]) => void;
}

export function selectColumn({ selected, setSelected }: Selection): Column<VolumeRow> {
  return {
    id: "select",
    header: "",
    className: "w-0 pr-0!",
    cell: (volume) =>
      volume.movable && (
        <input
          type="checkbox"
          aria-label={`Select ${volume.title}`}
          className="block"
          checked={selected.some(({ id }) => id === volume.id)}
          onChange={({ target }) =>
            setSelected(target.checked ? [...selected, volume] : selected.filter(({ id }) => id !== volume.id))
          }
        />
      ),
  };
}

function whyNotOnePlan(selected: VolumeRow[]): string | false {
  if (new Set(selected.map(({ source }) => source)).size > 1) return "One plan moves the PVCs of one cluster.";
  return selected.length > MOST_IN_A_MOVE && `One plan moves at most ${MOST_IN_A_MOVE} PVCs.`;
}

export function MoveSelectionBar({ selected, setSelected }: Selection): ReactNode {
  const [first, ...others] = selected.map(({ head }) => head);
  if (!first) return null;
  const whyNot = whyNotOnePlan(selected);
  return (
    <SelectionFrame count={selected.length} bytes={sumOfBytes(selected)} clear={() => setSelected([])} note={whyNot}>
      <RemedyButton
        variant="primary"
        remedy={{ ...moveRequest(first, others), title: others.length > 0 ? "Move as one plan…" : "Move…" }}
        disabledReason={whyNot}
      />
    </SelectionFrame>
  );
}
