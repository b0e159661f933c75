"use client";

import { parseAsString, useQueryStates } from "nuqs";
import { useCallback, type ReactNode } from "react";
import { ClusterTag } from "@/components/clusters";
import { ContentsCard } from "@/components/contents/contents-card";
import { InspectButton } from "@/components/contents/inspect-button";
import { HowToPrice, noPriceFor } from "@/components/costs/price-hint";
import { useOperation, useSession } from "@/components/data/hooks";
import { RemedyButton } from "@/components/plans/remedy-button";
import { AskOwnerButton } from "@/components/questions/ask-owner-button";
import { mayAskAfter, QuestionCallout } from "@/components/questions/question-brief";
import { Namesakes } from "@/components/timeline/namesakes";
import { Card, Properties } from "@/components/ui/card";
import { Columns } from "@/components/ui/columns";
import { copyable } from "@/components/ui/command";
import { PageHeader } from "@/components/ui/page-header";
import { Loaded } from "@/components/ui/states";
import { Bytes, Money, TimeAgo } from "@/components/ui/values";
import { VerdictBadge } from "@/components/ui/verdict";
import { isFault } from "@/server/model/fault";
import type { OutputOf } from "@/server/operations";
import { Chain } from "./chain";
import { ExpandButton } from "./expand-button";
import { IdleTime } from "./idle-time";
import { KeepButton } from "./keep-button";
import { volumePanels } from "./panels";
import { SpaceCard } from "./used";
import { Followed, VolumeGone, VOLUMES_LINK } from "./volume-gone";
import { VolumeEvents, VolumeHistory } from "./volume-history";
import { VolumeLabels } from "./volume-labels";
import { VolumeOwner } from "./volume-owner";
import { VolumeEvidence, VolumeVerdict } from "./volume-verdict";
import { VolumeYaml } from "./volume-yaml";

type Volume = OutputOf<"volumes.get">;

/** In the page's header, but under the details of an orphan, whose page leads with looking, keeping and deleting. */
function Changes({ volume }: { volume: Volume }): ReactNode {
  return (
    <>
      <ExpandButton volume={volume} />
      {volume.movable && <RemedyButton remedy={{ playbook: "move-volume", target: volume.head, title: "Move…" }} />}
    </>
  );
}

function Facts({ volume }: { volume: Volume }): ReactNode {
  const { bytes, monthlyCost, idle, source, disk, chain } = volume;
  const isInChain = chain.some(({ items }) => items.some(({ name }) => name === disk));
  const hasOwners = useSession()?.hasOwners;
  return (
    <Card title="Details" padded className="text-[13px]">
      <Properties
        items={[
          ["Size", <Bytes key="size" value={bytes} />],
          [
            "Cost",
            monthlyCost === null ? (
              volume.missingPrices && noPriceFor(volume.missingPrices)
            ) : (
              <>
                about <Money value={monthlyCost} />
              </>
            ),
          ],
          ["Owner", hasOwners && <VolumeOwner key="owner" volume={volume} />],
          ["StorageClass", volume.storageClass],
          [volume.zones.length > 1 ? "Zones" : "Zone", volume.zones.join(", ") || null],
          ["Created", <TimeAgo key="created" at={volume.createdAt} />],
          ["Idle", idle && <IdleTime idle={idle} source={source} />],
          ["Kept for", volume.holders.length === 0 && volume.keptFor],
          ["Disk id", !isInChain && copyable(disk, "disk's id")],
          ["UID", copyable(volume.head.uid, "UID")],
        ]}
      />
      {volume.missingPrices && (
        <div className="mt-4">
          <HowToPrice missing={volume.missingPrices} />
        </div>
      )}
      {volume.verdict === "orphan" && (
        <div className="mt-4 flex flex-wrap gap-2 empty:hidden">
          <Changes volume={volume} />
        </div>
      )}
    </Card>
  );
}

function Detail({ volume, from }: { volume: Volume; from: string | null }): ReactNode {
  return (
    <>
      <PageHeader
        parent={VOLUMES_LINK}
        title={volume.title}
        badge={<VerdictBadge verdict={volume.verdict} />}
        description={
          <>
            {[volume.what, volume.namespace && `namespace ${volume.namespace}`].filter(Boolean).join(" · ")}{" "}
            <ClusterTag source={volume.source} cluster={volume.cluster} />
          </>
        }
        actions={
          <>
            {volume.decisions.map((remedy) => (
              <RemedyButton key={remedy.title} remedy={remedy} />
            ))}
            <InspectButton volume={volume} />
            {volume.verdict !== "orphan" && <Changes volume={volume} />}
            {volume.owner && volume.idle && volume.live && mayAskAfter(volume.question) && (
              <AskOwnerButton volumeIds={[volume.id]} />
            )}
            <KeepButton volume={volume} />
          </>
        }
      />
      {from && <Followed from={from} volume={volume} />}
      <VolumeVerdict volume={volume} />
      <Namesakes id={volume.id} createdAt={volume.createdAt} />
      {volume.question && <QuestionCallout brief={volume.question} />}
      <Card title="From workload to disk">
        <Chain links={volume.chain} />
      </Card>
      {volumePanels.map((Panel, index) => (
        <Panel key={index} volume={volume} />
      ))}
      <Columns
        side={
          <>
            <SpaceCard volume={volume} />
            <Facts volume={volume} />
            <VolumeLabels labels={volume.labels} />
          </>
        }
      >
        <ContentsCard target={volume.head} />
        <VolumeEvidence volume={volume} />
        <VolumeEvents events={volume.events} />
        {volume.hasYaml && <VolumeYaml key={`yaml ${volume.head.uid}`} id={volume.id} />}
        <VolumeHistory key={volume.head.uid} id={volume.id} targets={volume.auditTargets} />
      </Columns>
    </>
  );
}

const ADDRESS = { id: parseAsString.withDefault(""), from: parseAsString };

/** `from` is the id that the page was opened on, once it has followed the volume to another. */
export function VolumePage(): ReactNode {
  const [{ id, from }, setAddress] = useQueryStates(ADDRESS);
  const query = useOperation("volumes.get", { id }, { topics: ["volumes", "sources", "questions"] });
  const follow = useCallback((next: string) => void setAddress({ id: next, from: from ?? id }), [setAddress, from, id]);
  if (!isFault(query.error, "not-found"))
    return <Loaded query={query}>{(volume) => <Detail volume={volume} from={from} />}</Loaded>;
  // The last answer outlasts the error that followed it.
  return (
    <VolumeGone
      key={id}
      ids={from ? [from, id] : [id]}
      links={query.data?.links ?? []}
      uid={query.data?.head.uid}
      error={query.error}
      onFollow={follow}
    />
  );
}
