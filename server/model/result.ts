import type { FiledUnder } from "./cluster-choice";
import { sumOfBytes, sumOfKnown } from "./lists";
import type { Ref } from "./ref";
import { count, formatBytes, formatNumber } from "./words";

export type Freed = {
  bytes: number;
  /** An estimate, or null where there is no price. */
  monthlyCost: number | null;
};

/** One piece of storage that a plan destroys. */
export interface Storage extends Freed {
  /** What stores or names the data, top first. */
  links: Ref[];
  /** For a safety copy, whose cost we made ourselves, and for a replica, which takes its space elsewhere. */
  savesNothing?: boolean;
}

/** Each piece counts once, under the source of its top link. */
export function storageUnder<T extends Storage>(filed: FiledUnder | undefined, storage: T[]): T[] {
  return filed ? storage.filter(({ links: [top] }) => top && filed.own.includes(top.source)) : storage;
}

export function sumOfStorage(storage: readonly Freed[]): Freed {
  return { bytes: sumOfBytes(storage), monthlyCost: sumOfKnown(storage.map(({ monthlyCost }) => monthlyCost)) };
}

/** The note of a step whose change was put back because its lane stopped, and how it begins where that failed. */
export const TAKEN_BACK = "Taken back, since the rest could not follow.";
export const NOT_TAKEN_BACK = "This could not be taken back.";
/** The note of a step that a take-back spared on purpose. */
export const LEFT_IN_PLACE = "Left in place, since that is safer than taking it back.";

/** The note of a step whose `undo` was carried out. */
export const PUT_BACK = "Put back, since the run stopped.";

/** How a done check's note begins where a change was given up, and what it did was not seen to be undone. */
export const LEFTOVERS = "Cancelled with leftovers:";
export const WITHDRAWN = "Withdrawn:";

/** Whether a finished wait's note, which is all that a run keeps of it, tells of less than a clean end. */
export function fellShort(note: string): boolean {
  return [LEFTOVERS, WITHDRAWN].some((opening) => note.startsWith(opening));
}

export const ITEM_STATES = ["done", "partlyDone", "untouched"] as const;
export type ItemState = (typeof ITEM_STATES)[number];

/** What a run has done, as against what its plan would do. */
export type RunResult = {
  /** The entries of a batch, or the volumes of a plan that destroys several. Any other plan is one item. */
  items: Record<ItemState, number>;
  /** Seen to be gone. */
  freed: Freed;
  /** Told to go, and not seen to be gone yet. */
  beingFreed: Freed;
};

export function countItems({ items }: Pick<RunResult, "items">): number {
  return items.done + items.partlyDone + items.untouched;
}

/** Empty where a run of one item freed nothing. */
export function describeResult({ items, freed, beingFreed }: RunResult): string {
  const { done, partlyDone, untouched } = items;
  const total = countItems({ items });
  const counts = `Of ${count(total, "item")}: ${formatNumber(done)} done, ${formatNumber(partlyDone)} partly done, ${formatNumber(untouched)} untouched.`;
  return [
    ...(total > 1 ? [counts] : []),
    ...(freed.bytes > 0 ? [`${formatBytes(freed.bytes)} is freed.`] : []),
    ...(beingFreed.bytes > 0
      ? [`The delete of ${formatBytes(beingFreed.bytes)} was sent, and has not been seen to finish.`]
      : []),
  ].join(" ");
}
