import type { Grant } from "@/server/model/principal";
import { callByName } from "@/server/operations/call";
import { viewerOf } from "@/server/operations/viewing";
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

/** Calls read operations on a world, as someone with these grants. */
export function readerOf(world: ReturnType<typeof worldOf>, grants?: Grant[]) {
  const context = contextOf(world, grants);
  return (name: any, input: object = {}, cluster?: string): Promise<any> => {
    world.findings();
    return callByName(context, name, input, cluster);
  };
}
