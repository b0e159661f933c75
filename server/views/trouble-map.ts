import type { VolumeEntry } from "@/server/findings/cache";
import { FINDING_VERDICTS, type Verdict } from "@/server/model/finding";
import { clusterOfVolume, knownCluster } from "./cluster-of";
import { firstBy } from "./order";
import { sumOfVolumes } from "./tally";
import type { Viewer } from "./viewer";
import { gather, type GroupedVolumes } from "./volume-groups";
import { volumeTile, type VolumeTile } from "./volume-tile";

/** In the whole map, and so few that each has room for its name. */
const MOST_TILES = 36;
/** A verdict with no more volumes than this names each one. */
const FEW = 6;

/** The volumes of one verdict in one namespace. */
export interface NamespaceTile {
  /** The key of its group, by PVC. */
  group: string;
  title: string;
  source: string;
  cluster: string | null;
  count: number;
  bytes: number;
}

export interface TroubleSection {
  verdict: Verdict;
  /** The largest first. */
  tiles: (VolumeTile | NamespaceTile)[];
  /** False when some of its volumes are on no tile. */
  whole: boolean;
}

function placesOf(entries: readonly VolumeEntry[], viewer: Viewer): GroupedVolumes[] {
  return entries.length > FEW
    ? gather(entries, "claim", viewer)
    : entries.flatMap((entry) => gather([entry], "claim", viewer));
}

/** An equal part of the tiles for each verdict. What one does not need goes to the others. */
function mostForEach(needs: readonly number[]): number {
  let left = MOST_TILES;
  for (const [at, need] of needs.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (needs.length - at));
    if (need > share) return share;
    left -= need;
  }
  return MOST_TILES;
}

function tileOf({ group, entries, bytes }: GroupedVolumes, viewer: Viewer): VolumeTile | NamespaceTile {
  const [first] = entries;
  if (first && entries.length === 1) return volumeTile(first, viewer);
  // The disks of one cloud account may be those of several clusters.
  const clusters = new Set(entries.map(({ volume }) => clusterOfVolume(volume, viewer.inventoryService)));
  const cluster = clusters.size === 1 ? knownCluster([...clusters][0] ?? null, viewer) : null;
  return { group: group.key, title: group.title, source: group.source, cluster, count: entries.length, bytes };
}

/** Where the volumes that need attention are, in a bounded number of tiles. */
export function troubleMap(viewer: Viewer): TroubleSection[] {
  const byVerdict = new Map<Verdict, VolumeEntry[]>(FINDING_VERDICTS.map((verdict) => [verdict, []]));
  for (const entry of viewer.volumes()) byVerdict.get(entry.verdict)?.push(entry);
  const sections = [...byVerdict].flatMap(([verdict, entries]) =>
    entries.length > 0 ? { verdict, sum: sumOfVolumes(entries), places: placesOf(entries, viewer) } : [],
  );
  const most = mostForEach(sections.map(({ places }) => places.length));
  return sections.map(({ verdict, sum, places }) => {
    // A thousand small volumes earn a tile, and so does one huge one.
    const weightOf = ({ entries, bytes }: GroupedVolumes): number =>
      entries.length / sum.count + bytes / Math.max(sum.bytes, 1);
    const drawn = firstBy(
      places,
      most,
      (a, b) => weightOf(b) - weightOf(a) || (a.group.key < b.group.key ? -1 : 1),
    ).slice(0, most);
    return {
      verdict,
      tiles: drawn.toSorted((a, b) => b.bytes - a.bytes).map((place) => tileOf(place, viewer)),
      whole: drawn.length === places.length,
    };
  });
}
