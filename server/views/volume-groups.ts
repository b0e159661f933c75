import type { VolumeEntry } from "@/server/findings/cache";
import { isNodeReady, Nodes } from "@/server/model/kubernetes/cluster";
import { groupersIn, type Group, type Grouping } from "./grouping";
import { byIdentity } from "./memo";
import { isNearlyFull, nodeAttachments, type NodeAttachments } from "./node-attachments";
import { firstBy } from "./order";
import { tallyOf, type Tally } from "./tally";
import type { Viewer } from "./viewer";
import { URGENCY } from "./volume-order";
import { volumeTile, type VolumeTile } from "./volume-tile";

/** How many volumes a card names. Healthy ones only fill up a card that would otherwise be bare. */
const MOST_TROUBLED = 5;
const FILLED_TO = 3;

export interface GroupedVolumes {
  group: Group;
  /** Most urgent first, then largest. */
  entries: VolumeEntry[];
  bytes: number;
  /** How many of them are neither held nor in use. */
  troubled: number;
}

export type NodeState = "ready" | "cordoned" | "not-ready" | "gone";

export interface GroupCard extends Group {
  count: number;
  bytes: number;
  tally: Tally;
  /** Its most urgent volumes. `tally` has them all. */
  tiles: VolumeTile[];
  /** Null for other cards, and where the nodes could not be read. */
  nodeState: NodeState | null;
  /** Null for other cards, for a node that is gone, and for someone limited to namespaces. */
  attachments: NodeAttachments | null;
}

export function gather(entries: readonly VolumeEntry[], by: Grouping, { inventoryService }: Viewer): GroupedVolumes[] {
  const gathered = new Map<string, GroupedVolumes>();
  const groupsOfVolume = groupersIn(inventoryService.registry)[by];
  for (const entry of entries) {
    const bytes = entry.volume.bytes ?? 0;
    const troubled = Number(URGENCY[entry.verdict] < URGENCY.held);
    for (const group of groupsOfVolume(entry)) {
      const found = gathered.get(group.key);
      if (!found) {
        // By actor, most groups stay at one entry, and a push onto an empty list would make room for seventeen.
        gathered.set(group.key, { group, entries: [entry], bytes, troubled });
        continue;
      }
      found.entries.push(entry);
      found.bytes += bytes;
      found.troubled += troubled;
    }
  }
  return [...gathered.values()];
}

/** Puts node-9 before node-10, as a collator would, at a tenth of its cost. */
const sortNameOf = byIdentity(({ title, key }: Group): string =>
  [title.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(12, "0")), key].join(" "),
);

function rankOf({ group, entries, troubled }: GroupedVolumes, viewer: Viewer): number {
  if (troubled > 0 && entries[0]) return URGENCY[entries[0].verdict];
  const isTight = group.type === "node" && isNearlyFull(viewer, group.source, group.title, entries.length);
  return URGENCY.held + Number(!isTight);
}

/** Groups with a finding come first, then nodes near their attach limit. Held and in use rank alike. */
export function worstFirst(groups: readonly GroupedVolumes[], most: number, viewer: Viewer): GroupedVolumes[] {
  const ranked = groups.map((gathered) => ({
    gathered,
    rank: rankOf(gathered, viewer),
    name: sortNameOf(gathered.group),
  }));
  return firstBy(ranked, most, (a, b) => a.rank - b.rank || (a.name < b.name ? -1 : 1)).map(({ gathered }) => gathered);
}

export function volumeTally(entries: readonly VolumeEntry[]): Tally {
  return tallyOf(entries, ({ volume }) => volume.bytes);
}

export function nodeStateOf({ inventoryService }: Viewer, source: string, name: string): NodeState | null {
  if (inventoryService.facts.gap({ source, kind: Nodes })) return null;
  const node = inventoryService.inventory(source).at(source).get(Nodes, name);
  if (!node) return "gone";
  if (!isNodeReady(node)) return "not-ready";
  return node.spec.unschedulable ? "cordoned" : "ready";
}

export function groupCard({ group, entries, bytes, troubled }: GroupedVolumes, viewer: Viewer): GroupCard {
  const isNode = group.type === "node";
  const nodeState = isNode ? nodeStateOf(viewer, group.source, group.title) : null;
  const named = entries.slice(0, Math.max(Math.min(troubled, MOST_TROUBLED), FILLED_TO));
  return {
    ...group,
    count: entries.length,
    bytes,
    tally: volumeTally(entries),
    tiles: named.map((entry) => volumeTile(entry, viewer)),
    nodeState,
    attachments: isNode && nodeState !== "gone" ? nodeAttachments(viewer, group.source, group.title) : null,
  };
}
