import { sameJson } from "@/server/model/json";
import { slotOf, type ChangeClock } from "./change-clock";

const DERIVED = -6;

interface Entry {
  compute: () => unknown;
  value: unknown;
  slots: readonly number[];
  tick: number;
}

type Track = <T>(compute: () => T) => { value: T; slots: readonly number[] };

/**
 * Values that take many facts to work out and that many verdicts share. A reader depends on the value and not on
 * the facts behind it, so a change that leaves the value as it was wakes nobody.
 */
export class DerivedValues {
  /** In order of completion, which puts each value after those that it reads. */
  private readonly entries = new Map<string, Entry>();
  private checkedAt = -1;

  constructor(
    private readonly clock: ChangeClock,
    private readonly track: Track,
  ) {}

  static slot(key: string): number {
    return slotOf(DERIVED, key);
  }

  /** The value must be plain data, since it is compared as JSON. */
  get<T>(key: string, compute: () => T): T {
    this.refresh();
    let entry = this.entries.get(key);
    if (!entry) this.entries.set(key, (entry = { compute, ...this.work(compute), tick: this.clock.now }));
    return entry.value as T;
  }

  refresh(): void {
    if (this.checkedAt === this.clock.now) return;
    this.checkedAt = this.clock.now;
    for (const [key, entry] of this.entries) {
      if (!this.clock.changedSince(entry.tick, entry.slots)) continue;
      const { value, slots } = this.work(entry.compute);
      if (!sameJson(value, entry.value)) {
        entry.value = value;
        this.clock.touch(DerivedValues.slot(key));
        this.checkedAt = this.clock.now;
      }
      [entry.slots, entry.tick] = [slots, this.clock.now];
    }
  }

  /** Every change is compared with all the slots, so none is kept twice. */
  private work<T>(compute: () => T): { value: T; slots: readonly number[] } {
    const { value, slots } = this.track(compute);
    return { value, slots: [...new Set(slots)] };
  }
}
