import { defineIndex } from "@/server/inventory/fact-index";
import type { Scope } from "@/server/inventory/inventory";
import { MOST_NAMED } from "@/server/inventory/links";
import { ownerRef } from "@/server/inventory/owners";
import { isOutOfSight } from "@/server/inventory/scope";
import type { KubeObject } from "@/server/model/kubernetes/object";
import { SnapshotContents, Snapshots, type Snapshot, type SnapshotContent } from "@/server/model/kubernetes/snapshots";
import { Claims, dataSourceOf, type Claim } from "@/server/model/kubernetes/storage";
import { uniqueBy } from "@/server/model/lists";
import { COPY_EXPIRES_ANNOTATION, KEEP_ANNOTATION } from "@/server/model/marks";
import { kindId, qualifiedName } from "@/server/model/ref";
import type { Holder } from "@/server/model/volume";
import { heldBy, heldByMark } from "./holder-source";
import { holderSources } from "./index";

/** Why nothing can be restored from a snapshot, or nothing could ask to. `source-gone` alone proves no disuse. */
export type Disuse = "content-gone" | "never-finished" | "source-gone" | "snapshot-gone";

/** The id of the holder that being one of our safety copies is. The copy's own expiry ends it. */
export const SAFETY_COPY_HOLDER = "safety-copy";

export function storedSnapshotOf({ spec, status }: SnapshotContent): string | undefined {
  return status.snapshotHandle ?? spec.source?.snapshotHandle;
}

function handleKey(content: SnapshotContent): string[] {
  const handle = storedSnapshotOf(content);
  return handle ? [`${content.spec.driver}:${handle}`] : [];
}

const contentsByHandle = defineIndex(SnapshotContents, handleKey);
const snapshotsByContent = defineIndex(Snapshots, ({ spec, status }) =>
  [status.boundVolumeSnapshotContentName ?? spec.source?.volumeSnapshotContentName ?? []].flat(),
);
const restoresBySnapshot = defineIndex(Claims, ({ namespace, spec, status }) => {
  const source = dataSourceOf({ spec });
  if (source?.kind !== Snapshots.kind || status.phase === "Bound") return [];
  return [qualifiedName({ namespace: source.namespace ?? namespace, name: source.name })];
});

export function isSnapshot(object: KubeObject): object is Snapshot {
  return kindId(object) === Snapshots.id;
}

export function contentOf({ spec, status }: Snapshot, cluster: Scope): SnapshotContent | undefined {
  const name = status.boundVolumeSnapshotContentName ?? spec.source?.volumeSnapshotContentName;
  return name ? cluster.get(SnapshotContents, name) : undefined;
}

/** The Pending claims that name this VolumeSnapshot as their source: those of `namespace`, or else of the whole cluster. */
export function pendingRestoresOf(
  snapshot: { namespace?: string; name: string },
  cluster: Scope,
  namespace?: string,
): Claim[] {
  return cluster
    .find(restoresBySnapshot, qualifiedName(snapshot), namespace)
    .filter(({ status }) => status.phase !== "Lost");
}

function contentsOfSameSnapshot(content: SnapshotContent, cluster: Scope): SnapshotContent[] {
  const most = cluster.inventory.isBrief ? MOST_NAMED : undefined;
  const inCluster = (each: Scope): SnapshotContent[] =>
    handleKey(content).flatMap((key) => each.find(contentsByHandle, key).slice(0, most));
  const elsewhere = cluster.inventory.optional(() => cluster.inventory.peers(content, "kubernetes").flatMap(inCluster));
  return [...inCluster(cluster), ...elsewhere].filter(({ uid }) => uid !== content.uid);
}

function commonHolders(object: KubeObject, cluster: Scope): Holder[] {
  const marks = { ...object.labels, ...object.annotations };
  return [
    ...(KEEP_ANNOTATION in marks ? [heldByMark("keep", "A keep mark", `It has ${KEEP_ANNOTATION}.`)] : []),
    ...(COPY_EXPIRES_ANNOTATION in marks
      ? [heldByMark(SAFETY_COPY_HOLDER, "The recycle bin", "It is a safety copy.")]
      : []),
    // The garbage collector deletes it when its owner goes.
    ...object.owners.map((owner) =>
      heldBy(ownerRef(cluster.inventory, object, owner), "This snapshot has an ownerReference to it."),
    ),
    ...holderSources(cluster.inventory.registry).flatMap((operator) => operator.holdsSnapshot?.(object, cluster) ?? []),
  ];
}

/** A content that has lost its VolumeSnapshot is all that could still serve a claim which asks for that. */
function restoresFrom(object: Snapshot | SnapshotContent, cluster: Scope): readonly Claim[] {
  if (isSnapshot(object)) return cluster.find(restoresBySnapshot, qualifiedName(object));
  const { namespace, name } = object.spec.volumeSnapshotRef ?? {};
  return name && !cluster.get(Snapshots, name, namespace) ? pendingRestoresOf({ namespace, name }, cluster) : [];
}

/** What wants a VolumeSnapshot or a VolumeSnapshotContent. */
export function holdersOfSnapshot(object: Snapshot | SnapshotContent, cluster: Scope): Holder[] {
  const content = isSnapshot(object) ? contentOf(object, cluster) : object;
  const restores = restoresFrom(object, cluster);
  const holders = [
    ...[...new Set([object, content ?? object])].flatMap((each) => commonHolders(each, cluster)),
    ...restores.map((claim) => heldBy(claim, "It is being restored from this snapshot.")),
    ...(content ? contentsOfSameSnapshot(content, cluster) : []).map((other) =>
      heldBy(other, "It names the same stored snapshot."),
    ),
  ];
  return uniqueBy(holders, ({ id }) => id);
}

function disuseOfSnapshot(snapshot: Snapshot, cluster: Scope): Disuse | null {
  const { spec, status, namespace } = snapshot;
  const isBound = status.boundVolumeSnapshotContentName && !isOutOfSight(cluster, SnapshotContents);
  if (isBound && !contentOf(snapshot, cluster)) return "content-gone";
  const source = spec.source?.persistentVolumeClaimName;
  if (!source || cluster.get(Claims, source, namespace)) return null;
  const content = contentOf(snapshot, cluster);
  // A snapshot that was cut can still become ready, and one that was ready can report an error for a while.
  const wasCut = status.readyToUse === true || (content !== undefined && handleKey(content).length > 0);
  return wasCut ? "source-gone" : "never-finished";
}

function disuseOfContent(content: SnapshotContent, cluster: Scope): Disuse | null {
  const { namespace, name, uid } = content.spec.volumeSnapshotRef ?? {};
  // With no UID it was made by hand, and waits for its VolumeSnapshot.
  if (!name || !uid || cluster.get(Snapshots, name, namespace)?.uid === uid) return null;
  return cluster.find(snapshotsByContent, content.name).length > 0 ? null : "snapshot-gone";
}

export function disuseOf(object: Snapshot | SnapshotContent, cluster: Scope): Disuse | null {
  return isSnapshot(object) ? disuseOfSnapshot(object, cluster) : disuseOfContent(object, cluster);
}
