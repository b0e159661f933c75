import { defineTopic, noteOn, type Note } from "@/server/model/notes";
import type { Usage, Volume } from "@/server/model/volume";
import type { Inventory } from "./inventory";
import { watchedPlace } from "./last-seen";

/** Under a PV's UID: those of its claim's labels that a policy matches on, for when the claim is gone. */
export const RememberedLabels = defineTopic<{ place: string; claimUid: string; labels: Record<string, string> }>(
  "claim-labels",
);

export function rememberedLabelsOf({ pv }: Volume, inventory: Inventory): Record<string, string> {
  const note = pv && inventory.recall(RememberedLabels, pv.uid);
  return note && note.claimUid === pv.spec.claimRef?.uid ? note.labels : {};
}

export function labelNotes({ claim, pv, namespace }: Volume, _usage: Usage, inventory: Inventory): Note[] {
  const { policyLabels } = inventory.settings;
  if (policyLabels.length === 0 || !claim || !pv) return [];
  const named = Object.entries(claim.labels).filter(([key]) => policyLabels.includes(key));
  if (named.length === 0)
    return inventory.recall(RememberedLabels, pv.uid) ? [noteOn(RememberedLabels, pv.uid, null)] : [];
  const place = watchedPlace(pv.source, inventory, namespace);
  return [noteOn(RememberedLabels, pv.uid, { place, claimUid: claim.uid, labels: Object.fromEntries(named) })];
}
