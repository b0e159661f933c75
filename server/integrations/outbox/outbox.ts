import { randomUUID } from "node:crypto";
import { DAY } from "@/server/model/words";
import { inBatches, storableText } from "@/server/store/connection";
import type { Queues } from "@/server/store/queues/queue";
import type { Transaction } from "@/server/store/store";
import type { OutboxServices } from "./attempt";
import { deliveryOf, type Channel, type Delivery, type Message } from "./message";
import { Sender } from "./sender";

export type { Channel, Delivery, Message };

const KEEP_MS = 90 * DAY;

/** Messages to people. They are stored with the change that they tell of, and tried until they are delivered. */
export class Outbox {
  private sender: Sender | null = null;

  constructor(private readonly services: OutboxServices) {}

  /** A read-only server never calls this, and so sends nothing. */
  start(queues: Queues): void {
    this.sender = new Sender(this.services, queues);
  }

  channelsTo(owner: string | null): Channel[] {
    return this.services.addressBook.channelsTo(owner);
  }

  /** Stores it once for each channel. It is sent as soon as the transaction has committed. */
  async enqueue({ db, now, afterCommit }: Transaction, { owner, about, subject, text }: Message): Promise<void> {
    const message = {
      owner: owner ?? "",
      about,
      subject: storableText(subject),
      text: storableText(text),
      createdAt: now,
    };
    for (const channel of this.channelsTo(owner)) {
      const due = { id: randomUUID(), nextTryAt: now };
      await db.outboxMessage.create({ data: { ...message, ...due, channel }, select: { id: true } });
      afterCommit(() => this.sender?.dispatch(due));
    }
  }

  /** What has not been delivered yet never will be, unless it is on its way at this moment. */
  async withdraw({ db, now }: Transaction, about: string): Promise<void> {
    const where = { about, deliveredAt: null, withdrawnAt: null };
    await db.outboxMessage.updateMany({ where, data: { withdrawnAt: now, nextTryAt: null } });
  }

  /** Tries now whatever has failed or waits for its next try, with a full set of tries. Gives how many there were. */
  async retry({ db, now, afterCommit, announce }: Transaction, about: string): Promise<number> {
    const idle = [{ sendingUntil: null }, { sendingUntil: { lt: now } }];
    const where = { about, deliveredAt: null, withdrawnAt: null, OR: idle };
    const rows = await db.outboxMessage.findMany({ where, select: { id: true } });
    await db.outboxMessage.updateMany({ where, data: { nextTryAt: now, attempts: 0, sendingUntil: null } });
    afterCommit(() => rows.forEach(({ id }) => this.sender?.dispatch({ id, nextTryAt: now })));
    announce("questions");
    return rows.length;
  }

  async deliveries(about: readonly string[]): Promise<Map<string, Delivery[]>> {
    const found = new Map<string, Delivery[]>();
    for (const batch of inBatches([...new Set(about)])) {
      const rows = await this.services.store.db.outboxMessage.findMany({
        where: { about: { in: batch } },
        omit: { subject: true, text: true },
        orderBy: [{ createdAt: "asc" }, { channel: "desc" }],
      });
      for (const row of rows) found.set(row.about, [...(found.get(row.about) ?? []), deliveryOf(row)]);
    }
    return found;
  }

  /** Drops old messages that need no more tries. */
  async prune({ db, now }: Transaction): Promise<void> {
    await db.outboxMessage.deleteMany({ where: { nextTryAt: null, createdAt: { lt: now - KEEP_MS } } });
  }

  async close(): Promise<void> {
    await this.sender?.close();
  }
}
