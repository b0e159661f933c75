import type { VolumeEntry } from "@/server/findings/cache";
import { ownerKeepIn } from "@/server/inventory/owner-questions";
import type { Verdict } from "@/server/model/finding";
import { NONE } from "@/server/model/page";
import { groupersIn, type Grouping } from "./grouping";
import type { SortKey } from "./order";
import { matcherFor } from "./text-search";
import type { Viewer } from "./viewer";
import { actorsOf, nameOf, searchTextOf, titleOf } from "./volume-labels";
import { URGENCY } from "./volume-order";
import { volumeUseOf } from "./volume-use";

export interface VolumeFilter {
  q?: string;
  verdict?: Verdict;
  source?: string;
  namespace?: string;
  owner?: string;
  by: Grouping;
  /** The key of one of the groups of `by`. */
  group?: string;
  /** Only what a holder has kept, unused, for longer than the grace period or for a time that is not known, or that its owner keeps. */
  idle?: boolean;
  /** Only what may be in use for all that could be read. */
  use?: "unknown";
}

function heldAndIdle({ inventoryService }: Viewer): (entry: VolumeEntry) => boolean {
  const nowIn = new Map(inventoryService.facts.sources().map(({ id }) => [id, inventoryService.inventory(id).now]));
  return ({ verdict, usage, volume }) =>
    verdict === "held" &&
    usage.state === "held" &&
    (ownerKeepIn(usage) !== undefined ||
      (usage.idle.since ?? 0) + inventoryService.settings.graceMs <= (nowIn.get(volume.head.source) ?? 0));
}

/** Older links have another title in the key of the volumes that nothing uses. */
export function currentGroupKey(group: string): string {
  return group.replace(/^(none\|.*\|)No actor$/, "$1No workload");
}

export function filterVolumes(
  viewer: Viewer,
  { q, verdict, source, namespace, owner, by, group, idle, use }: VolumeFilter,
): readonly VolumeEntry[] {
  if (!(q || verdict || namespace || owner || group || idle || use)) return viewer.volumes(source);
  const matches = matcherFor(q ?? "");
  const isIdle = heldAndIdle(viewer);
  const groupsOf = groupersIn(viewer.inventoryService.registry)[by];
  const wanted = group && currentGroupKey(group);
  return viewer
    .volumes(source)
    .filter(
      (entry) =>
        (!verdict || entry.verdict === verdict) &&
        (!namespace || (entry.volume.namespace ?? NONE) === namespace) &&
        (!owner || (entry.owner?.name ?? NONE) === owner) &&
        (!idle || isIdle(entry)) &&
        (!use || entry.unreadUse !== null) &&
        (!wanted || groupsOf(entry).some(({ key }) => key === wanted)) &&
        (!q || matches(searchTextOf(entry.volume, viewer.inventoryService) + (entry.owner?.name.toLowerCase() ?? ""))),
    );
}

export const VOLUME_SORTS: Record<string, SortKey<VolumeEntry, [Viewer]>> = {
  name: ({ volume }) => nameOf(volume),
  title: ({ volume }, { inventoryService }) => titleOf(volume, inventoryService),
  namespace: ({ volume }) => volume.namespace,
  owner: ({ owner }) => owner?.name ?? null,
  verdict: ({ verdict }) => URGENCY[verdict],
  size: ({ volume }) => volume.bytes,
  used: ({ volume }, { inventoryService }) => volumeUseOf(volume, inventoryService.inventory())?.share ?? null,
  cost: ({ monthlyCost }) => monthlyCost,
  class: ({ volume }) => volume.storageClass,
  // What has no node or no workload comes first, since that is where the orphans are.
  node: ({ volume }) => volume.nodes[0] ?? "",
  actor: ({ volume }) => actorsOf(volume)[0]?.name ?? "",
  idle: ({ usage, unreadUse }) =>
    usage.state !== "in-use" && !unreadUse && usage.idle.known && usage.idle.since !== null ? -usage.idle.since : null,
};
