import { setTimeout as sleep } from "node:timers/promises";
import { log } from "@/server/log";
import { MINUTE, SECOND } from "@/server/model/words";
import type { Queue, Queues } from "@/server/store/queues/queue";
import { timerQueue } from "@/server/store/queues/timer-queue";
import { claimTurn, holdTurn, intervalOf } from "./job-turns";
import type { Runtime } from "./runtime";

/** A source that never finishes its first sync must not hold every job up for good. */
const LONGEST_SYNC_WAIT_MS = 5 * MINUTE;
/** Sends again the jobs that a dead replica, or a failed write, has dropped. */
const SWEEP_MS = 15 * SECOND;
const CLOSE_GRACE_MS = SECOND;

export interface PeriodicJob {
  name: string;
  everyMs: number;
  /** The actions in the audit trail that give it work at once. */
  after?: readonly string[];
  /** A job that may take long ends when `stopped` says so. */
  run(runtime: Runtime, stopped: AbortSignal): Promise<unknown>;
}

/** Runs each job once a period, on one replica at a time, from when the sources have been read. */
export class Scheduler {
  private readonly running = new Map<string, { done: Promise<void>; stopper: AbortController }>();
  private queue: Queue | null = null;
  private sweeper: NodeJS.Timeout | undefined;
  private impatience: NodeJS.Timeout | undefined;
  private standby = true;
  private closed = false;

  constructor(
    private readonly runtime: Runtime,
    private readonly jobs: readonly PeriodicJob[],
  ) {}

  /** A replica stands by, on timers of its own, while it is syncing. With no `queues`, it always does. */
  async start(queues: Queues | null): Promise<void> {
    const take = (name: string): void => this.take(name, false);
    this.impatience = setTimeout(() => this.takeFrom(() => timerQueue(take), true), LONGEST_SYNC_WAIT_MS).unref();
    await this.runtime.inventoryService.settled();
    clearTimeout(this.impatience);
    this.takeFrom(() => queues?.join("schedule", take) ?? timerQueue(take), !queues);
    this.runtime.audit.subscribe(({ action }) => {
      for (const { name, after } of this.jobs) if (after?.includes(action)) this.take(name, true);
    });
  }

  /** Waits a moment for the jobs in hand, so that they give their turns back. */
  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.impatience);
    clearInterval(this.sweeper);
    this.queue?.close();
    const running = [...this.running.values()];
    for (const { stopper } of running) stopper.abort();
    await Promise.race([Promise.all(running.map(({ done }) => done)), sleep(CLOSE_GRACE_MS, null, { ref: false })]);
  }

  private takeFrom(open: () => Queue, standby: boolean): void {
    if (this.closed) return;
    this.queue?.close();
    [this.queue, this.standby] = [open(), standby];
    this.sweeper ??= setInterval(() => this.sweep(), SWEEP_MS).unref();
    // Frequent jobs look for due work, and a restart may have brought a config that makes some due.
    for (const { name, everyMs } of this.jobs) this.take(name, everyMs <= MINUTE);
  }

  private sweep(): void {
    for (const { name } of this.jobs) if (!this.running.has(name)) this.send(name, 0);
  }

  /** Never far ahead: a waiting job keeps its time, and the period may be shorter after a restart. */
  private send(name: string, afterMs: number): void {
    this.queue?.send(name, Math.min(afterMs, MINUTE)).catch(() => {});
  }

  private take(name: string, early: boolean): void {
    const job = this.jobs.find((each) => each.name === name);
    if (!job || this.closed || this.running.has(name)) return;
    const stopper = new AbortController();
    const done = this.attend(job, early, stopper)
      .catch((error: unknown) => this.report(job, error))
      .then((waitMs) => {
        this.running.delete(name);
        if (typeof waitMs === "number") this.send(name, Math.max(waitMs, 1));
      });
    this.running.set(name, { done, stopper });
  }

  /** Gives the time until the job's next turn, or null if the replica that is running it will see to that. */
  private async attend(job: PeriodicJob, early: boolean, stopper: AbortController): Promise<number | null> {
    const { store } = this.runtime;
    const claimed = await claimTurn(store, { name: job.name, everyMs: job.everyMs, standby: this.standby, early });
    if ("waitMs" in claimed) return claimed.waitMs;
    const began = performance.now();
    await holdTurn(store, job.name, claimed.turn, async (lost) => {
      lost.addEventListener("abort", () => stopper.abort());
      if (!this.closed) await job.run(this.runtime, stopper.signal);
    }).catch((error: unknown) => this.report(job, error));
    return Math.ceil(intervalOf(job.everyMs) - (performance.now() - began)) + 2;
  }

  private report(job: PeriodicJob, error: unknown): void {
    if (!this.closed) log.error({ err: error, job: job.name }, "A periodic job failed");
  }
}
