"use client";

import type { ReactNode } from "react";
import { COPY_COLUMNS } from "@/components/bin/columns";
import { paths } from "@/components/paths";
import { Remedies } from "@/components/plans/remedy-button";
import { Callout } from "@/components/ui/callout";
import { Card, Properties } from "@/components/ui/card";
import { Columns } from "@/components/ui/columns";
import { copyable } from "@/components/ui/command";
import { DataTable } from "@/components/ui/data-table";
import { PageHeader } from "@/components/ui/page-header";
import { Bytes } from "@/components/ui/values";
import { VERDICT_LOOKS } from "@/components/ui/verdict";
import { VolumeHistory } from "@/components/volumes/volume-history";
import { refKey } from "@/server/model/ref";
import { linkOfPageId } from "@/server/model/volume-address";
import type { OutputOf } from "@/server/operations";
import { HowItWent } from "./how-it-went";
import { LastManifests } from "./last-manifests";
import { Namesakes } from "./namesakes";
import { DeletedBadge } from "./volume-name";
import { Time } from "./when";

type Recorded = OutputOf<"timeline.volume">;

function Facts({ volume }: { volume: Recorded }): ReactNode {
  const { claim, pv, diskId, driver, storageClass, bytes, owner, reclaimPolicy, createdAt } = volume;
  return (
    <Card title="As last seen" padded className="text-[13px]">
      <Properties
        items={[
          ["PVC", copyable(claim, "PVC's name")],
          ["PV", copyable(pv, "PV's name")],
          ["Disk", copyable(diskId, "disk's id")],
          ["Driver", driver],
          ["StorageClass", storageClass],
          ["Size", bytes !== null && <Bytes value={bytes} />],
          ["Owner", owner],
          ["Reclaim policy", reclaimPolicy],
          ["Created", createdAt !== null && <Time at={createdAt} />],
        ]}
      />
    </Card>
  );
}

/** The page of a volume that only the timeline still knows. */
export function RecordedPage({ volume }: { volume: Recorded }): ReactNode {
  const { id, deleted, namespace, source, findings, copies, links } = volume;
  return (
    <>
      <PageHeader
        parent={{ label: "Timeline", href: paths.timeline({ view: deleted ? "deleted" : null }) }}
        title={linkOfPageId(id).name}
        badge={deleted && <DeletedBadge />}
        description={[namespace, source].filter(Boolean).join(" · ")}
      />
      <HowItWent volume={volume} />
      {findings.map(({ id: key, verdict, title, summary, nextStep, remedies }) => (
        <Callout key={key} tone={VERDICT_LOOKS[verdict].tone} icon={VERDICT_LOOKS[verdict].icon} title={title}>
          <p>{summary}</p>
          {nextStep && <p className="text-ink">{nextStep}</p>}
          <div className="flex flex-wrap gap-2 py-1 empty:hidden">
            <Remedies remedies={remedies} />
          </div>
        </Callout>
      ))}
      <Namesakes id={id} createdAt={volume.createdAt} />
      {copies.length > 0 && (
        <Card title={copies.length > 1 ? "Safety copies" : "Safety copy"}>
          <DataTable
            stacked
            label="Safety copies"
            columns={COPY_COLUMNS}
            rows={copies}
            rowKey={({ target }) => refKey(target)}
          />
        </Card>
      )}
      <Columns sideFirst side={<Facts volume={volume} />}>
        <VolumeHistory id={id} targets={[...new Set(links.map(refKey))]} />
        <LastManifests manifests={volume.manifests} />
      </Columns>
    </>
  );
}
