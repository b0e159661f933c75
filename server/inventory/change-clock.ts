const SLOT_BITS = 20;

/** Hashes what was read or changed to a slot. Two keys in one slot cost a needless re-evaluation, nothing more. */
export function slotOf(seed: number, text: string): number {
  let hash = Math.imul(seed + 1, 0x9e3779b1);
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> (32 - SLOT_BITS);
}

/**
 * Says whether anything that a computation read has changed since. A fixed array of stamps does that with no
 * map from keys back to their readers, which would be the largest thing in memory.
 */
export class ChangeClock {
  /** Hears of each slot that is touched. Null is all of them. */
  onTouch: (slot: number | null) => void = () => {};
  private readonly stamps = new Float64Array(2 ** SLOT_BITS);
  /** A bit for each slot. Unlike the stamps, these fit in the processor's cache. */
  private touched: Int32Array | null = null;
  private everything = 0;
  private ticks = 0;

  get now(): number {
    return this.ticks;
  }

  touch(slot: number): void {
    this.stamps[slot] = ++this.ticks;
    if (this.touched) this.touched[slot >>> 5] = (this.touched[slot >>> 5] ?? 0) | (1 << slot);
    this.onTouch(slot);
  }

  touchEverything(): void {
    this.everything = ++this.ticks;
    this.touched = null;
    this.onTouch(null);
  }

  /** A quick test of whether any of some slots has been touched since the last call. For one caller only. */
  takeTouched(): (slots: readonly number[]) => boolean {
    const { touched } = this;
    this.touched = new Int32Array(2 ** SLOT_BITS / 32);
    if (!touched) return () => true;
    return (slots) => {
      for (const slot of slots) if ((touched[slot >>> 5] ?? 0) & (1 << slot)) return true;
      return false;
    };
  }

  changedSince(tick: number, slots: readonly number[]): boolean {
    if (this.everything > tick) return true;
    for (const slot of slots) if ((this.stamps[slot] ?? 0) > tick) return true;
    return false;
  }
}
