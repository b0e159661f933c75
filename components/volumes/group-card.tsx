"use client";

import { Boxes, Bot, CircleDashed, Folder, Server, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { ClusterTag } from "@/components/clusters";
import { withShortIds } from "@/components/ui/short-id";
import { paths } from "@/components/paths";
import { RemedyButton } from "@/components/plans/remedy-button";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import type { Tone } from "@/components/ui/tone";
import { Bytes } from "@/components/ui/values";
import { VERDICT_LOOKS } from "@/components/ui/verdict";
import { needsAttention, VERDICTS, type Verdict } from "@/server/model/finding";
import { count, formatBytes, formatNumber } from "@/server/model/words";
import type { GroupCard as Group, NodeState } from "@/server/views/volume-groups";
import type { VolumeTile } from "@/server/views/volume-tile";
import { AttachSlots } from "./attach-slots";

const ICONS: Partial<Record<Group["type"], LucideIcon>> = {
  node: Server,
  workload: Boxes,
  namespace: Folder,
  none: CircleDashed,
};

const NODE_FAULTS: Partial<Record<NodeState, { label: string; tone: Tone }>> = {
  cordoned: { label: "Cordoned", tone: "warning" },
  "not-ready": { label: "Not ready", tone: "danger" },
  gone: { label: "Gone", tone: "danger" },
};

function VolumeLine({ tile, withNamespace }: { tile: VolumeTile; withNamespace: boolean }): ReactNode {
  const { id, title, kind, namespace, verdict, reason, bytes } = tile;
  const { label, tone, icon: Icon } = VERDICT_LOOKS[verdict];
  const size = bytes === null ? "size unknown" : formatBytes(bytes);
  const prefix = withNamespace && namespace ? `${namespace}/` : "";
  const marked = needsAttention(verdict);
  return (
    <Link
      href={paths.volume(id)}
      title={prefix + title}
      aria-label={[title, label, size, reason].filter(Boolean).join(", ")}
      data-tone={marked ? tone : undefined}
      className={marked ? "map-tile" : "block rounded-sm px-2 text-xs leading-6 text-dim hover:bg-hover"}
    >
      <span className="flex items-baseline justify-between gap-2">
        <span className={marked ? "line-clamp-2 text-[13px] wrap-anywhere" : "truncate"}>
          {prefix}
          <span className={marked ? "font-medium text-ink" : "text-soft"}>{withShortIds(title)}</span>
          {kind && ` · ${kind}`}
        </span>
        <span className="whitespace-nowrap tabular-nums">{verdict === "held" ? `held · ${size}` : size}</span>
      </span>
      {marked && (
        <span className="flex items-center gap-1">
          <Icon className="size-3 stroke-[2.25] text-tone" />
          <span className="truncate">{reason ? `${label}: ${reason}` : label}</span>
        </span>
      )}
    </Link>
  );
}

export function GroupCard({ group, listOf }: { group: Group; listOf: (verdict?: Verdict) => string }): ReactNode {
  const { type, title, note, source, tally, tiles, nodeState, attachments } = group;
  // Any other type is some system's word for a namespace of actors.
  const Icon = ICONS[type] ?? Bot;
  const fault = nodeState && NODE_FAULTS[nodeState];
  const counted = tiles.length < group.count ? VERDICTS.filter((verdict) => tally[verdict]) : [];
  return (
    <li aria-label={title} className="flex min-w-0 flex-col gap-3 rounded-lg border bg-surface p-3.5">
      <div className="flex items-start gap-2.5">
        <Icon className="mt-0.5 text-dim" />
        <div className="min-w-0 flex-1">
          <h2 className="flex items-center gap-2 font-medium">
            <Link href={listOf()} title={title} className="truncate hover:text-accent">
              {title}
            </Link>
            {fault && <Badge tone={fault.tone}>{fault.label}</Badge>}
          </h2>
          <p className="mt-0.5 flex items-center gap-2 text-xs text-dim">
            <span className="truncate">{[count(group.count, "volume"), note].filter(Boolean).join(" · ")}</span>
            <ClusterTag source={source} />
          </p>
        </div>
        <Bytes value={group.bytes} />
      </div>
      {attachments && <AttachSlots attachments={attachments} />}
      <div className="flex flex-col gap-0.5">
        {tiles.map((tile) => (
          <VolumeLine key={tile.id} tile={tile} withNamespace={type === "node" || type === "none"} />
        ))}
      </div>
      <div className="mt-auto flex flex-wrap items-center gap-x-3 text-xs empty:hidden">
        {counted.map((verdict) => (
          <Link
            key={verdict}
            href={listOf(verdict)}
            data-tone={VERDICT_LOOKS[verdict].tone}
            className={`link leading-6 ${needsAttention(verdict) ? "font-medium text-tone" : "text-dim"}`}
          >
            {formatNumber(tally[verdict]?.count ?? 0)} {VERDICT_LOOKS[verdict].label.toLowerCase()}
          </Link>
        ))}
        {nodeState && (
          <RemedyButton
            size="sm"
            variant={fault ? "secondary" : "ghost"}
            className="ml-auto"
            remedy={{ playbook: "reclaim-node", target: { source, kind: "Node", name: title }, title: "Reclaim node" }}
          />
        )}
      </div>
    </li>
  );
}
