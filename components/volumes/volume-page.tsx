"use client";

import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { useSources } from "@/components/data/use-sources";
import { paths } from "@/components/paths";
import { RemedyButton } from "@/components/plans/remedy-button";
import { Card, Properties } from "@/components/ui/card";
import { Columns } from "@/components/ui/columns";
import { CopyButton } from "@/components/ui/command";
import { PageHeader } from "@/components/ui/page-header";
import { Progress } from "@/components/ui/progress";
import { Failed, Loaded, Loading } from "@/components/ui/states";
import { Bytes, Money, TimeAgo } from "@/components/ui/values";
import { VerdictBadge } from "@/components/ui/verdict";
import { isFault } from "@/server/model/fault";
import { describeRef } from "@/server/model/ref";
import type { OutputOf } from "@/server/operations";
import { Chain } from "./chain";
import { kindOf } from "./columns";
import { IdleTime } from "./idle-time";
import { KeepButton } from "./keep-button";
import { volumePanels } from "./panels";
import { VolumeEvents, VolumeHistory } from "./volume-history";
import { VolumeEvidence, VolumeVerdict } from "./volume-verdict";

type Volume = OutputOf<"volumes.get">;

const PARENT = { label: "Volumes", href: paths.volumes() };

function copyable(text: string | null | undefined, what: string): ReactNode {
  return (
    text && (
      <span className="flex items-baseline justify-between gap-1 font-mono text-xs">
        {text}
        <span className="-my-1 self-start">
          <CopyButton text={text} label={`Copy the ${what}`} />
        </span>
      </span>
    )
  );
}

function Facts({ volume }: { volume: Volume }): ReactNode {
  const { bytes, bytesUsed, monthlyCost, idle, source, lastOwner } = volume;
  const used = bytesUsed !== null && (
    <div className="space-y-1.5">
      <Bytes value={bytesUsed} />
      {bytes && <Progress label="Used" value={bytesUsed} max={bytes} />}
    </div>
  );
  return (
    <Card title="Details" padded className="text-[13px]">
      <Properties
        items={[
          ["Size", <Bytes key="size" value={bytes} />],
          ["Used", used],
          [
            "Cost",
            monthlyCost !== null && (
              <>
                about <Money value={monthlyCost} />
              </>
            ),
          ],
          ["Class", volume.storageClass],
          ["Created", <TimeAgo key="created" at={volume.createdAt} />],
          ["Idle", idle && <IdleTime idle={idle} source={source} />],
          ["Last owner", lastOwner && describeRef(lastOwner)],
          ["Kept for", volume.keptFor],
          ["PV", copyable(volume.pv, "PV's name")],
          ["Disk", copyable(volume.disk, "disk's id")],
          ["UID", copyable(volume.head.uid, "UID")],
        ]}
      />
    </Card>
  );
}

function Detail({ volume }: { volume: Volume }): ReactNode {
  return (
    <>
      <PageHeader
        parent={PARENT}
        title={volume.name}
        badge={<VerdictBadge verdict={volume.verdict} />}
        description={[kindOf(volume), volume.namespace, volume.source].filter(Boolean).join(" · ")}
        actions={
          <>
            {volume.decisions.map((remedy) => (
              <RemedyButton key={remedy.title} remedy={remedy} />
            ))}
            <KeepButton volume={volume} />
          </>
        }
      />
      <VolumeVerdict volume={volume} />
      <Card title="From workload to disk">
        <Chain links={volume.chain} />
      </Card>
      {volumePanels.map((Panel, index) => (
        <Panel key={index} volume={volume} />
      ))}
      <Columns side={<Facts volume={volume} />}>
        <VolumeEvidence volume={volume} />
        <VolumeEvents events={volume.events} />
        <VolumeHistory targets={volume.auditTargets} />
      </Columns>
    </>
  );
}

export function VolumePage(): ReactNode {
  const [id] = useQueryState("id", { defaultValue: "" });
  const query = useOperation("volumes.get", { id }, { topics: ["volumes", "sources"] });
  const { syncing } = useSources();
  if (!isFault(query.error, "not-found"))
    return <Loaded query={query}>{(volume) => <Detail volume={volume} />}</Loaded>;
  // A volume's id is the reference key of its head, so its history outlives it.
  return (
    <>
      <PageHeader parent={PARENT} title={id.split("|").at(-1) || "Volume"} />
      <Card>{syncing.length > 0 ? <Loading /> : <Failed error={query.error} />}</Card>
      {id && <VolumeHistory targets={[id]} />}
    </>
  );
}
