import { setTimeout as sleep } from "node:timers/promises";
import pLimit, { type LimitFunction } from "p-limit";
import { log } from "@/server/log";
import { messageOf } from "@/server/model/fault";
import { SECOND } from "@/server/model/words";
import type { Queue, Queues } from "@/server/store/queues/queue";
import { attempt, type Due, type OutboxServices } from "./attempt";

const SWEEP_MS = 30 * SECOND;
const CLOSE_GRACE_MS = 3 * SECOND;
/** Mail servers limit how many connections one client may have. */
const MAILS_AT_ONCE = 8;

/** Takes the tries that are due. Each recipient has a line of its own, so a dead one holds up nobody else. */
export class Sender {
  private readonly taken = new Map<string, Promise<void>>();
  private readonly lines = new Map<string, LimitFunction>();
  private readonly mailServer = pLimit(MAILS_AT_ONCE);
  private readonly sweeper = setInterval(() => void this.sweep(), SWEEP_MS).unref();
  private readonly queue: Queue;
  private closed = false;

  constructor(
    private readonly services: OutboxServices,
    queues: Queues,
  ) {
    this.queue = queues.join("outbox", (key) => this.take(key));
    void this.sweep();
  }

  /** If this fails, the next sweep finds the message. */
  dispatch({ id, nextTryAt }: Due, afterMs = 0): void {
    this.queue.send(`${id}@${nextTryAt}`, afterMs).catch((error: unknown) => this.report(error));
  }

  /** Waits for what is on its way, since a message that was sent and not recorded is sent again. */
  async close(): Promise<void> {
    this.closed = true;
    clearInterval(this.sweeper);
    this.queue.close();
    await Promise.race([Promise.all(this.taken.values()), sleep(CLOSE_GRACE_MS, null, { ref: false })]);
  }

  private async sweep(): Promise<void> {
    const now = Date.now();
    const where = { nextTryAt: { lte: now + SWEEP_MS }, OR: [{ sendingUntil: null }, { sendingUntil: { lt: now } }] };
    const rows = await this.services.store.db.outboxMessage
      .findMany({ where, select: { id: true, nextTryAt: true }, orderBy: { createdAt: "asc" } })
      .catch(() => []);
    for (const { id, nextTryAt } of rows)
      if (nextTryAt !== null) this.dispatch({ id, nextTryAt }, Math.max(0, nextTryAt - now));
  }

  private take(key: string): void {
    if (this.closed || this.taken.has(key)) return;
    const [id = "", nextTryAt] = key.split("@");
    const work = this.sendInLine({ id, nextTryAt: Number(nextTryAt) }).catch((error: unknown) => this.report(error));
    this.taken.set(
      key,
      work.finally(() => this.taken.delete(key)),
    );
  }

  private async sendInLine(due: Due): Promise<void> {
    const select = { owner: true, channel: true };
    const row = await this.services.store.db.outboxMessage.findFirst({ where: due, select });
    if (!row) return;
    const recipient = `${row.channel}:${row.owner}`;
    const line = this.lines.get(recipient) ?? pLimit(1);
    this.lines.set(recipient, line);
    const send = (): ReturnType<typeof attempt> | null => (this.closed ? null : attempt(this.services, due));
    const next = await line(() => (row.channel === "email" ? this.mailServer(send) : send()));
    if (next) this.dispatch(next, next.waitMs);
  }

  private report(error: unknown): void {
    if (!this.closed) log.warn({ reason: messageOf(error) }, "The outbox was interrupted, and will try again");
  }
}
