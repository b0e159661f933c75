import pRetry from "p-retry";
import type { AuditTrail } from "@/server/audit/audit-trail";
import { log } from "@/server/log";
import { isFault, messageOf } from "@/server/model/fault";
import { SYSTEM_PRINCIPAL } from "@/server/model/principal";
import { count, MINUTE } from "@/server/model/words";
import type { Store, Transaction } from "@/server/store/store";
import type { AddressBook } from "./address-book";
import { backoffAfter, describeRecipient, type MessageRow } from "./message";

/** Longer than any one try can take. */
const LEASE_MS = 2 * MINUTE;

/** Runs in the transaction that records a delivery: once for each channel. */
export type DeliveryListener = (transaction: Transaction, about: string) => Promise<void>;

export interface OutboxServices {
  store: Store;
  audit: AuditTrail;
  addressBook: AddressBook;
  onDelivered: DeliveryListener;
}

/** One try of one message. Once that try is over, the message has another time or none, so it cannot be made twice. */
export interface Due {
  id: string;
  nextTryAt: number;
}

async function claim({ db, now }: Transaction, due: Due): Promise<MessageRow | null> {
  const where = { ...due, OR: [{ sendingUntil: null }, { sendingUntil: { lt: now } }] };
  const data = { sendingUntil: now + LEASE_MS, attempts: { increment: 1 } };
  const { count: claimed } = await db.outboxMessage.updateMany({ where, data });
  return claimed ? db.outboxMessage.findUnique({ where: { id: due.id } }) : null;
}

async function recordDelivery({ onDelivered }: OutboxServices, transaction: Transaction, id: string): Promise<null> {
  const { db, now } = transaction;
  const row = await db.outboxMessage.findUnique({ where: { id } });
  if (!row || row.deliveredAt !== null) return null;
  const data = { deliveredAt: now, nextTryAt: null, sendingUntil: null, lastError: null };
  await db.outboxMessage.update({ where: { id }, data });
  if (row.withdrawnAt === null) await onDelivered(transaction, row.about);
  return null;
}

async function recordFailure(
  { audit }: OutboxServices,
  transaction: Transaction,
  { id, sendingUntil }: MessageRow,
  error: unknown,
): Promise<Due | null> {
  const { db, now } = transaction;
  const row = await db.outboxMessage.findFirst({ where: { id, sendingUntil } });
  if (!row) return null;
  const wanted = row.withdrawnAt === null;
  const waitMs = wanted && !isFault(error, "refused") ? backoffAfter(row.attempts) : null;
  const [nextTryAt, lastError] = [waitMs === null ? null : now + waitMs, messageOf(error)];
  await db.outboxMessage.update({ where: { id }, data: { nextTryAt, sendingUntil: null, lastError } });
  if (nextTryAt !== null) return { id, nextTryAt };
  const tries = count(row.attempts, "try", "tries");
  const summary = `Gave up sending "${row.subject}" to ${describeRecipient(row)} after ${tries}. ${lastError}`;
  const event = { who: SYSTEM_PRINCIPAL.name, action: "message.send", outcome: "failed", summary } as const;
  // A subject may count volumes of any place, so only those with no limit see it.
  if (wanted) await audit.appendIn(transaction, { ...event, after: { about: row.about } }, null);
  return null;
}

/** Sends a message, unless another replica has. Gives its next try and the wait until then, if it needs one. */
export async function attempt(services: OutboxServices, due: Due): Promise<(Due & { waitMs: number }) | null> {
  const { store, addressBook } = services;
  const row = await store.write((transaction) => claim(transaction, due));
  if (!row) return null;
  const failure = await addressBook.send(row).then(
    () => null,
    (error: unknown) => ({ error }),
  );
  if (failure)
    log.warn({ to: describeRecipient(row), reason: messageOf(failure.error) }, "A message was not delivered");
  const record = async (transaction: Transaction): Promise<(Due & { waitMs: number }) | null> => {
    transaction.announce("questions");
    const next = failure
      ? await recordFailure(services, transaction, row, failure.error)
      : await recordDelivery(services, transaction, row.id);
    return next && { ...next, waitMs: next.nextTryAt - transaction.now };
  };
  // A delivery that is not recorded is made again, so a short outage of the database is worth waiting out.
  return pRetry(() => store.write(record), { retries: 5, unref: true });
}
