import { volumeFinder } from "@/server/model/named-volume";
import type { Plan, Step } from "@/server/model/plan";
import type { Ref } from "@/server/model/ref";
import { sumOfStorage, type ItemState, type RunResult, type Storage } from "@/server/model/result";
import type { StepProgress } from "@/server/model/run";
import { seenGoneBy } from "@/server/playbooks/parts/seen-gone";
import { itemsOf, type Item } from "./items";

/** How far a step has come. `acted` is true once an act has taken effect or may have, unless it was taken back. */
export interface Reach extends Pick<StepProgress, "status" | "note"> {
  acted: boolean;
}

/** By position. A step that has not begun has none. */
export type Reaches = ReadonlyMap<number, Reach>;

export interface StorageResult extends Storage {
  freed: boolean;
  /** Whose it was, as the plan recorded. */
  owner?: string;
  /** Set when all that destroys it has been done, and these have yet to be seen gone. */
  awaits?: Ref[];
}

export interface ItemResult {
  state: ItemState;
  storage: StorageResult[];
  /** Set when every act has been performed, and these have yet to be seen gone. */
  awaits?: Ref[];
}

/** A note of our own, or a dry run, leaves the volume as it was. */
function changesAnything({ act, select }: Step): boolean {
  return act ? act.type !== "remember" && !("dryRun" in act && act.dryRun) : select !== undefined;
}

/** What the steps have left to do, if that is only to see things go. A stale one found the plan no longer true. */
function onlyAwaited(steps: readonly { step: Step; reach?: Reach }[]): Ref[] | undefined {
  const left = steps.filter(({ reach }) => reach?.status !== "done");
  const onlyWaits = left.every(
    ({ step, reach }) =>
      reach?.status !== "stale" && (reach?.acted || !(step.act ?? step.select)) && seenGoneBy(step).length > 0,
  );
  return onlyWaits && left.length > 0 ? left.flatMap(({ step }) => seenGoneBy(step)) : undefined;
}

type OwnerFinder = (storage: Storage) => string | undefined;

function ownerFinder({ volumes = [] }: Plan): OwnerFinder {
  const volumeAt = volumeFinder(volumes);
  return ({ links }) => links.map((link) => volumeAt(link)?.owner?.name).find(Boolean);
}

function resultOfItem(plan: Plan, { positions, storage }: Item, reaches: Reaches, ownerOf: OwnerFinder): ItemResult {
  const steps = positions.flatMap((position) => {
    const step = plan.steps[position];
    return step ? { position, step, reach: reaches.get(position) } : [];
  });
  const done = steps.every(({ reach }) => reach?.status === "done");
  const touched = steps.some(({ step, reach }) => reach?.acted && changesAnything(step));
  const awaitedUpTo = (last: number): Ref[] | undefined =>
    touched && !done ? onlyAwaited(steps.filter(({ position }) => position <= last)) : undefined;
  const results = storage.map(({ proof, ...each }) => ({
    ...each,
    owner: ownerOf(each),
    freed: reaches.get(proof)?.status === "done",
    awaits: awaitedUpTo(proof),
  }));
  return {
    state: done ? "done" : touched || results.some(({ freed }) => freed) ? "partlyDone" : "untouched",
    storage: results,
    awaits: awaitedUpTo(Infinity),
  };
}

/** In step with `itemsOf(plan)`. */
export function itemResults(plan: Plan, reaches: Reaches): ItemResult[] {
  const ownerOf = ownerFinder(plan);
  return itemsOf(plan).map((item) => resultOfItem(plan, item, reaches, ownerOf));
}

/** A delete goes on after its run has stopped. Once what the run was waiting for is seen gone, that counts. */
export function withLateSights(items: readonly ItemResult[], isGone: (ref: Ref) => boolean): ItemResult[] {
  return items.map((item) => {
    if (!item.awaits && !item.storage.some(({ awaits }) => awaits)) return item;
    const storage = item.storage.map(({ awaits, ...each }) =>
      awaits?.every(isGone) ? { ...each, freed: true } : { ...each, awaits },
    );
    return item.awaits?.every(isGone) ? { state: "done", storage } : { ...item, storage };
  });
}

/** The objects whose going would free the item's storage. */
export function awaitedIn({ storage }: ItemResult): Ref[] {
  return storage.flatMap(({ awaits = [] }) => awaits);
}

/** For an item whose delete was called off: whatever becomes of its objects now is not this run's doing. */
export function withNothingAwaited({ state, storage }: ItemResult): ItemResult {
  return { state, storage: storage.map(({ awaits: _awaits, ...each }) => each) };
}

export function totalOf(items: readonly ItemResult[]): RunResult {
  const counts = { done: 0, partlyDone: 0, untouched: 0 };
  for (const { state } of items) counts[state]++;
  const storage = items.flatMap((item) => item.storage);
  return {
    items: counts,
    freed: sumOfStorage(storage.filter(({ freed }) => freed)),
    beingFreed: sumOfStorage(storage.filter(({ awaits }) => awaits)),
  };
}

/**
 * What each of these runs saved, oldest first. Storage counts once, for the first run that freed it: a later plan for
 * a PV whose disk has gone may claim its size again.
 */
export function savingsOf(runs: readonly (readonly ItemResult[])[]): StorageResult[][] {
  const counted = new Set<string>();
  return runs.map((items) => {
    const freed = items.flatMap(({ storage }) => storage.filter((each) => each.freed && !each.savesNothing));
    const keys = freed.map(({ links }) => links.flatMap(({ source, uid }) => (uid ? `${source}|${uid}` : [])));
    const saved = freed.filter((_, i) => !keys[i]?.some((key) => counted.has(key)));
    for (const key of keys.flat()) counted.add(key);
    return saved;
  });
}
