"use client";

import type { ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { RemedyButton } from "@/components/plans/remedy-button";
import { Card } from "@/components/ui/card";
import type { ClaimClassView } from "@/server/extensions/volume-attributes-class/views/claim-view";
import type { VolumeRow } from "@/server/views/volume-row";
import { ClassPanel } from "./class-panel";
import { ExpansionCard } from "./expansion-card";

function NoClassCard({ view: { claim, summary } }: { view: ClaimClassView }): ReactNode {
  return (
    <Card title="VolumeAttributesClass" padded>
      <div className="flex flex-wrap items-center justify-between gap-3">
        <p className="text-soft">{summary}</p>
        <RemedyButton
          size="sm"
          remedy={{ playbook: "change-class", target: claim, title: "Set a VolumeAttributesClass" }}
        />
      </div>
    </Card>
  );
}

export function VolumeClassPanel({ volume: { head } }: { volume: VolumeRow }): ReactNode {
  const { source, namespace, name, kind } = head;
  const { data: view } = useOperation(
    "classes.claim",
    { source, namespace, name },
    { enabled: kind === "PersistentVolumeClaim" },
  );
  if (!view) return null;
  const hasStory = view.stage !== "settled" || view.sides.some((side) => side.name !== null);
  return (
    <>
      {view.expansion && <ExpansionCard claim={view.claim} expansion={view.expansion} />}
      {hasStory ? <ClassPanel view={view} /> : view.canTakeClass && <NoClassCard view={view} />}
    </>
  );
}
