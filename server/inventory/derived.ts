import { sameJson } from "@/server/model/json";
import { slotOf, type ChangeClock } from "./change-clock";

const DERIVED = -6;

interface Entry {
  key: string;
  compute: () => unknown;
  value: unknown;
  slots: readonly number[];
}

type Track = <T>(compute: () => T) => { value: T; slots: readonly number[] };

/**
 * Values that take many facts to work out and that many verdicts share. A reader depends on the value and not on
 * the facts behind it, so a change that leaves the value as it was wakes nobody.
 */
export class DerivedValues {
  private readonly entries = new Map<string, Entry>();
  /** The clock moves between any two verdicts, so a change must find its entries without asking them all. */
  private readonly readers = new Map<number, Set<Entry>>();
  private readonly outdated = new Set<Entry>();
  private refreshing = false;

  constructor(
    private readonly clock: ChangeClock,
    private readonly track: Track,
  ) {
    clock.onTouch = (slot) => {
      const touched = slot === null ? this.entries : this.readers.get(slot);
      touched?.forEach((entry: Entry) => this.outdated.add(entry));
    };
  }

  static slot(key: string): number {
    return slotOf(DERIVED, key);
  }

  /** The value must be plain data, since it is compared as JSON. */
  get<T>(key: string, compute: () => T): T {
    this.refresh();
    let entry = this.entries.get(key);
    if (!entry) {
      entry = { key, compute, value: undefined, slots: [] };
      entry.value = this.work(entry);
      this.entries.set(key, entry);
    }
    return entry.value as T;
  }

  /** A value that changes outdates those that read it, which then join the end of the queue. */
  refresh(): void {
    if (this.refreshing) return;
    this.refreshing = true;
    for (const entry of this.outdated) {
      this.outdated.delete(entry);
      try {
        const value = this.work(entry);
        if (sameJson(value, entry.value)) continue;
        entry.value = value;
        // What it was about has gone, so it may never be asked for again.
        if (value === undefined) this.drop(entry);
      } catch {
        // It throws again for those that read it, and only for those.
        this.drop(entry);
      }
      this.clock.touch(DerivedValues.slot(entry.key));
    }
    this.refreshing = false;
  }

  private work(entry: Entry): unknown {
    const { value, slots } = this.track(entry.compute);
    this.follow(entry, [...new Set(slots)]);
    return value;
  }

  private drop(entry: Entry): void {
    this.follow(entry, []);
    this.entries.delete(entry.key);
  }

  private follow(entry: Entry, slots: readonly number[]): void {
    for (const slot of entry.slots) {
      const readers = this.readers.get(slot);
      if (readers?.delete(entry) && readers.size === 0) this.readers.delete(slot);
    }
    for (const slot of slots) this.readers.set(slot, (this.readers.get(slot) ?? new Set<Entry>()).add(entry));
    entry.slots = slots;
  }
}
