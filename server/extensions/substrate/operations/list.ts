import type { Inventory } from "@/server/inventory/inventory";
import { qualifiedName } from "@/server/model/ref";
import { defineOperation } from "@/server/operations/operation";
import { pageInput, paginate } from "@/server/operations/schemas";
import { filterText, viewerOf } from "@/server/operations/viewing";
import { matcherFor, searchText } from "@/server/views/text-search";
import { isStranded } from "../inventory/actors";
import { Actors, type Actor } from "../kinds";
import { actorRow, clusterOfActor } from "../views/actor-row";

const TROUBLED = new Set(["CRASHED", "DELETING"]);

function byTroubleThenName(inventory: Inventory): (a: Actor, b: Actor) => number {
  const trouble = (actor: Actor): number => Number(TROUBLED.has(actor.state) || isStranded(actor, inventory));
  return (a, b) => trouble(b) - trouble(a) || (qualifiedName(a) < qualifiedName(b) ? -1 : 1);
}

export const listActors = defineOperation({
  summary: "List Substrate actors, with their workers, nodes and disks",
  role: "viewer",
  effect: "read",
  route: { method: "GET", path: "/actors" },
  input: pageInput.extend({ q: filterText, atespace: filterText, state: filterText }),
  run(context, { q, atespace, state, ...page }) {
    const viewer = viewerOf(context);
    const inventory = viewer.inventoryService.inventory();
    const sources = viewer.sources().filter(({ system }) => system === "substrate");
    const all = sources
      .flatMap(({ id }) => inventory.at(id).list(Actors))
      .filter((actor) => viewer.lists(actor, () => clusterOfActor(actor, viewer)));
    const matches = matcherFor(q ?? "");
    const shown = all.filter(
      (actor) =>
        (!atespace || actor.namespace === atespace) &&
        (!state || actor.state === state) &&
        (!q ||
          matches(
            searchText([
              qualifiedName(actor),
              actor.uid,
              actor.worker?.pod,
              actor.node,
              ...actor.volumes.flatMap(({ handle, shared }) => [handle, shared]),
            ]),
          )),
    );
    const distinct = (values: (string | undefined)[]): string[] =>
      [...new Set(values)]
        .filter((value) => value !== undefined)
        .sort()
        .slice(0, 500);
    return {
      ...paginate(shown.sort(byTroubleThenName(inventory)), page, (actor) => actorRow(actor, viewer)),
      atespaces: distinct(all.map(({ namespace }) => namespace)),
      states: distinct(all.map((actor) => actor.state)),
      sources: sources.map(({ id, state: sourceState }) => ({ id, state: sourceState })),
    };
  },
});
