"use client";

import { Route } from "lucide-react";
import { useEffect, type ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { useSources } from "@/components/data/use-sources";
import { paths } from "@/components/paths";
import { RecordedPage } from "@/components/timeline/recorded-page";
import { Callout } from "@/components/ui/callout";
import { Card } from "@/components/ui/card";
import { DataTable } from "@/components/ui/data-table";
import { PageHeader } from "@/components/ui/page-header";
import { Failed, Loading } from "@/components/ui/states";
import { isFault } from "@/server/model/fault";
import { describeRef } from "@/server/model/ref";
import { linkOfPageId, parsePageId, pinnedId } from "@/server/model/volume-address";
import { capitalize } from "@/server/model/words";
import type { VolumeDetail } from "@/server/views/volume-detail";
import { VOLUME_COLUMNS } from "./columns";
import { VolumeHistory } from "./volume-history";

export const VOLUMES_LINK = { label: "Volumes", href: paths.volumes() };

const COLUMNS = [VOLUME_COLUMNS.name, VOLUME_COLUMNS.verdict, VOLUME_COLUMNS.idle, VOLUME_COLUMNS.size];

/** Says why the page is not about the object that it was opened on. */
export function Followed({ from: opened, volume }: { from: string; volume: VolumeDetail }): ReactNode {
  const from = parsePageId(opened).key;
  if (from === volume.id) return null;
  const was = capitalize(describeRef(linkOfPageId(from)));
  const now = describeRef({ ...volume.head, name: volume.name });
  if (volume.links.includes(from)) return <Callout tone="info" icon={Route} title={`${was} is now part of ${now}`} />;
  // Another claim may have taken over its PV or its disk, and must not pass for the one that was opened.
  if (!volume.auditTargets.includes(from))
    return (
      <Callout tone="warning" icon={Route} title={`This page was opened on ${describeRef(linkOfPageId(from))}`}>
        It has followed that storage to {now}, which is what you see here.
      </Callout>
    );
  return (
    <Callout tone="info" icon={Route} title={`${was} is gone, and its volume remains`}>
      This page has followed it to {now}.
    </Callout>
  );
}

interface GoneProps {
  /** The ids that the page has had, first to last. */
  ids: string[];
  /** The links that it last showed, which tell this volume from others that a claim of the same name has left. */
  links: string[];
  /** Of the top one. */
  uid: string | undefined;
  error: Error;
  onFollow: (id: string) => void;
}

/** No volume has the id now. Goes on to what is left of it, or else shows its record, which outlives it. */
export function VolumeGone({ ids, links, uid, error, onFollow }: GoneProps): ReactNode {
  const [first = "", last = first] = ids;
  const id = pinnedId(last, uid);
  const record = useOperation(
    "timeline.volume",
    { id },
    { topics: ["timeline", "volumes", "audit"], enabled: id !== "" },
  );
  const recorded = record.error ? undefined : record.data;
  const below = links.slice(1);
  const wanted = links.length > 0 ? (below.length > 0 ? below : links) : [last];
  const { data: left, isAwaited: isFollowing } = useOperation(
    "volumes.follow",
    { ids: wanted },
    { topics: ["volumes", "sources"] },
  );
  const { syncing } = useSources();
  const isRead = !isFollowing && (!record.isAwaited || id === "");
  // An earlier volume of the same name may be left, and must not pass for the one that was deleted.
  const successors = recorded?.deleted === false || !recorded ? (left ?? []) : [];
  const next = isRead && successors.length < 2 ? (recorded?.liveId ?? successors[0]?.id) : undefined;
  useEffect(() => {
    if (next && next !== last) onFollow(next);
  }, [next, last, onFollow]);

  const isAwaited = !isRead || next !== undefined || (syncing.length > 0 && !recorded?.deleted);
  if (recorded && !isAwaited && successors.length === 0) return <RecordedPage volume={recorded} />;
  const link = linkOfPageId(first);
  const failure = record.error && !isFault(record.error, "not-found") ? record.error : error;
  return (
    <>
      <PageHeader parent={VOLUMES_LINK} title={link.name || "Volume"} description={link.namespace || undefined} />
      {successors.length > 1 ? (
        <Card title={`${capitalize(describeRef(link))} is gone. These volumes once had it`}>
          <DataTable label="What is left" columns={COLUMNS} rows={successors} rowKey={(volume) => volume.id} />
        </Card>
      ) : (
        <Card>{isAwaited ? <Loading /> : <Failed error={failure} />}</Card>
      )}
      {id && !isAwaited && <VolumeHistory id={id} targets={[...new Set([...ids, ...links])]} />}
    </>
  );
}
