import { ManagedClusters, type Disk } from "@/server/model/cloud";
import type { Inventory } from "../inventory";
import { extensionsIn } from "../registered";
import { machinesShowing } from "./machines";
import { clusterServiceOf, clusterServiceTitle, managedClusterCalled } from "./managed-clusters";

/** A sign, in a sentence, that a cluster of this name is still there. */
export function signOfLife(disk: Disk, name: string, inventory: Inventory): string | null {
  if (!inventory.source(disk.source)?.live) return null;
  const cloud = inventory.at(disk);
  const listed = managedClusterCalled(cloud, name);
  if (listed)
    return `${clusterServiceTitle(cloud)} lists it as ${listed.displayName} (${listed.status}), and it is not a connected cluster.`;
  const [server] = machinesShowing(cloud, name);
  return server ? `Machine ${server.displayName ?? server.name} shows its name.` : null;
}

/** Why a cluster of this name cannot be shown to be gone, or null when it is: not listed, and no machine left. */
export function doubtThatGone(disk: Disk, name: string, inventory: Inventory): string | null {
  if (!inventory.source(disk.source)?.live)
    return "An export lists no machines or clusters, so it cannot show that a cluster is gone.";
  const alive = signOfLife(disk, name, inventory);
  if (alive) return alive;
  const cloud = inventory.at(disk);
  const service = clusterServiceOf(cloud);
  if (!service) return "Unberth reads no list of this cloud's clusters, so it cannot show that one is gone.";
  if (!cloud.serves(ManagedClusters)) return `This cloud has no ${service.title} to show that a cluster is gone.`;
  const [doubt] = extensionsIn(inventory.registry).flatMap((each) => each.doubtThatClusterIsGone?.(name) ?? []);
  return doubt ?? service.doubtThatGone(name, cloud);
}
