import type { Inventory } from "@/server/inventory/inventory";
import type { Disk } from "@/server/model/cloud";
import type { Confirmation } from "@/server/model/plan";
import { ActorHistories, makerOf } from "../inventory/actors";

/** A disk's name says which actor it was made for, but not in which installation. */
export function installationConsent(disk: Disk, inventory: Inventory): Confirmation[] {
  const [substrate] = inventory.peers(disk, "substrate");
  if (!substrate || inventory.recall(ActorHistories, makerOf(disk, inventory.registry) ?? "")) return [];
  const prompt = `Unberth never saw this disk's actor. Type ${substrate.source} to confirm that no other Substrate installation keeps disks in ${disk.source}.`;
  return [{ id: "owner", prompt, expected: substrate.source, about: disk.source }];
}
