import { isInSightOfCloud } from "@/server/findings/clouds/missing-disk";
import { savedPvIn, savePv } from "@/server/inventory/kept-records";
import { placeOfNotes } from "@/server/inventory/last-seen";
import { asPv, isAccountedFor, LeakedPvs, leakKey } from "@/server/inventory/leaked-pvs";
import type { InventoryService } from "@/server/inventory-service/inventory-service";
import type { Act } from "@/server/model/act";
import { isRecord, type JsonObject } from "@/server/model/json";
import { Claims, PersistentVolumes, reclaimPolicyOf } from "@/server/model/kubernetes/storage";
import { noteOn } from "@/server/model/notes";
import type { Ref } from "@/server/model/ref";
import type { RecordedVolume } from "@/server/model/timeline";
import { MINUTE } from "@/server/model/words";
import { LEFT_OUT } from "@/server/sources/kubernetes/redact";
import type { NoteStore } from "@/server/store/note-store";
import type { Transaction } from "@/server/store/store";

export interface DeletedPv {
  pv: Ref;
  /** Its last manifest. It must have the whole spec, or the PV cannot be made again. */
  manifest: JsonObject;
  volume: RecordedVolume;
  at: number;
  /** Set when it went while we were not watching. */
  notBefore?: number;
}

/** The paths of the values that were withheld. */
function leftOutIn(value: unknown, path: string): string[] {
  if (value === LEFT_OUT) return [path];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, each]) => leftOutIn(each, `${path}.${key}`));
}

/** How far the record may have been behind the cluster when the watch ended. */
const RECORDING_LAG_MS = 5 * MINUTE;

/** An intent is on record before each act, so one that no failure followed may have been carried out. */
async function lastActOn(
  { db }: Transaction,
  uid: string,
  type: "delete" | "patch",
  since = 0,
): Promise<{ runId: string | null } | null> {
  const last = await db.auditEntry.findFirst({
    where: { targetUid: uid, action: `act.${type}`, at: { gte: since } },
    orderBy: { sequence: "desc" },
    select: { outcome: true, runId: true },
  });
  return last && ["intended", "succeeded", "unknown"].includes(last.outcome) ? last : null;
}

/** A run destroys a disk by setting its PV to Delete. If the watch missed that, the last manifest still says Retain. */
async function wasSetToDelete(transaction: Transaction, uid: string, notBefore: number): Promise<boolean> {
  const { runId } = (await lastActOn(transaction, uid, "patch", notBefore - RECORDING_LAG_MS)) ?? {};
  if (!runId) return false;
  const steps = await transaction.db.runStep.findMany({
    where: { runId, acts: { contains: uid } },
    orderBy: { position: "asc" },
    select: { acts: true },
  });
  const last = steps
    .flatMap(({ acts }) => JSON.parse(acts) as Act[])
    .flatMap((act) => (act.type === "patch" && act.target.uid === uid ? act.edits : []))
    .findLast(({ path }) => path.at(-1) === "persistentVolumeReclaimPolicy");
  return last?.op === "set" && last.value === "Delete";
}

async function wasDeletedByUs(transaction: Transaction, uid: string, notBefore?: number): Promise<boolean> {
  if (await lastActOn(transaction, uid, "delete")) return true;
  return notBefore !== undefined && wasSetToDelete(transaction, uid, notBefore);
}

/** The keys of the notes that a transaction has written, which the inventory has yet to hear of. */
const uncommitted = new WeakMap<Transaction, Set<string>>();

/** Called once for each PV whose deletion is recorded, in that transaction. */
export async function noteLeak(
  { noteStore, inventoryService }: { noteStore: NoteStore; inventoryService: InventoryService },
  transaction: Transaction,
  { pv: { source, uid = "" }, manifest, volume, at, notBefore }: DeletedPv,
): Promise<void> {
  if (!isRecord(manifest.spec)) return;
  const inventory = inventoryService.inventory(source);
  const saved = savePv(savedPvIn(manifest));
  saved.annotations = Object.fromEntries(Object.entries(saved.annotations).filter(([, text]) => text !== LEFT_OUT));
  const pv = asPv({ uid, pv: saved }, source);
  const key = leakKey(pv, inventory);
  // A disk or a backend's object that we have read stays a volume of its own, or is known to be gone.
  const isTracked = volume.links.some(({ kind }) => kind !== Claims.kind && kind !== PersistentVolumes.kind);
  const isLost =
    reclaimPolicyOf(pv) === "Retain" &&
    !isTracked &&
    !isAccountedFor(pv, inventory) &&
    !isInSightOfCloud(pv, inventory);
  if (!isLost || (await wasDeletedByUs(transaction, uid, notBefore))) {
    // What became of the later PV also settles an earlier one on the same disk.
    if (inventory.recall(LeakedPvs, key) ?? uncommitted.get(transaction)?.has(key))
      await noteStore.writeIn(transaction, noteOn(LeakedPvs, key, null));
    return;
  }
  const leak = { place: placeOfNotes(source, inventory), uid, pv: saved, leftOut: leftOutIn(saved.spec, "spec") };
  uncommitted.set(transaction, (uncommitted.get(transaction) ?? new Set<string>()).add(key));
  const known = { handle: volume.diskId, owner: volume.owner, deletedAt: at, notBefore };
  await noteStore.writeIn(transaction, noteOn(LeakedPvs, key, { ...leak, ...known }));
}
