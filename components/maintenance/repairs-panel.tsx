"use client";

import type { ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { RemedyButton } from "@/components/plans/remedy-button";
import { Card } from "@/components/ui/card";
import type { VolumeRow } from "@/server/views/volume-row";

export function RepairsPanel({ volume: { id } }: { volume: VolumeRow }): ReactNode {
  const { data } = useOperation("maintenance.repairs", { id });
  if (!data || data.remedies.length === 0) return null;
  return (
    <Card title="Reclaim policy" padded>
      <div className="flex flex-wrap items-center gap-2">
        <p className="mr-auto text-soft">
          <span className="font-medium text-ink">{data.policy}.</span>{" "}
          {data.policy === "Retain" ? "The data outlives its PVC." : "The data is destroyed once its PVC is gone."}
        </p>
        {data.remedies.map((remedy) => (
          <RemedyButton key={remedy.playbook} size="sm" remedy={remedy} />
        ))}
      </div>
    </Card>
  );
}
