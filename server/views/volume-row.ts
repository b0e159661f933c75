import type { VolumeEntry } from "@/server/findings/cache";
import { isScratch } from "@/server/inventory/scratch";
import { mayBeMoved } from "@/server/inventory/movability";
import { ownerKeepIn } from "@/server/inventory/owner-questions";
import { USE_UNKNOWN } from "@/server/inventory/unread-use";
import { isActor } from "@/server/model/actor";
import type { Verdict } from "@/server/model/finding";
import { isUnwantedInScope } from "@/server/model/out-of-sight";
import { qualifiedName, refOf, type Ref } from "@/server/model/ref";
import type { Idle } from "@/server/model/volume";
import { capitalize, listOf } from "@/server/model/words";
import { clusterOfVolume, knownCluster } from "./cluster-of";
import type { Viewer } from "./viewer";
import { actorsOf, describeHead, formerClaimOf, handleOf, lastOwnerOf, nameOf, titleOf } from "./volume-labels";
import { volumeUseOf, type VolumeUse } from "./volume-use";

/** A shared volume may have a thousand users. A row names these many, and counts the rest. */
const MOST_NAMED = 3;

export interface VolumeRow {
  id: string;
  source: string;
  /** The connected cluster that it is in or, for a cloud disk, is known to belong to. */
  cluster: string | null;
  /** The name of the top of its chain. */
  name: string;
  /** The name of its PVC, present or past, or of its actor. Failing that, `name`. */
  title: string;
  /** What the top of its chain is, in words: "PV of a deleted PVC". */
  what: string;
  namespace: string | null;
  /** The top of its chain. */
  head: Ref;
  claim: string | null;
  /** The last claim of a volume that has none now, as `namespace/name`. */
  formerClaim: string | null;
  pv: string | null;
  disk: string | null;
  verdict: Verdict;
  /** Why it has that verdict, in a few words. Null when it is simply in use. */
  reason: string | null;
  bytes: number | null;
  used: VolumeUse | null;
  monthlyCost: number | null;
  storageClass: string | null;
  nodes: string[];
  nodeCount: number;
  actors: Ref[];
  actorCount: number;
  /** The state and worker of the first of `actors`, when that is an actor and no pod's owner. */
  actorNote: string | null;
  /** The team that it belongs to. */
  owner: string | null;
  /** The workload or claim that last used it. */
  lastOwner: Ref | null;
  /** Null while it is in use, or may be. */
  idle: Idle | null;
  /** True when what would show its users could not be read. */
  useUnknown: boolean;
  /** True when it may be on a node though `nodes` is empty. */
  nodeUnknown: boolean;
  /** Why its holders cannot be overruled, if it is held and they cannot. */
  firmHold: string | null;
  /** Who said Keep for its owner, why, and until when. */
  ownerKeep: string | null;
  /** False if `move-volume` could never take it. */
  movable: boolean;
  createdAt: number | null;
}

function reasonFor({ volume, findings, usage, unreadUse }: VolumeEntry): string | null {
  if (findings[0]) return findings[0].title;
  if (isScratch(volume.head)) return "Temporary, for a run";
  if (usage.state === "in-use") return null;
  if (unreadUse) return USE_UNKNOWN;
  if (usage.state === "held")
    return listOf(
      usage.holders.map(({ title }) => title),
      1,
    );
  if (isUnwantedInScope(usage)) return "No holder in sight";
  return usage.state === "unwanted" ? "No holder, not yet an orphan" : "Could not read all that may want it";
}

export function volumeRow(entry: VolumeEntry, viewer: Viewer): VolumeRow {
  const { inventoryService } = viewer;
  const { volume, usage, unreadUse } = entry;
  const actors = actorsOf(volume);
  const actor = volume.users.find(({ ref }) => isActor(ref) && ref.uid === actors[0]?.uid);
  const firm = usage.state === "held" && !unreadUse ? usage.holders.find(({ overrulable }) => !overrulable) : undefined;
  const former = formerClaimOf(volume, inventoryService);
  return {
    id: volume.id,
    source: volume.head.source,
    cluster: knownCluster(clusterOfVolume(volume, inventoryService), viewer),
    name: nameOf(volume),
    title: titleOf(volume, inventoryService),
    what: describeHead(volume, inventoryService),
    namespace: volume.namespace,
    head: refOf(volume.head),
    claim: volume.claim?.name ?? null,
    formerClaim: former && qualifiedName(former),
    pv: volume.pv?.name ?? null,
    disk: handleOf(volume),
    verdict: entry.verdict,
    reason: reasonFor(entry),
    bytes: volume.bytes,
    used: volumeUseOf(volume, inventoryService.inventory()),
    monthlyCost: entry.monthlyCost,
    storageClass: volume.storageClass,
    nodes: volume.nodes.slice(0, MOST_NAMED),
    nodeCount: volume.nodes.length,
    actors: actors.slice(0, MOST_NAMED),
    actorCount: actors.length,
    actorNote: actor ? [capitalize(actor.state.toLowerCase()), actor.worker].filter(Boolean).join(" on ") : null,
    owner: entry.owner?.name ?? null,
    lastOwner: lastOwnerOf(volume, inventoryService),
    idle: usage.state === "in-use" || unreadUse ? null : usage.idle,
    useUnknown: unreadUse !== null,
    nodeUnknown: entry.unreadNodes,
    firmHold: firm ? `${firm.title} cannot be overruled. ${firm.reason}` : null,
    ownerKeep: ownerKeepIn(usage)?.reason ?? null,
    movable: mayBeMoved(volume),
    createdAt: volume.head.createdAt,
  };
}
