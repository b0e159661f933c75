import { apartFromHelpers, isCandidate } from "@/server/holders/usage";
import {
  lastSeenKeys,
  lastSeenOf,
  LastSeenNotes,
  seenWithoutPv,
  visitOf,
  watchedPlace,
  type LastSeen,
} from "@/server/inventory/last-seen";
import { hasUnseenPv } from "@/server/inventory/scope";
import { unreadUseOf } from "@/server/inventory/unread-use";
import { isAttachedOtherwise } from "@/server/inventory/visit-traces";
import { isOnRecord } from "@/server/inventory/visits";
import { claimNamedBy } from "@/server/inventory/volume-names";
import { noteOn } from "@/server/model/notes";
import { isOutOfScope } from "@/server/model/out-of-sight";
import type { VolumeObserver } from "../rule";

export const lastSeenObserver: VolumeObserver = {
  observe(volume, withHelpers, inventory) {
    // A twin would write over the history of the backend's object.
    if (volume.pv && isOnRecord(volume.pv, inventory)) return [];
    const usage = apartFromHelpers(withHelpers);
    // While we cannot tell, what we last saw stands, and with it the benefit of the doubt.
    // A doubt that only a person can settle, or what is out of scope, may last for good.
    if (usage.state === "unproven" && !usage.gaps.every((gap) => gap.remedy ?? isOutOfScope(gap))) return [];
    if (unreadUseOf(volume, usage)) return [];
    const { claim } = volume;
    const last = lastSeenOf(volume, inventory);
    const users = volume.users.filter(({ helper }) => !helper);
    const user = users.find(({ active }) => active) ?? users[0];
    // The bin holds a volume without wanting it, so no second grace period follows a quarantine.
    const binned = usage.state === "held" && isCandidate(usage.holders);
    const state = binned || usage.state === "unproven" ? "unwanted" : usage.state;
    const lastPv = volume.backend && (volume.pv?.name ?? last?.lastPv);
    const lastClaim = volume.backend && (volume.pv ? claimNamedBy(volume.pv) : last?.lastClaim);
    const attached = state !== "in-use" && isAttachedOtherwise(volume, visitOf(volume, inventory), inventory);
    const attachedUntil = last?.attached && !attached ? inventory.now : last?.attachedUntil;
    const usedFrom = last && last.state !== "in-use" && state === "in-use" ? inventory.now : last?.usedFrom;
    const lastSeenNote: LastSeen = {
      place: watchedPlace(volume.head.source, inventory, volume.namespace),
      state,
      usedUntil: last?.state === "in-use" && usage.state !== "in-use" ? inventory.now : (last?.usedUntil ?? null),
      wantedUntil:
        last && last.state !== "unwanted" && state === "unwanted" ? inventory.now : (last?.wantedUntil ?? null),
      lastWorkload: user?.workload ?? last?.lastWorkload ?? null,
      ...(usedFrom !== undefined && { usedFrom }),
      ...(state !== "in-use" && { unusedFrom: last?.unusedFrom ?? inventory.now }),
      ...(attached && { attached }),
      ...(attachedUntil !== undefined && { attachedUntil }),
      ...(claim && hasUnseenPv(inventory.at(claim), claim) && { pvUnseen: true }),
      ...(claim && volume.pv && { claimUid: claim.uid }),
      ...(lastPv && { lastPv }),
      ...(lastClaim && { lastClaim }),
    };
    const moved = claim && seenWithoutPv(volume, inventory) ? [noteOn(LastSeenNotes, claim.uid, null)] : [];
    return [...lastSeenKeys(volume).map((key) => noteOn(LastSeenNotes, key, lastSeenNote)), ...moved];
  },
};
