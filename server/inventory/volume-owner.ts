import type { VolumeOwner } from "@/server/model/owner";
import type { Volume } from "@/server/model/volume";
import type { Inventory } from "./inventory";

/** From the claim, else its workload, else its namespace; from a bare disk's tags; or as it was remembered. */
export function ownerOf({ claim }: Volume, inventory: Inventory): VolumeOwner | null {
  // TODO(owners)
  const name = claim?.labels[inventory.settings.owners.label ?? ""];
  return claim && name ? { name, from: claim } : null;
}
