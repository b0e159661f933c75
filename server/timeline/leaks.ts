import { savedPvIn, savePv } from "@/server/inventory/kept-records";
import { placeOfNotes } from "@/server/inventory/last-seen";
import { asPv, isAccountedFor, LeakedPvs, leakKey } from "@/server/inventory/leaked-pvs";
import type { InventoryService } from "@/server/inventory-service/inventory-service";
import { isRecord, type JsonObject } from "@/server/model/json";
import { Claims, PersistentVolumes, reclaimPolicyOf } from "@/server/model/kubernetes/storage";
import { noteOn } from "@/server/model/notes";
import type { Ref } from "@/server/model/ref";
import type { RecordedVolume } from "@/server/model/timeline";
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

/** An intent is on record before each act, so one that no failure followed may have been carried out. */
async function wasDeletedByUs({ db }: Transaction, uid: string): Promise<boolean> {
  const where = { targetUid: uid, action: "act.delete" };
  const last = await db.auditEntry.findFirst({ where, orderBy: { sequence: "desc" }, select: { outcome: true } });
  return last !== null && ["intended", "succeeded", "unknown"].includes(last.outcome);
}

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
  const isRetained = reclaimPolicyOf(pv) === "Retain";
  if (!isRetained || isTracked || isAccountedFor(pv, inventory) || (await wasDeletedByUs(transaction, uid))) {
    // What became of the later PV also settles an earlier one on the same disk.
    if (inventory.recall(LeakedPvs, key)) await noteStore.writeIn(transaction, noteOn(LeakedPvs, key, null));
    return;
  }
  const leak = { place: placeOfNotes(source, inventory), uid, pv: saved, leftOut: leftOutIn(saved.spec, "spec") };
  const known = { handle: volume.diskId, owner: volume.owner, deletedAt: at, notBefore };
  await noteStore.writeIn(transaction, noteOn(LeakedPvs, key, { ...leak, ...known }));
}
