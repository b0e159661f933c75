import type { Inventory } from "@/server/inventory/inventory";
import type { InventoryService } from "@/server/inventory-service/inventory-service";
import type { Fact } from "@/server/model/fact";

export interface Answer<T> {
  value: T;
  /** The sources that it rests on. */
  sources: string[];
}

interface Entry<T> extends Answer<T> {
  slots: readonly number[];
  tick: number;
  until: number;
}

/** Keeps an answer about a fact until something that it read changes, or its time is up. */
export class AnswerCache<T> {
  /** Facts are replaced, never changed, so an answer goes when its fact does. */
  private readonly entries = new WeakMap<Fact, Map<string, Entry<T>>>();

  constructor(
    private readonly inventoryService: InventoryService,
    /** How long an answer lasts. `now` is by the clock of the fact's source. */
    private readonly lifeOf: (value: T, now: number) => number,
  ) {}

  peek(fact: Fact, key: string): Answer<T> | undefined {
    const entry = this.entries.get(fact)?.get(key);
    const { clock } = this.inventoryService.facts;
    return entry && Date.now() < entry.until && !clock.changedSince(entry.tick, entry.slots) ? entry : undefined;
  }

  get(fact: Fact, key: string, question: (inventory: Inventory) => T): Answer<T> {
    const known = this.peek(fact, key);
    if (known) return known;
    const { facts } = this.inventoryService;
    const inventory = this.inventoryService.inventory(fact.source);
    const { value: probed, slots } = facts.track(() => inventory.probeSources(() => question(inventory)));
    const { value, sources } = probed;
    const until = Date.now() + this.lifeOf(value, inventory.now);
    const entry = { value, sources: [...new Set([fact.source, ...sources])], slots, tick: facts.clock.now, until };
    this.entries.set(fact, (this.entries.get(fact) ?? new Map<string, Entry<T>>()).set(key, entry));
    return entry;
  }
}
