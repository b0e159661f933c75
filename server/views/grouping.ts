import type { Registry } from "@/server/extension-points/registry";
import type { VolumeEntry } from "@/server/findings/cache";
import { actorSystemsIn } from "@/server/inventory/actor-systems";
import { perRegistry } from "@/server/inventory/registered";
import { USE_UNKNOWN } from "@/server/inventory/unread-use";
import { uniqueBy } from "@/server/model/lists";
import { kindId, refKey, type Ref } from "@/server/model/ref";
import type { Volume } from "@/server/model/volume";
import { capitalize } from "@/server/model/words";
import { byIdentity } from "./memo";
import { actorsOf } from "./volume-labels";

export const GROUPINGS = ["node", "actor", "claim"] as const;
export type Grouping = (typeof GROUPINGS)[number];

/** A card that a volume is drawn on. */
export interface Group {
  key: string;
  source: string;
  /**
   * `none` gathers the volumes that have no node, no workload or no namespace. Any type but these four is an actor
   * system's `namespaceTerm`.
   */
  type: "node" | "workload" | "namespace" | "none" | (string & {});
  title: string;
  /** What it is, and where: "StatefulSet in shop". */
  note: string | null;
}

/** "None" is said only where it was read. */
export const WITHOUT: Record<Grouping, (entry: VolumeEntry) => string> = {
  node: ({ unreadNodes }) => (unreadNodes ? "Node unknown" : "On no node"),
  actor: ({ unreadUse }) => (unreadUse ? USE_UNKNOWN : "No workload"),
  claim: () => "No namespace",
};

function named(type: Group["type"], source: string, title: string, note: string | null = null): Group {
  return { key: `${type}|${source}|${title}`, source, type, title, note };
}

/** Actors come in thousands with a disk each, so a card for each would show nothing. */
function groupOfWorkload(workload: Ref, registry: Registry): Group {
  const { source, kind, namespace, name } = workload;
  const term = actorSystemsIn(registry).find(({ actors }) => actors.id === kindId(workload))?.namespaceTerm;
  if (term) return named(term, source, namespace ?? "", capitalize(term));
  return {
    ...named("workload", source, name, namespace ? `${kind} in ${namespace}` : kind),
    key: refKey({ source, kind, namespace, name }),
  };
}

const GROUPS: Record<Grouping, (volume: Volume, registry: Registry) => Group[]> = {
  node: ({ head, nodes, nodeSource }) => nodes.map((node) => named("node", nodeSource ?? head.source, node)),
  actor: (volume, registry) => actorsOf(volume).map((workload) => groupOfWorkload(workload, registry)),
  claim: ({ head, namespace }) => (namespace ? [named("namespace", head.source, namespace)] : []),
};

function grouper(by: Grouping, registry: Registry): (entry: VolumeEntry) => Group[] {
  return byIdentity((entry: VolumeEntry) => {
    const { volume } = entry;
    const groups = GROUPS[by](volume, registry);
    if (groups.length === 0) return [named("none", volume.head.source, WITHOUT[by](entry))];
    return groups.length === 1 ? groups : uniqueBy(groups, ({ key }) => key);
  });
}

/** The cards that a volume is on. A shared volume is on several. */
export const groupersIn = perRegistry((registry): Record<Grouping, (entry: VolumeEntry) => Group[]> => ({
  node: grouper("node", registry),
  actor: grouper("actor", registry),
  claim: grouper("claim", registry),
}));
