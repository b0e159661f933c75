import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { log } from "@/server/log";
import { messageOf } from "@/server/model/fault";
import type { Queue, Queues } from "@/server/store/queues/queue";
import { execute } from "./execution/execute";
import { Interrupted, LeaseLost } from "./execution/journal";
import { releaseLease, takeLease, unattendedRuns } from "./lease";
import type { Services } from "./services";

const SWEEP_MS = 1000;
/** On shutdown, a group that has begun gets this long to perform the rest of its acts. */
const CLOSE_GRACE_MS = 3000;

/** Takes runs and sees them through. A run that it loses or cannot record is left to be resumed, as after a crash. */
export class Runner {
  private readonly taken = new Map<string, Promise<void>>();
  private readonly closing = new AbortController();
  private queue: Queue | null = null;
  private sweeper: NodeJS.Timeout | undefined;

  constructor(private readonly services: Services) {
    setMaxListeners(0, this.closing.signal);
  }

  async start(queues: Queues): Promise<void> {
    this.queue = queues.join("runs", (runId) => this.take(runId));
    this.sweeper = setInterval(() => void this.sweep(), SWEEP_MS).unref();
    await this.sweep();
  }

  /** If this fails, the next sweep finds the run. */
  dispatch(runId: string): void {
    if (!this.taken.has(runId)) this.queue?.send(runId).catch((error: unknown) => this.report(runId, error));
  }

  async close(): Promise<void> {
    clearInterval(this.sweeper);
    this.closing.abort(new Interrupted("The server is stopping."));
    this.queue?.close();
    await Promise.race([Promise.all(this.taken.values()), sleep(CLOSE_GRACE_MS, null, { ref: false })]);
  }

  private async sweep(): Promise<void> {
    for (const id of await unattendedRuns(this.services.store).catch(() => [])) this.dispatch(id);
  }

  private take(runId: string): void {
    if (this.taken.has(runId) || this.closing.signal.aborted) return;
    const work = this.seeThrough(runId).catch((error: unknown) => this.report(runId, error));
    this.taken.set(
      runId,
      work.finally(() => this.taken.delete(runId)),
    );
  }

  private async seeThrough(runId: string): Promise<void> {
    const run = await takeLease(this.services.store, runId);
    if (!run) return;
    try {
      await execute(this.services, run, this.closing.signal);
    } catch (error) {
      await releaseLease(this.services.store, run).catch(() => {});
      if (!this.closing.signal.aborted) throw error;
    }
  }

  /** Once for each cause, though the run is tried again at every sweep. */
  private report(runId: string, error: unknown): void {
    const { troubles, store } = this.services;
    const reason = messageOf(error);
    if (troubles.get(runId) === reason) return;
    log.warn({ runId, reason }, "A run was interrupted, and will be resumed");
    if (error instanceof LeaseLost) return;
    troubles.set(runId, reason);
    store.announce("runs");
  }
}
