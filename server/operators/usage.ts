import type { Inventory } from "@/server/inventory/inventory";
import { podsNaming } from "@/server/inventory/links";
import { idleOf } from "@/server/inventory/sightings";
import { volumeOfPv } from "@/server/inventory/chains/kubernetes";
import type { PersistentVolume } from "@/server/model/kubernetes/storage";
import { uniqueBy } from "@/server/model/lists";
import type { Holder, Usage, Volume } from "@/server/model/volume";
import { operators } from "./index";
import { heldByTwins } from "./twins";

function isInUse({ users }: Volume): boolean {
  return users.some(({ active }) => active);
}

/** What wants a volume, whether or not it is in use. */
export function ownHolders(volume: Volume, inventory: Inventory): Holder[] {
  const { claim } = volume;
  return operators.flatMap((operator) => [
    ...((claim && operator.holdsClaim?.(claim, inventory.at(claim))) ?? []),
    ...(operator.holdsVolume?.(volume, inventory) ?? []),
  ]);
}

function isClaimedOrWanted(pv: PersistentVolume, inventory: Inventory): boolean {
  const volume = volumeOfPv(pv, inventory);
  return volume.claim !== undefined || isInUse(volume) || ownHolders(volume, inventory).length > 0;
}

function twinHolders({ pv }: Volume, inventory: Inventory): Holder[] {
  return pv ? heldByTwins(pv, isClaimedOrWanted, inventory) : [];
}

/** Whether anything uses or wants a volume. `unwanted` is given only when everything that could was read in full. */
export function usageOf(volume: Volume, inventory: Inventory): Usage {
  if (isInUse(volume)) return { state: "in-use" };
  const { value, gaps } = inventory.probe(() => {
    // The chain was built from these pods. Reading them here makes an unread list count against the verdict.
    if (volume.claim) podsNaming(inventory.at(volume.claim), volume.claim);
    return [...ownHolders(volume, inventory), ...twinHolders(volume, inventory)];
  });
  const holders = uniqueBy(value, ({ id }) => id);
  if (holders.length > 0) return { state: "held", holders, gaps, idle: idleOf(volume, inventory, "use") };
  const idle = idleOf(volume, inventory, "want");
  return gaps.length > 0 ? { state: "unproven", gaps, idle } : { state: "unwanted", idle };
}
