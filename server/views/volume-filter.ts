import type { VolumeEntry } from "@/server/findings/cache";
import { ownerKeepIn } from "@/server/inventory/owner-questions";
import type { Verdict } from "@/server/model/finding";
import { NONE, SMALLER_NAMESPACES } from "@/server/model/page";
import { splitCapacity } from "./capacity-map";
import { groupersIn, type Grouping } from "./grouping";
import type { SortKey } from "./order";
import { matcherFor } from "./text-search";
import type { Viewer } from "./viewer";
import { actorsOf, nameOf, searchTextOf } from "./volume-labels";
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
  /** Leaves out so many of the largest of each verdict: those that a card draws beside its tile of "8 more". */
  skip?: number;
}

function heldAndIdle({ inventoryService }: Viewer): (entry: VolumeEntry) => boolean {
  const nowIn = new Map(inventoryService.facts.sources().map(({ id }) => [id, inventoryService.inventory(id).now]));
  return ({ verdict, usage, volume }) =>
    verdict === "held" &&
    usage.state === "held" &&
    (ownerKeepIn(usage) !== undefined ||
      (usage.idle.since ?? 0) + inventoryService.settings.graceMs <= (nowIn.get(volume.head.source) ?? 0));
}

/** The keys of the groups that a filter's `group` stands for. */
export function groupKeys(viewer: Viewer, group: string): Set<string> {
  return new Set(group === SMALLER_NAMESPACES ? splitCapacity(viewer).small.map((each) => each.group.key) : [group]);
}

function withoutLargest(entries: readonly VolumeEntry[], skip: number): VolumeEntry[] {
  const passed: Partial<Record<Verdict, number>> = {};
  return entries.filter(({ verdict }) => (passed[verdict] = (passed[verdict] ?? 0) + 1) > skip);
}

export function filterVolumes(
  viewer: Viewer,
  { q, verdict, source, namespace, owner, by, group, idle, use, skip }: VolumeFilter,
): readonly VolumeEntry[] {
  const matches = matcherFor(q ?? "");
  const isIdle = heldAndIdle(viewer);
  const groupsOf = groupersIn(viewer.inventoryService.registry)[by];
  const keys = group && groupKeys(viewer, group);
  const matching = viewer
    .volumes(source)
    .filter(
      (entry) =>
        (!verdict || entry.verdict === verdict) &&
        (!namespace || (entry.volume.namespace ?? NONE) === namespace) &&
        (!owner || (entry.owner?.name ?? NONE) === owner) &&
        (!idle || isIdle(entry)) &&
        (!use || entry.unreadUse !== null) &&
        (!keys || groupsOf(entry).some(({ key }) => keys.has(key))) &&
        (!q || matches(searchTextOf(entry.volume, viewer.inventoryService) + (entry.owner?.name.toLowerCase() ?? ""))),
    );
  return skip ? withoutLargest(matching, skip) : matching;
}

export const VOLUME_SORTS: Record<string, SortKey<VolumeEntry, [Viewer]>> = {
  name: ({ volume }) => nameOf(volume),
  namespace: ({ volume }) => volume.namespace,
  owner: ({ owner }) => owner?.name ?? null,
  verdict: ({ verdict }) => URGENCY[verdict],
  size: ({ volume }) => volume.bytes,
  used: ({ volume }, { inventoryService }) => volumeUseOf(volume, inventoryService.inventory())?.share ?? null,
  cost: ({ monthlyCost }) => monthlyCost,
  class: ({ volume }) => volume.storageClass,
  // What has no node or no actor comes first, since that is where the orphans are.
  node: ({ volume }) => volume.nodes[0] ?? "",
  actor: ({ volume }) => actorsOf(volume)[0]?.name ?? "",
  idle: ({ usage, unreadUse }) =>
    usage.state !== "in-use" && !unreadUse && usage.idle.known && usage.idle.since !== null ? -usage.idle.since : null,
};
