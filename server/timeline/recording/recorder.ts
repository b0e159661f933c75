import { setTimeout as sleep } from "node:timers/promises";
import { log } from "@/server/log";
import { messageOf } from "@/server/model/fault";
import { WATCH_NOTED_EVERY_MS } from "@/server/model/timeline";
import { MINUTE, SECOND } from "@/server/model/words";
import type { Store } from "@/server/store/store";
import type { Change, Watch } from "./change";
import { compare } from "./compare";
import { listener } from "./listen";
import { savePeriods } from "./periods";
import { Watches } from "./watches";
import { writeChanges, type WriterServices } from "./write-changes";

const FLUSH_MS = 500;
const RETRY_MS = 5 * SECOND;
const CHANGES_A_WRITE = 100;
export const MOST_QUEUED = 20_000;
/** For the other sources' first reads, so that a volume's links are recorded together. */
const LONGEST_SYNC_WAIT_MS = MINUTE;

/** Writes the timeline. It holds nothing for a volume: only the changes that are not stored yet. */
export class Recorder {
  private readonly queue: Change[] = [];
  private readonly watches: Watches;
  private readonly timer = setInterval(() => this.tick(), FLUSH_MS).unref();
  private readonly unsubscribe: () => void;
  private work: Promise<unknown> = Promise.resolve();
  private isBusy = false;
  private isClosing = false;
  private isFull = false;
  private failedAt: number | null = null;
  private notedAt = 0;

  constructor(private readonly services: WriterServices & { store: Store }) {
    const { inventoryService } = services;
    this.watches = new Watches(inventoryService);
    const changesFrom = listener(inventoryService, this.watches);
    this.unsubscribe = inventoryService.facts.subscribe((change) => {
      if (change.type === "sources") this.watches.refresh(change.source);
      else if (!this.isFull) this.enqueue(changesFrom(change));
    });
  }

  /** Resolves once all that has been seen is stored, but for sources whose first findings are not in. */
  flush(): Promise<void> {
    return this.inTurn(async () => {
      await this.drain();
      if (this.isFull) this.watches.startOver();
      this.isFull = false;
      for (const watch of this.due()) await this.catchUp(watch);
      await this.keepPeriodsCurrent();
    });
  }

  async close(): Promise<void> {
    this.isClosing = true;
    clearInterval(this.timer);
    await this.inTurn(async () => {
      await this.drain();
      this.unsubscribe();
      this.watches.endAll();
      await this.notePeriods();
    }).catch((error: unknown) => {
      const details = { reason: messageOf(error), changes: this.queue.length };
      log.error(details, "The timeline's last changes could not be saved. The next start will record what it finds");
    });
    this.unsubscribe();
  }

  private enqueue(changes: readonly Change[]): void {
    this.queue.push(...changes);
    if (this.queue.length < MOST_QUEUED) return;
    this.isFull = true;
    this.watches.startOver();
    log.error("Too many changes wait to be saved. The timeline will show a gap, and then record what changed in it");
  }

  private tick(): void {
    if (this.isBusy || Date.now() - (this.failedAt ?? 0) < RETRY_MS) return;
    this.isBusy = true;
    const failed = (error: unknown): void => {
      if (this.failedAt === null)
        log.warn({ reason: messageOf(error) }, "The timeline could not be saved, and will be tried again");
      this.failedAt = Date.now();
    };
    void this.flush()
      .then(() => (this.failedAt = null), failed)
      .finally(() => (this.isBusy = false));
  }

  private inTurn(task: () => Promise<void>): Promise<void> {
    const result = this.work.then(task);
    this.work = result.catch(() => {});
    return result;
  }

  /** Writes what is queued now. What comes meanwhile waits, to be written together. */
  private async drain(): Promise<void> {
    for (let left = this.queue.length; left > 0; left -= CHANGES_A_WRITE) {
      const changes = this.queue.slice(0, CHANGES_A_WRITE);
      await this.services.store.write((transaction) => writeChanges(this.services, transaction, changes));
      this.queue.splice(0, changes.length);
    }
  }

  private due(): Watch[] {
    const behind = this.watches.all().filter(({ stage, scope }) => stage !== "current" && scope.kinds.length > 0);
    if (behind.length === 0) return [];
    const syncing = this.services.inventoryService
      .statuses()
      .flatMap(({ id, state }) => (state === "syncing" ? id : []));
    return behind.filter(
      ({ scope, since }) =>
        syncing.length === 0 || (!syncing.includes(scope.source) && Date.now() - since > LONGEST_SYNC_WAIT_MS),
    );
  }

  private async catchUp(watch: Watch): Promise<void> {
    const { store, inventoryService } = this.services;
    watch.stage = "comparing";
    let began = performance.now();
    for await (const changes of compare({ db: store.db, inventoryService, watch })) {
      if (this.isClosing || watch.endedAt !== undefined) return;
      this.queue.push(...changes);
      await this.drain();
      await this.keepPeriodsCurrent();
      // Most of the time is left for requests.
      await sleep(Math.min(2 * (performance.now() - began), FLUSH_MS));
      began = performance.now();
    }
    // Only now: were it stored earlier, a crash would hide the gap from what had not been compared yet.
    watch.stage = "current";
    await this.notePeriods(true);
  }

  private async keepPeriodsCurrent(): Promise<void> {
    if (this.watches.ended.length > 0 || Date.now() - this.notedAt >= WATCH_NOTED_EVERY_MS) await this.notePeriods();
  }

  /** A period never runs past a change that is not stored. */
  private async notePeriods(isNews = this.watches.ended.length > 0): Promise<void> {
    const [until, ended] = [Date.now(), [...this.watches.ended]];
    const going = this.watches
      .all()
      .filter(({ isPeriod, stage }) => isPeriod && stage === "current")
      .map((watch) => ({ ...watch }));
    await this.drain();
    if (going.length + ended.length > 0)
      await this.services.store.write(async ({ db, announce }) => {
        await savePeriods(db, [...ended, ...going], until);
        if (isNews) announce("timeline");
      });
    this.watches.ended.splice(0, ended.length);
    this.notedAt = until;
  }
}
