import type { Grant } from "@/server/model/principal";
import { callByName } from "@/server/operations/call";
import { viewerOf } from "@/server/operations/viewing";
import type { LiveSource } from "@/server/sources/source";
import type { worldOf } from "./world";

function contextOf(world: ReturnType<typeof worldOf>, grants: Grant[] = [{ role: "admin" }]): any {
  const { store: facts, findingsCache, inventory } = world;
  const { registry, settings } = inventory();
  const inventoryService = { facts, findingsCache, inventory, registry, settings, statuses: () => facts.statuses() };
  return {
    runtime: { inventoryService },
    principal: { id: "viewer", name: "viewer", via: "local", groups: [], grants },
  };
}

/** A world as someone with these grants sees it now. */
export function viewerOn(world: ReturnType<typeof worldOf>, grants?: Grant[]) {
  world.findings();
  return viewerOf(contextOf(world, grants));
}

/** Calls read operations on a world, as someone with these grants. `live` answers for each live source. */
export function readerOf(world: ReturnType<typeof worldOf>, grants?: Grant[], live?: Partial<LiveSource>) {
  const context = contextOf(world, grants);
  context.runtime.inventoryService.live = () => live;
  return (name: any, input: object = {}, cluster?: string): Promise<any> => {
    world.findings();
    return callByName(context, name, input, cluster);
  };
}
