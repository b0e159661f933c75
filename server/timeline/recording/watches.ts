import type { InventoryService } from "@/server/inventory-service/inventory-service";
import { sameJson } from "@/server/model/json";
import type { Watch } from "./change";
import { readScopeOf, showsVolumes } from "./scope";

/** What each live source has read in full, and since when. A change in that ends one watch and begins the next. */
export class Watches {
  /** Those whose end is still to be stored. */
  readonly ended: Watch[] = [];
  private readonly current = new Map<string, Watch>();

  constructor(private readonly inventoryService: InventoryService) {
    this.refresh();
  }

  of(source: string): Watch | undefined {
    return this.current.get(source);
  }

  all(): Watch[] {
    return [...this.current.values()];
  }

  /** `only` is the one source that has changed. */
  refresh(only?: string): void {
    const [inventory, now] = [this.inventoryService.inventory(), Date.now()];
    for (const [id, watch] of this.current) if (!inventory.source(id)) this.end(watch, now);
    for (const source of inventory.sources().filter(({ id, live }) => live && id === (only ?? id))) {
      const [last, scope] = [this.current.get(source.id), readScopeOf(source, inventory)];
      const isPeriod = showsVolumes(scope, inventory);
      if (last && last.isPeriod === isPeriod && sameJson(last.scope, scope)) continue;
      const goesOn = isPeriod && last?.isPeriod === true && last.scope.identity === scope.identity;
      // A source is found to be unreachable some time after it last answered.
      const readAt = Math.min(now, this.inventoryService.facts.readAt(source.id) ?? now);
      const lostNothing = goesOn && last.scope.kinds.every((kind) => scope.kinds.includes(kind));
      const endedAt = Math.max(lostNothing ? now : readAt, last?.since ?? 0);
      if (last) this.end(last, endedAt);
      // A poll shows how things were when it began.
      const since = source.system === "cloud" ? readAt : goesOn ? endedAt : now;
      this.current.set(source.id, { scope, since, isPeriod, stage: "waiting" });
    }
  }

  /** For when changes were lost: the stored periods stay as they are, and everything is compared again. */
  startOver(): void {
    for (const watch of this.current.values()) watch.endedAt = watch.since;
    this.current.clear();
    this.refresh();
  }

  endAll(): void {
    const { facts } = this.inventoryService;
    for (const { id, system } of facts.sources()) {
      const watch = this.current.get(id);
      if (watch) this.end(watch, (system === "cloud" && facts.readAt(id)) || Date.now());
    }
  }

  private end(watch: Watch, at: number): void {
    watch.endedAt = at;
    this.current.delete(watch.scope.source);
    if (watch.isPeriod && watch.stage === "current") this.ended.push(watch);
  }
}
