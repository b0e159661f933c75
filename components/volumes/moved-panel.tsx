"use client";

import type { ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { RemedyButton } from "@/components/plans/remedy-button";
import { Card } from "@/components/ui/card";
import { TimeAgo } from "@/components/ui/values";
import type { MoveView } from "@/server/views/moved";
import type { VolumeRow } from "@/server/views/volume-row";

/** "fast, 1Gi". */
export function describeOther({ other: { storageClass, size } }: MoveView): string {
  return [storageClass || "no StorageClass", size].filter(Boolean).join(", ");
}

export function MovedPanel({ volume: { id } }: { volume: VolumeRow }): ReactNode {
  const move = useOperation("maintenance.repairs", { id }).data?.move;
  if (!move) return null;
  const isNew = move.direction === "from";
  return (
    <Card title={isNew ? "Moved here" : "Moved away"} padded>
      <div className="flex flex-wrap items-center gap-2">
        <p className="mr-auto flex-1 basis-64 text-soft wrap-anywhere">
          <span className="font-medium text-ink">
            The PVC moved {move.direction} PV {move.other.name} ({describeOther(move)}) <TimeAgo at={move.at} />.
          </span>{" "}
          {isNew ? "That PV is in the recycle bin, with" : "This PV keeps"} the data as it was then.
        </p>
        {move.restore && <RemedyButton size="sm" remedy={move.restore} />}
        {move.back && <RemedyButton size="sm" remedy={move.back} />}
      </div>
    </Card>
  );
}
