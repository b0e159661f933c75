"use client";

import { CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { ClusterTag, useCluster } from "@/components/clusters";
import { useSources } from "@/components/data/use-sources";
import { Difference } from "@/components/findings/difference";
import { withShortIds } from "@/components/ui/short-id";
import { paths } from "@/components/paths";
import { Card } from "@/components/ui/card";
import { Link } from "@/components/ui/link";
import { VERDICT_LOOKS } from "@/components/ui/verdict";
import { FINDING_VERDICTS, VERDICTS, type Verdict } from "@/server/model/finding";
import { count, formatBytes } from "@/server/model/words";
import type { Sum, Tally } from "@/server/views/tally";
import type { TroubleSection } from "@/server/views/trouble-map";

const HEALTHY = VERDICTS.filter((verdict) => !FINDING_VERDICTS.some((each) => each === verdict));

function listOf(verdict: Verdict, group?: string): string {
  return paths.volumes({ by: "claim", view: "table", group, verdict });
}

function describeSum({ count: volumes, bytes }: Pick<Sum, "count" | "bytes">): string {
  return `${count(volumes, "volume")}, ${formatBytes(bytes)}`;
}

interface TileProps {
  tile: TroubleSection["tiles"][number];
  verdict: Verdict;
  /** The capacity that fills a bar. */
  largest: number;
}

function Tile({ tile, verdict, largest }: TileProps): ReactNode {
  const { title, source, cluster, bytes } = tile;
  const isOne = "id" in tile;
  const note = isOne ? [tile.namespace, tile.kind].filter(Boolean).join(" · ") : count(tile.count, "volume");
  return (
    <li className="flex min-w-0">
      <Link
        href={isOne ? paths.volume(tile.id) : listOf(verdict, tile.group)}
        title={isOne ? [title, tile.reason].filter(Boolean).join(": ") : title}
        className="map-tile"
      >
        <span className="flex items-baseline justify-between gap-x-2 @max-md:flex-wrap">
          <span className="line-clamp-2 text-[13px] font-medium wrap-anywhere text-ink">{withShortIds(title)}</span>{" "}
          <span className="whitespace-nowrap tabular-nums">{bytes === null ? "size unknown" : formatBytes(bytes)}</span>
        </span>{" "}
        <span className="flex flex-wrap items-center justify-between gap-x-2">
          <span className="truncate">{note}</span> <ClusterTag source={source} cluster={cluster} />
        </span>
        <span
          className="absolute bottom-0 left-0 h-0.75 bg-tone-fill"
          style={{ width: `${((100 * (bytes ?? 0)) / largest).toFixed(1)}%` }}
        />
      </Link>
    </li>
  );
}

function Section({ section, sum, largest }: { section: TroubleSection; sum?: Sum; largest: number }): ReactNode {
  const { verdict, tiles, whole } = section;
  const { label, tone, icon: Icon } = VERDICT_LOOKS[verdict];
  return (
    <div data-tone={tone}>
      <div className="mb-1.5 flex flex-wrap items-center gap-x-2 text-[13px]">
        <h3 className="flex items-center gap-1.5 caps text-tone">
          <Icon className="size-3.5 stroke-[2.25]" />
          {label}
        </h3>
        {!whole && <span className="text-xs text-dim">the largest of</span>}
        {sum && (
          <Link href={listOf(verdict)} className="link leading-6 text-soft">
            {describeSum(sum)}
          </Link>
        )}
      </div>
      <ul aria-label={label} className="grid grid-cols-2 gap-1 @2xl:grid-cols-3 @4xl:grid-cols-4 @5xl:grid-cols-5">
        {tiles.map((tile) => (
          <Tile key={"id" in tile ? tile.id : tile.group} tile={tile} verdict={verdict} largest={largest} />
        ))}
      </ul>
    </div>
  );
}

function NoTrouble(): ReactNode {
  const { cluster } = useCluster();
  return useSources().complete ? (
    <p className="flex items-center gap-2 text-soft">
      <CircleCheck className="text-accent" /> No volume needs attention{cluster && ` in ${cluster}`}.
    </p>
  ) : (
    <p className="text-soft">None so far. Not everything has been read, so there may be some.</p>
  );
}

/** Each volume that needs attention by name or by namespace, and the healthy ones in a line. */
export function TroubleMap({ sections, tally }: { sections: TroubleSection[]; tally: Tally }): ReactNode {
  const sums = VERDICTS.flatMap((verdict) => tally[verdict] ?? []);
  if (sums.length === 0) return null;
  const total = (key: "count" | "bytes"): number => sums.reduce((all, sum) => all + sum[key], 0);
  const largest = Math.max(1, ...sections.flatMap(({ tiles }) => tiles.map(({ bytes }) => bytes ?? 0)));
  return (
    <Card
      title="Where the trouble is"
      actions={
        <Link href={paths.volumes({ by: "claim" })} className="link">
          All {describeSum({ count: total("count"), bytes: total("bytes") })}
        </Link>
      }
    >
      <div className="@container space-y-3 px-4 py-3">
        {sections.length === 0 && <NoTrouble />}
        {sections.map((section) => (
          <Section key={section.verdict} section={section} sum={tally[section.verdict]} largest={largest} />
        ))}
        {sections.length > 0 && (
          <p className="text-xs text-dim">
            A tile is one volume, or several in one namespace. Only its bar shows capacity.
          </p>
        )}
        <Difference beside="volumes" filters={{ verdict: "orphan" }} className="text-xs!" />
      </div>
      <ul aria-label="Healthy" className="flex flex-wrap gap-x-5 border-t bg-sunken px-4 py-2 text-[13px] empty:hidden">
        {HEALTHY.toReversed().map((verdict) => {
          const [sum, { label, icon: Icon }] = [tally[verdict], VERDICT_LOOKS[verdict]];
          return (
            sum && (
              <li key={verdict}>
                <Link href={listOf(verdict)} className="flex h-6 items-center gap-1.5 text-dim hover:text-accent">
                  <Icon className="size-3.5" />
                  {label}: {describeSum(sum)}
                </Link>
              </li>
            )
          );
        })}
      </ul>
    </Card>
  );
}
