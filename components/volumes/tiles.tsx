"use client";

import clsx from "clsx";
import type { ReactNode } from "react";
import { paths } from "@/components/paths";
import { Link } from "@/components/ui/link";
import { Tooltip } from "@/components/ui/tooltip";
import { VERDICT_LOOKS, VerdictBadge } from "@/components/ui/verdict";
import type { Verdict } from "@/server/model/finding";
import { formatBytes } from "@/server/model/words";
import type { Tile } from "@/server/views/volume-groups";
import { layOut, type Box } from "./tile-layout";
import { useSize } from "./use-size";

export function needsAttention(verdict: Verdict): boolean {
  return verdict !== "in-use" && verdict !== "held";
}

function TileLink({ tile, box, href }: { tile: Tile; box: Box; href: string }): ReactNode {
  const { label, tone, icon: Icon } = VERDICT_LOOKS[tile.verdict];
  const marked = needsAttention(tile.verdict);
  const size = tile.sizeUnknown ? "size unknown" : formatBytes(tile.bytes);
  const named = box.width >= 56 && box.height >= 22;
  const icon = tile.verdict !== "in-use" && (
    <Icon className={clsx("size-3 stroke-[2.25] text-tone", named && "mr-1 inline align-[-2px]")} />
  );
  const details = (
    <span className="block space-y-1">
      <span className="block font-medium">{tile.name}</span>
      <span className="flex items-center gap-2">
        <VerdictBadge verdict={tile.verdict} /> {size}
      </span>
      {tile.lastOwner && <span className="block text-dim">Last used by: {tile.lastOwner}</span>}
    </span>
  );
  return (
    <Tooltip text={details}>
      <Link
        href={href}
        style={box}
        data-tone={tone}
        aria-label={`${tile.name}, ${label}, ${size}`}
        // The keyboard stops at findings only. The table reaches the rest.
        tabIndex={marked ? undefined : -1}
        className={clsx(
          "absolute overflow-hidden rounded-[3px] bg-tone-tile text-[11px] leading-3.5 -outline-offset-1 ring-tone-fill ring-inset hover:ring-2",
          marked ? "font-medium text-ink ring-1" : "text-soft",
          tile.verdict === "unknown" && "hatched",
          named ? "px-1.5 py-1" : "grid place-items-center",
        )}
      >
        {named ? (
          <>
            <span className={box.height >= 54 ? "line-clamp-2 wrap-anywhere" : "block truncate"}>
              {icon}
              {tile.caption ?? tile.name}
            </span>
            {box.height >= 38 && (
              <span className="block truncate font-normal text-soft">
                {[marked && label, (!marked || box.width >= 100) && size].filter(Boolean).join(" · ")}
              </span>
            )}
          </>
        ) : (
          Math.min(box.width, box.height) >= 13 && icon
        )}
      </Link>
    </Tooltip>
  );
}

/** Volumes as tiles that fill the element, sized by capacity. `listOf` gives the list behind a tile of several. */
export function Tiles({
  tiles,
  listOf,
  className,
}: {
  tiles: Tile[];
  listOf: (verdict: Verdict, skip?: number) => string;
  className: string;
}): ReactNode {
  const [ref, size] = useSize();
  return (
    <div ref={ref} className={clsx("relative", className)}>
      {layOut(tiles, size, { gap: 2, leastArea: 520 }).map(({ item, box }) => (
        <TileLink
          key={item.id ?? item.verdict}
          tile={item}
          box={box}
          href={item.id ? paths.volume(item.id) : listOf(item.verdict, item.skip || undefined)}
        />
      ))}
    </div>
  );
}
