import type { Scope } from "@/server/inventory/inventory";
import { warningsAbout } from "@/server/inventory/links";
import type { Snapshot, SnapshotContent } from "@/server/model/kubernetes/snapshots";
import { Claims, type Claim } from "@/server/model/kubernetes/storage";
import { uniqueBy } from "@/server/model/lists";
import { describeRef, qualifiedName } from "@/server/model/ref";
import { capitalize } from "@/server/model/words";
import { pendingRestoresOf } from "../snapshot-usage";
import type { SnapshotPair } from "./snapshot-pair";
import { isLastResort, waitsOf, type FinalizerWait, type Reason } from "./wait";

const PREFIX = "snapshot.storage.kubernetes.io";
const AS_SOURCE = `${PREFIX}/volumesnapshot-as-source-protection`;
const BOUND = `${PREFIX}/volumesnapshot-bound-protection`;
const IN_GROUP = `${PREFIX}/volumesnapshot-in-group-protection`;
const CONTENT_BOUND = `${PREFIX}/volumesnapshotcontent-bound-protection`;
const PROVISIONER_AS_SOURCE = "provisioner.storage.kubernetes.io/volumesnapshot-as-source-protection";
const BEING_CREATED = `${PREFIX}/volumesnapshot-being-created`;
/** The snapshot controller's word to the driver's sidecar that a content may go. */
export const BEING_DELETED = `${PREFIX}/volumesnapshot-being-deleted`;

const CONTROLLER = "the snapshot controller";
const START_CONTROLLER = "Check that the snapshot-controller Deployment is running, and read its log.";
const OR_KEEP = "Or unblock the delete and keep the stored snapshot, to delete it by hand later.";

function spent(finalizer: string, idle: string, check: string): Reason {
  return {
    type: "spent",
    text: `Finalizer ${finalizer} has nothing left to wait for, but ${idle} has not removed it.`,
    nextStep: `${check} If it is gone for good, remove the finalizer as a last resort.`,
    idle,
  };
}

export function describeRestore(claim: Claim): Pick<Reason, "text" | "nextStep"> {
  const name = `PVC ${qualifiedName(claim)}`;
  return {
    text: `${capitalize(name)} is still Pending, and is to be restored from it.`,
    nextStep:
      claim.deletedAt === null
        ? `Let ${name} bind: its page says what it waits for. If the restore is no longer wanted, delete that PVC.`
        : `Finish the delete of ${name}.`,
  };
}

/** A restore into another namespace needs an alpha feature, so an explanation can do without the rest of the cluster. */
function knownRestoresOf(snapshot: Snapshot, cluster: Scope): Claim[] {
  const own = pendingRestoresOf(snapshot, cluster, snapshot.namespace);
  return uniqueBy(
    [...own, ...cluster.inventory.optional(() => pendingRestoresOf(snapshot, cluster))],
    ({ uid }) => uid,
  );
}

function snapshotReasons(
  finalizer: string,
  snapshot: Snapshot,
  { content }: SnapshotPair,
  cluster: Scope,
): Reason[] | null {
  if (![AS_SOURCE, BOUND, IN_GROUP, PROVISIONER_AS_SOURCE].includes(finalizer)) return null;
  const restores = knownRestoresOf(snapshot, cluster);
  if (restores.length > 0) return restores.map((claim) => ({ type: "blocked", ...describeRestore(claim), ref: claim }));
  if (finalizer === PROVISIONER_AS_SOURCE)
    return [
      {
        type: "spent",
        text: `No PVC${cluster.hasRead(Claims) ? "" : " of its namespace"} is being restored from it, but the provisioner has left its finalizer ${finalizer} behind.`,
        nextStep:
          "Unblock the delete, and choose to remove the finalizer. Some versions of csi-provisioner leave it after a restore that was given up.",
        idle: "the provisioner",
      },
    ];
  const group = snapshot.status.volumeGroupSnapshotName;
  if (group)
    return [
      {
        type: "blocked",
        text: `It belongs to VolumeGroupSnapshot ${group}, and is deleted only with the whole group.`,
        nextStep: `Delete that group if none of its snapshots is wanted. If it is gone already: ${START_CONTROLLER}`,
      },
    ];
  if (finalizer !== BOUND || content?.spec.deletionPolicy !== "Delete")
    return [spent(finalizer, CONTROLLER, START_CONTROLLER)];
  if (content.deletedAt !== null) return [];
  const text = `It waits for ${describeRef(content)} to be deleted, and ${CONTROLLER} has not done that.`;
  return [{ type: "stored-data", text, nextStep: `${START_CONTROLLER} ${OR_KEEP}`, ref: content, idle: CONTROLLER }];
}

function contentReason(content: SnapshotContent, { snapshot }: SnapshotPair, { inventory }: Scope): Reason {
  const { spec, status, annotations } = content;
  const sidecar = `the snapshotter of ${spec.driver}`;
  const readLog = `Check that the controller pod of ${spec.driver} is running, and read the log of its csi-snapshotter container.`;
  const waitForDriver = (text: string, idle = sidecar, check = readLog): Reason =>
    spec.deletionPolicy === "Delete"
      ? { type: "stored-data", text, nextStep: `${check} ${OR_KEEP}`, idle }
      : spent(CONTENT_BOUND, idle, check);

  if (snapshot?.deletedAt === null)
    return {
      type: "blocked",
      text: `It is still bound to ${describeRef(snapshot)}, and stays until that is deleted.`,
      nextStep: `Delete ${describeRef(snapshot)} if it is no longer wanted. Until then the stored snapshot is kept.`,
      ref: snapshot,
    };
  const wasNeverBound = spec.source?.snapshotHandle !== undefined && !spec.volumeSnapshotRef?.uid;
  if (!wasNeverBound && BEING_CREATED in annotations) {
    const error = status.error?.message;
    return waitForDriver(`The driver has not said whether it took the snapshot${error ? `: ${error}` : "."}`);
  }
  if (!wasNeverBound && !(BEING_DELETED in annotations))
    return snapshot
      ? waitForDriver("The snapshot controller has not told the driver to delete it.", CONTROLLER, START_CONTROLLER)
      : {
          type: "signal",
          text: "The driver will never delete it. Its VolumeSnapshot is gone, and the snapshot controller did not mark it as being deleted.",
          nextStep: `Unblock the delete, which adds the annotation ${BEING_DELETED}.`,
        };
  if (!status.snapshotHandle) return spent(CONTENT_BOUND, sidecar, readLog);
  const error = warningsAbout(inventory, content).find(({ reason }) => reason === "SnapshotDeleteError")?.message;
  return waitForDriver(
    error
      ? `The driver fails to delete stored snapshot ${status.snapshotHandle}: ${error}`
      : `The driver has not deleted stored snapshot ${status.snapshotHandle}, and no error is on record. It may not be running.`,
  );
}

/** What the finalizers of whichever of the two is being deleted are waiting for. A blocker comes before a finalizer that has none. */
export function snapshotWaits(pair: SnapshotPair, cluster: Scope): FinalizerWait[] {
  const { snapshot, content } = pair;
  return [
    ...(snapshot?.deletedAt == null ? [] : waitsOf(snapshot, (each) => snapshotReasons(each, snapshot, pair, cluster))),
    ...(content?.deletedAt == null
      ? []
      : waitsOf(content, (each) => (each === CONTENT_BOUND ? [contentReason(content, pair, cluster)] : null))),
  ].sort((a, b) => Number(isLastResort(a)) - Number(isLastResort(b)));
}
