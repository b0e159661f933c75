import type { VolumeEntry } from "@/server/findings/cache";
import type { Inventory } from "@/server/inventory/inventory";
import { standingOf } from "@/server/inventory/owner-questions";
import { PolicyQuarantines, PurgeOrders, quarantineOf, type PurgeOrder } from "@/server/inventory/quarantine";
import { placesOfCopy, safetyCopiesIn, type SafetyCopy } from "@/server/inventory/safety-copies";
import { SAVED_CLAIM_ANNOTATION } from "@/server/model/marks";
import { letsGo } from "@/server/model/owner";
import { qualifiedName, refOf, type Ref } from "@/server/model/ref";
import { sentences } from "@/server/model/words";
import { holdsOwnersData } from "@/server/playbooks/owners/doomed-volumes";
import { clusterOfVolume, knownCluster } from "./cluster-of";
import { moveViewOf, type MoveView } from "./moved";
import type { Viewer } from "./viewer";
import { formerClaimOf, nameOf } from "./volume-labels";

export interface BinRow {
  /** The volume's id. */
  id: string;
  /** The PV or disk that carries the mark. */
  target: Ref;
  cluster: string | null;
  name: string;
  namespace: string | null;
  /** Its last claim, as `namespace/name`, whether or not restoring brings that back. */
  claim: string | null;
  /** What restoring brings back. */
  was: "claim" | "PV" | "disk";
  bytes: number | null;
  monthlyCost: number | null;
  until: number | null;
  expired: boolean;
  purgesItself: boolean;
  /** Why the purge that was ordered now waits for a person. */
  purgeStopped: string | null;
  /** What its purge waits for, beside the end of the quarantine. */
  purgeWaits: string | null;
  /** The run of a policy's purge, once it has one. */
  purgeRunId: string | null;
  /** The name of the policy that put it there. */
  policy: string | null;
  /** Set when a move left it there. */
  move: MoveView | null;
}

export type CopyRow = Omit<SafetyCopy, "fact"> & { target: Ref; createdAt: number | null; expired: boolean };

/** A plan's blocker may name anything, so only someone with no limit is shown it. */
function describeWait({ waiting }: PurgeOrder, viewer: Viewer): string | null {
  return waiting ? sentences(waiting.why, viewer.sees({ source: "" }) ? waiting.detail : undefined) : null;
}

function waitForOwner({ volume, owner }: VolumeEntry, inventory: Inventory): string | null {
  const isGated = owner && inventory.settings.owners.requireRelease && holdsOwnersData(volume, inventory);
  return isGated && !letsGo(standingOf(volume, inventory)) ? `Its owner, ${owner.name}, has not released it.` : null;
}

/** What ends soonest comes first. */
export function quarantined(viewer: Viewer): BinRow[] {
  const inventory = viewer.inventoryService.inventory();
  const rows = viewer.volumes().flatMap((entry): BinRow[] => {
    const { volume, monthlyCost } = entry;
    const quarantine = quarantineOf(volume);
    if (!quarantine) return [];
    const [{ marked, until }, { id, pv, namespace, bytes }] = [quarantine, volume];
    const former = formerClaimOf(volume, viewer.inventoryService);
    const saved = pv && SAVED_CLAIM_ANNOTATION in pv.annotations ? pv.spec.claimRef?.name : undefined;
    const recalled = inventory.recall(PurgeOrders, marked.uid);
    const order = recalled?.until === until ? recalled : undefined;
    const byPolicy = inventory.recall(PolicyQuarantines, marked.uid);
    const was = saved ? "claim" : pv ? "PV" : "disk";
    return [
      {
        id,
        target: refOf(marked),
        cluster: knownCluster(clusterOfVolume(volume, viewer.inventoryService), viewer),
        name: saved ?? nameOf(volume),
        namespace,
        claim: former && qualifiedName(former),
        was,
        bytes,
        monthlyCost,
        until,
        expired: until !== null && until <= inventory.now,
        purgesItself: order !== undefined && !order.stopped,
        purgeStopped: order?.stopped ? viewer.quoteAbout(id, order.stopped) : null,
        purgeWaits: order && !order.stopped ? (waitForOwner(entry, inventory) ?? describeWait(order, viewer)) : null,
        purgeRunId: order?.runId ?? null,
        policy: byPolicy?.until === until ? byPolicy.policy : null,
        move: moveViewOf(volume, inventory),
      },
    ];
  });
  return rows.sort((a, b) => (a.until ?? Number.MAX_VALUE) - (b.until ?? Number.MAX_VALUE));
}

/** Newest first. */
export function safetyCopies(viewer: Viewer): CopyRow[] {
  const inventory = viewer.inventoryService.inventory();
  return safetyCopiesIn(inventory)
    .filter((copy) => placesOfCopy(copy).every((place) => viewer.sees(place)))
    .filter(({ fact, cluster }) => !viewer.isRepeat(fact) && (viewer.only?.has(fact.source, () => cluster) ?? true))
    .map(({ fact, ...copy }) => ({
      ...copy,
      target: refOf(fact),
      createdAt: fact.createdAt,
      expired: copy.expiresAt !== null && copy.expiresAt <= inventory.now,
    }))
    .sort((a, b) => (b.createdAt ?? 0) - (a.createdAt ?? 0));
}
