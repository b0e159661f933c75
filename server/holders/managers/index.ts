import { managerDecisionFor } from "@/server/inventory/decisions";
import type { Inventory } from "@/server/inventory/inventory";
import { quarantineOf } from "@/server/inventory/quarantine";
import { extensionsIn, perRegistry } from "@/server/inventory/registered";
import type { Gap, Kind } from "@/server/model/fact";
import type { KubeObject } from "@/server/model/kubernetes/object";
import type { ClaimSearch } from "@/server/model/kubernetes/search";
import { addUnder, uniqueBy } from "@/server/model/lists";
import { refOf, type Ref } from "@/server/model/ref";
import type { Holder, Volume } from "@/server/model/volume";
import { capitalize } from "@/server/model/words";
import { formerClaimOf } from "../former-claim";
import { heldBy, heldByMark } from "../holder-source";
import { requireSearch } from "../search/holders";
import { isKindOfManager } from "./api-groups";
import { managersOf, type Manager } from "./signs";

/**
 * The makers of the kinds that we watch: "acme" of widgets.acme.io. They are read whether installed or not.
 * A backend's objects say where data is, not who wants it, so they count only where its extension says so.
 */
const watchedMakers = perRegistry((registry) => {
  const watched = extensionsIn(registry).flatMap(({ kinds = [], backends = [], managers }): Kind[] => [
    ...kinds,
    ...(managers?.backendsSpeakForMaker ? backends.map(({ volumes }) => volumes) : []),
  ]);
  const makers = new Set(watched.flatMap(({ group }) => group?.split(".").at(-2) ?? []));
  return [...makers].map((group) => ({ kind: "", group }));
});

const objectsByName = new WeakMap<ClaimSearch, Map<string, Ref[]>>();

function objectsCalled(search: ClaimSearch, name: string): Ref[] {
  let byName = objectsByName.get(search);
  if (!byName) {
    objectsByName.set(search, (byName = new Map()));
    for (const object of search.objects) addUnder(byName, object.name, object);
  }
  return byName.get(name) ?? [];
}

interface Managed {
  manager: Manager;
  marked: KubeObject;
}

/** A claim that someone else deleted took its marks with it. One that we quarantined can come back with them. */
function managersOn(volume: Volume, inventory: Inventory): Managed[] {
  const claim = volume.claim ?? (quarantineOf(volume) && formerClaimOf(volume, inventory));
  const all = [volume.pv, claim].flatMap((marked) =>
    marked ? managersOf(marked, inventory.registry).map((manager) => ({ manager, marked })) : [],
  );
  return uniqueBy(all, ({ manager }) => manager.id);
}

function searchFor({ head, namespace }: Volume, inventory: Inventory, isCandidate: boolean): ClaimSearch | undefined {
  return namespace ? requireSearch(inventory.at(head), namespace, isCandidate) : undefined;
}

function hasReadableKind(manager: Manager, search: ClaimSearch | undefined, { registry }: Inventory): boolean {
  const isItsKind = isKindOfManager(manager, registry);
  return watchedMakers(registry).some(isItsKind) || (search?.searched.some(isItsKind) ?? false);
}

/** The managers of a volume that have no kind that we read, so that we cannot ask whether they want it. */
export function outsideManagersOf(volume: Volume, inventory: Inventory): Manager[] {
  const managers = managersOn(volume, inventory).map(({ manager }) => manager);
  return managers.filter((manager) => !hasReadableKind(manager, searchFor(volume, inventory, false), inventory));
}

function gapFor({ id, name: manager, sign }: Manager, { head }: Volume): Gap {
  return {
    source: head.source,
    kind: `manager ${id}`,
    state: "partial",
    doubt: `it is managed by ${manager}, whose records Unberth cannot read`,
    reason: `${sign} No kind that was searched belongs to ${manager}, so only its own records say whether it wants this volume.`,
    remedy: {
      playbook: "settle-manager",
      target: refOf(head),
      title: "Say whether it is wanted…",
      options: { manager: id },
    },
  };
}

/** An operator may work a claim's name out from its own object's, and then only the claim's labels link the two. */
function labelledHolders({ manager, marked }: Managed, search: ClaimSearch, { registry }: Inventory): Holder[] {
  const isItsKind = isKindOfManager(manager, registry);
  return Object.entries(marked.labels).flatMap(([key, value]) =>
    objectsCalled(search, value)
      .filter(({ kind, group = "" }) => isItsKind({ kind, group }))
      .map((object) =>
        heldBy(object, `This volume is managed by ${manager.name}, and its label ${key} names this object.`),
      ),
  );
}

/** What a volume's managers hold. One that we cannot ask, and that nobody has spoken for, leaves a gap. */
export function managerHolders(volume: Volume, inventory: Inventory, isCandidate: boolean): Holder[] {
  return managersOn(volume, inventory).flatMap((managed) => {
    const { manager } = managed;
    const mayBeTied = manager.aliases.length > 0 && volume.namespace !== null;
    const search = mayBeTied ? searchFor(volume, inventory, isCandidate) : undefined;
    // The missing search is a gap already.
    if (mayBeTied && !search) return [];
    if (hasReadableKind(manager, search, inventory)) return search ? labelledHolders(managed, search, inventory) : [];
    const decision = managerDecisionFor(manager.id, volume, inventory);
    if (!decision) inventory.addGap(gapFor(manager, volume));
    if (decision?.answer !== "wanted") return [];
    return heldByMark(
      `manager:${manager.id}`,
      capitalize(manager.name),
      `It is on record as wanting this volume: ${decision.note}`,
    );
  });
}
