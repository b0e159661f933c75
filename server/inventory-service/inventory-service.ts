import { setImmediate as nextTurn } from "node:timers/promises";
import type { Registry } from "@/server/extension-points/registry";
import { FindingsCache } from "@/server/findings/cache";
import { kindsToRead } from "@/server/holders/catalog";
import { FactStore } from "@/server/inventory/fact-store";
import { Inventory, type Probed } from "@/server/inventory/inventory";
import { look, type LiveRead } from "@/server/inventory/look";
import { withDisksLeftOut } from "@/server/inventory/scope-status";
import { withSearchStatus } from "@/server/inventory/search-status";
import { timeIn } from "@/server/inventory/time";
import { log } from "@/server/log";
import { Fault } from "@/server/model/fault";
import { VolumeReadings } from "@/server/model/kubernetes/readings";
import { ClaimSearches } from "@/server/model/kubernetes/search";
import type { Note } from "@/server/model/notes";
import { refOf } from "@/server/model/ref";
import type { Settings } from "@/server/model/settings";
import type { SourceStatus } from "@/server/model/source";
import type { LiveSource, Source } from "@/server/sources/source";
import { FollowUps } from "./follow-ups";

/** Changes are gathered for this long, and worked on in slices short enough that requests do not wait. */
const GATHER_MS = 200;
const SLICE_MS = 10;
const CLOCK_TICK_MS = 1000;
const LONG_BACKLOG = 2000;

export interface InventoryEvents {
  /** Volumes or findings have changed, or the state of a source. */
  onChange?(what: "volumes" | "sources"): void;
  onNotes?(notes: Note[]): void;
  /** Awaited before each live look, to bring in the notes that another replica has just written. */
  beforeLook?(): Promise<void> | undefined;
}

/** Sources, facts and verdicts, kept current. It stores nothing, so `scan` needs no more than this. */
export class InventoryService {
  readonly facts: FactStore;
  readonly findingsCache: FindingsCache;
  private readonly sources = new Map<string, Source>();
  private readonly followUps = new Map<string, FollowUps>();
  private awaited: Promise<void>[] = [];
  private readonly ticker = setInterval(() => this.schedule(), CLOCK_TICK_MS).unref();
  private timer: NodeJS.Timeout | null = null;
  private working: Promise<void> = Promise.resolve();
  private queued: Promise<void> | null = null;
  private judged = new Set<string>();
  private hasNewReadings = false;

  constructor(
    readonly registry: Registry,
    readonly settings: Settings,
    private readonly events: InventoryEvents = {},
  ) {
    this.facts = new FactStore(registry, kindsToRead(registry, settings));
    this.findingsCache = new FindingsCache(this.facts, settings);
    this.facts.subscribe((change) => {
      if (change.type === "sources" || ("fact" in change && change.fact.kind === ClaimSearches.kind))
        events.onChange?.("sources");
      // Pages show every reading, though few change a verdict.
      this.hasNewReadings ||= change.type === "put" && change.fact.kind === VolumeReadings.kind;
      this.schedule();
    });
  }

  add(source: Source): void {
    if (this.sources.has(source.id))
      throw new Fault("bad-input", `Two sources are called "${source.id}". Give one another id.`);
    this.sources.set(source.id, source);
    const { facts, findingsCache, settings } = this;
    const inventoryService = { facts, findingsCache, graceMs: settings.graceMs, wake: () => void this.catchUp() };
    if (source.onDemand) this.followUps.set(source.id, new FollowUps(source.id, source.onDemand, inventoryService));
    source.start(this.facts);
  }

  async remove(id: string): Promise<void> {
    this.followUps.get(id)?.stop();
    this.followUps.delete(id);
    await this.sources.get(id)?.stop();
    this.sources.delete(id);
    this.facts.forget(id);
  }

  /** As `facts.statuses`, but a source stays syncing until its first verdicts are in. */
  statuses(): SourceStatus[] {
    const inventory = this.inventory();
    return this.facts
      .statuses()
      .map((status) =>
        this.judged.has(status.id)
          ? withDisksLeftOut(withSearchStatus(status, inventory), inventory)
          : { ...status, state: "syncing" },
      );
  }

  get isGivingFirstVerdicts(): boolean {
    return this.facts.sources().some(({ id }) => !this.judged.has(id) && !this.facts.syncing().has(id));
  }

  live(id: string): LiveSource {
    const live = this.sources.get(id)?.live;
    if (!live) throw new Fault("blocked", `${id} is not a live source.`);
    return live;
  }

  /** The watch-fed view. Name a source to have it judged by its own clock. */
  inventory(source?: string): Inventory {
    return new Inventory(this.facts, this.settings, timeIn(source, this.facts.sources(), Date.now()));
  }

  /** Answers from the watch-fed view, after a new search of the custom resources that the answer rests on. */
  async answer<T>(question: (inventory: Inventory) => T, source?: string): Promise<T> {
    const searched = new Set<string>();
    for (;;) {
      const inventory = this.inventory(source);
      const value = question(inventory);
      const searches = inventory.searches.flatMap(({ source: id, namespace }) => {
        const isNew =
          !searched.has(`${id}|${namespace}`) && !this.facts.gap({ source: id, kind: ClaimSearches, namespace });
        searched.add(`${id}|${namespace}`);
        return (isNew && this.sources.get(id)?.onDemand?.search([namespace], "full")) || [];
      });
      if (searches.length === 0) return value;
      await Promise.all(searches);
    }
  }

  /** Answers from the live systems. `read` lets a caller share lists between looks. */
  async look<T>(
    question: (inventory: Inventory) => T,
    read: LiveRead = (query) => this.live(query.source).read(query),
    source?: string,
  ): Promise<Probed<T>> {
    await this.events.beforeLook?.();
    return look(question, { cache: this.facts, settings: this.settings, read, source });
  }

  /** For a verdict that the findings cache does not give, and so asks no proof for. */
  async proveCurrent(source: string): Promise<void> {
    await this.followUps.get(source)?.proveCurrent();
    this.events.onChange?.("volumes");
  }

  /** Resolves once the findings cache reflects every fact reported so far. */
  catchUp(): Promise<void> {
    // Callers that arrive during a pass share the next one.
    this.queued ??= this.working = this.working.then(() => {
      this.queued = null;
      return this.work();
    });
    return this.queued;
  }

  /** Resolves once no source is in its first sync, and no verdict waits for a read. */
  async settled(): Promise<void> {
    while (this.facts.syncing().size > 0) {
      await new Promise<void>((resolve) => {
        const unsubscribe = this.facts.subscribe(({ type }) => {
          if (type !== "sources") return;
          unsubscribe();
          resolve();
        });
      });
    }
    await Promise.all([...this.sources.values()].map(async (source) => source.finished?.()));
    for (await this.catchUp(); this.awaited.length > 0; await this.catchUp()) await Promise.all(this.awaited);
  }

  async close(): Promise<void> {
    clearInterval(this.ticker);
    for (const followUps of this.followUps.values()) followUps.stop();
    await Promise.all([...this.sources.values()].map((source) => source.stop()));
    if (this.timer) clearTimeout(this.timer);
    await this.working;
  }

  private schedule(): void {
    this.timer ??= setTimeout(() => {
      this.timer = null;
      void this.catchUp();
    }, GATHER_MS).unref();
  }

  private async work(): Promise<void> {
    for (let finished = false, changed = false; !finished; await nextTurn()) {
      const synced = this.facts.sources().flatMap(({ id }) => (this.facts.syncing().has(id) ? [] : id));
      const end = performance.now() + SLICE_MS;
      const progress = this.findingsCache.advance(Date.now(), () => performance.now() > end);
      for (const { fact, error } of progress.failures)
        log.error({ err: error, object: refOf(fact) }, "Could not judge an object");
      if (progress.notes.length > 0) this.events.onNotes?.(progress.notes);
      changed ||= progress.changed;
      finished = progress.finished;
      if (this.findingsCache.backlog > LONG_BACKLOG)
        for (const id of synced)
          if (progress.toSearch.has(id) && !this.judged.has(id)) this.followUps.get(id)?.startEarly();
      if (!finished) continue;
      this.followUp(synced);
      if (changed || this.hasNewReadings) this.events.onChange?.("volumes");
      this.hasNewReadings = false;
    }
  }

  /** Starts the reads that the verdicts ask for, and notes the sources whose first verdicts are in. */
  private followUp(synced: readonly string[]): void {
    const judged = synced.filter((id) => this.judged.has(id) || !this.followUps.get(id)?.lacksSearch);
    const first = judged.filter((id) => !this.judged.has(id));
    this.judged = new Set(judged);
    // Its lists have only just been read.
    for (const id of first) if (this.followUps.has(id)) this.findingsCache.markCurrent(id, Date.now());
    this.awaited = synced.flatMap((id) => this.followUps.get(id)?.start() ?? []);
    if (first.length > 0) this.events.onChange?.("sources");
  }
}
