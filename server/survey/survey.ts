import { setImmediate as nextTurn } from "node:timers/promises";
import { Board } from "@/server/findings/board";
import { FactStore } from "@/server/inventory/fact-store";
import { Inventory, type Probed } from "@/server/inventory/inventory";
import { look, type LiveRead } from "@/server/inventory/look";
import { log } from "@/server/log";
import { Fault } from "@/server/model/fault";
import type { Note } from "@/server/model/memory";
import { refOf } from "@/server/model/ref";
import type { Settings } from "@/server/model/settings";
import type { SourceStatus } from "@/server/model/source";
import { kindsToRead } from "@/server/operators/catalog";
import type { LiveSource, Source } from "@/server/sources/source";

/** Changes are gathered for this long, and worked on in slices short enough that requests do not wait. */
const GATHER_MS = 200;
const SLICE_MS = 10;
const CLOCK_TICK_MS = 1000;

export interface SurveyEvents {
  /** Volumes or findings have changed, or the state of a source. */
  onChange?(what: "volumes" | "sources"): void;
  onNotes?(notes: Note[]): void;
}

/** Sources, facts and verdicts, kept current. It stores nothing, so `scan` needs no more than this. */
export class Survey {
  readonly facts: FactStore;
  readonly board: Board;
  private readonly sources = new Map<string, Source>();
  private readonly ticker = setInterval(() => this.schedule(), CLOCK_TICK_MS).unref();
  private timer: NodeJS.Timeout | null = null;
  private working: Promise<void> = Promise.resolve();
  private queued: Promise<void> | null = null;
  private judged = new Set<string>();

  constructor(
    readonly settings: Settings,
    private readonly events: SurveyEvents = {},
  ) {
    this.facts = new FactStore(kindsToRead(settings));
    this.board = new Board(this.facts, settings);
    this.facts.subscribe(({ type }) => {
      if (type === "sources") events.onChange?.("sources");
      this.schedule();
    });
  }

  add(source: Source): void {
    if (this.sources.has(source.id))
      throw new Fault("bad-input", `Two sources are called "${source.id}". Give one another id.`);
    this.sources.set(source.id, source);
    source.start(this.facts);
  }

  async remove(id: string): Promise<void> {
    await this.sources.get(id)?.stop();
    this.sources.delete(id);
    this.facts.forget(id);
  }

  /** As `facts.statuses`, but a source stays syncing until its first verdicts are in. */
  statuses(): SourceStatus[] {
    return this.facts
      .statuses()
      .map((status) => (this.judged.has(status.id) ? status : { ...status, state: "syncing" }));
  }

  live(id: string): LiveSource {
    const live = this.sources.get(id)?.live;
    if (!live) throw new Fault("blocked", `${id} is not a live source.`);
    return live;
  }

  /** The watch-fed view. Name a source to have an export judged at the time it was taken. */
  inventory(source?: string): Inventory {
    const asOf = this.facts.sources().find(({ id }) => id === source)?.asOf;
    return new Inventory(this.facts, this.settings, asOf ?? Date.now());
  }

  /** Answers from the live systems. `read` lets a caller share lists between looks. */
  look<T>(
    question: (inventory: Inventory) => T,
    read: LiveRead = (query) => this.live(query.source).read(query),
    _source?: string,
  ): Promise<Probed<T>> {
    return look(question, { cache: this.facts, settings: this.settings, read });
  }

  /** Resolves once the board reflects every fact reported so far. */
  catchUp(): Promise<void> {
    // Callers that arrive during a pass share the next one.
    this.queued ??= this.working = this.working.then(() => {
      this.queued = null;
      return this.work();
    });
    return this.queued;
  }

  /** Resolves once no source is in its first sync, and the board has caught up. */
  async settled(): Promise<void> {
    while (this.facts.statuses().some(({ state }) => state === "syncing")) {
      await new Promise<void>((resolve) => {
        const unsubscribe = this.facts.subscribe(({ type }) => {
          if (type !== "sources") return;
          unsubscribe();
          resolve();
        });
      });
    }
    await this.catchUp();
  }

  async close(): Promise<void> {
    clearInterval(this.ticker);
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
      const synced = this.facts.statuses().flatMap(({ id, state }) => (state === "syncing" ? [] : id));
      const end = performance.now() + SLICE_MS;
      const progress = this.board.advance(Date.now(), () => performance.now() > end);
      for (const { fact, error } of progress.failures)
        log.error({ err: error, object: refOf(fact) }, "Could not judge an object");
      if (progress.notes.length > 0) this.events.onNotes?.(progress.notes);
      changed ||= progress.changed;
      finished = progress.finished;
      if (!finished) continue;
      const firstVerdicts = synced.some((id) => !this.judged.has(id));
      this.judged = new Set(synced);
      if (firstVerdicts) this.events.onChange?.("sources");
      if (changed) this.events.onChange?.("volumes");
    }
  }
}
