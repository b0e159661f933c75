import type { Asked } from "@/server/model/owner";
import { isRealUse, type Volume } from "@/server/model/volume";
import { DAY } from "@/server/model/words";
import { historyOf, lastNamedAt } from "./disks/history";
import type { Inventory } from "./inventory";
import { isAttached, LastSeenNotes, lastSeenOf, unusedSince, visitOf } from "./last-seen";
import { withoutVisit } from "./visits";
import { ownerOf } from "./volume-owner";

/** What a volume was when its owner was asked. */
export interface AskedAbout {
  /** Its claim, present or past. */
  claimUid: string | null;
  pvUid: string | null;
  /** If so, its next detach is no sign of a use. */
  attached: boolean;
  /** Set when its owner was asked about it while it was in use, as before a node reclaim or a teardown. */
  inUse?: true;
}

/** Data that is in use goes on changing, so leave to destroy it cannot last. */
const IN_USE_LEAVE_MS = 7 * DAY;

type Question = Asked & { was?: AskedAbout };

export function askedAbout(volume: Volume): AskedAbout {
  const { claim, pv } = volume;
  const claimUid = claim?.uid ?? pv?.spec.claimRef?.uid ?? null;
  return {
    claimUid,
    pvUid: pv?.uid ?? null,
    attached: isAttached(volume),
    ...(volume.users.some(isRealUse) && { inUse: true }),
  };
}

/** A quarantine takes the claim away and a delete the PV, and neither is a new binding. */
function isRebound({ was, askedAt }: Question, volume: Volume, inventory: Inventory): boolean {
  if (!was) return false;
  const { claim, pv, disks } = volume;
  const now = askedAbout(volume);
  if (claim ?? pv) return now.claimUid !== was.claimUid || now.pvUid !== was.pvUid;
  return disks.some(
    (disk) => (lastNamedAt(disk, inventory) ?? 0) > askedAt && historyOf(disk, inventory)?.pv?.uid !== was.pvUid,
  );
}

/** Whether it was in use when its owner was asked, and their leave to destroy it has run out. */
export function hasLeaveRunOut({ was, answer, deadline }: Question, inventory: Inventory): boolean {
  const settledAt = answer?.at ?? deadline;
  return was?.inUse === true && settledAt !== null && inventory.isOlderThan(settledAt, IN_USE_LEAVE_MS);
}

function wasUsed(question: Question, volume: Volume, inventory: Inventory): boolean {
  const { was, askedAt } = question;
  const { claim, pv, backend, disks, users } = volume;
  const sightings = [lastSeenOf(volume, inventory)];
  if (was?.pvUid && !pv && !backend) {
    // A disk does not take its PV's history on. Once that is dropped, nothing shows that it went unused.
    const ofPv = inventory.recall(LastSeenNotes, was.pvUid);
    if (!ofPv) return true;
    sightings.push(ofPv);
  }
  const visit = visitOf(volume, inventory);
  const times = [
    ...sightings.flatMap((seen) => [seen?.usedFrom, seen?.usedUntil, was?.attached ? null : seen?.attachedUntil]),
    // These two also tell of a use while Unberth was not looking.
    claim && withoutVisit(unusedSince(claim), claim, visit),
    ...disks.map((disk) => (was?.attached ? null : withoutVisit(disk.detachedAt, disk, visit))),
  ];
  const isKnownUse = was?.inUse && !hasLeaveRunOut(question, inventory);
  return (users.some(isRealUse) && !isKnownUse) || times.some((time) => (time ?? 0) > askedAt);
}

/** Why the volume is no longer what its owner was asked about, as a sentence. Null if it still is. */
export function changeSinceAsked(question: Question, volume: Volume, inventory: Inventory): string | null {
  if (wasUsed(question, volume, inventory)) return "It has been used since the question, or may have been.";
  if (isRebound(question, volume, inventory)) return "It has been bound anew since the question.";
  const owner = inventory.optional(() => ownerOf(volume, inventory));
  return owner?.name === question.owner ? null : "It has changed owner since the question.";
}
