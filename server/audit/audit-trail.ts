import { log } from "@/server/log";
import type { AuditEntry, AuditEvent } from "@/server/model/audit";
import type { AuthScope } from "@/server/model/principal";
import type { Db } from "@/server/store/connection";
import { insertRows } from "@/server/store/insert-rows";
import type { Store, Transaction } from "@/server/store/store";
import { entryOf, GENESIS, nextRow, type ChainHead } from "./chain";

export async function headOf(db: Db): Promise<ChainHead> {
  const select = { sequence: true, at: true, hash: true };
  return (await db.auditEntry.findFirst({ orderBy: { sequence: "desc" }, select })) ?? GENESIS;
}

/** Writes the record. `place` says who may see an entry, and is its target's unless given. */
export class AuditTrail {
  private readonly listeners = new Set<(entry: AuditEntry) => void>();

  constructor(private readonly store: Store) {}

  append(event: AuditEvent, place?: AuthScope | null): Promise<AuditEntry> {
    return this.store.write((transaction) => this.appendIn(transaction, event, place));
  }

  /** As part of a larger change, so that neither is kept without the other. */
  async appendIn(transaction: Transaction, event: AuditEvent, place?: AuthScope | null): Promise<AuditEntry> {
    const { db, now } = transaction;
    const row = nextRow(await headOf(db), now, event, place === null ? undefined : (place ?? event.target));
    await db.auditEntry.create({ data: row, select: { sequence: true } });
    const entry = entryOf(row);
    transaction.announce("audit");
    transaction.afterCommit(() => this.tell(entry));
    return entry;
  }

  /** For one entry on each of many volumes, at the cost of a few statements. */
  async appendAllIn(transaction: Transaction, events: readonly [AuditEvent, AuthScope][]): Promise<void> {
    if (events.length === 0) return;
    let head = await headOf(transaction.db);
    const rows = events.map(([event, place]) => (head = nextRow(head, transaction.now, event, place)));
    await insertRows(transaction.db, "AuditEntry", rows);
    transaction.announce("audit");
    transaction.afterCommit(() => rows.forEach((row) => this.tell(entryOf(row))));
  }

  /** Hears the entries that this replica writes, so each is heard once however many replicas there are. */
  subscribe(listener: (entry: AuditEntry) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  private tell(entry: AuditEntry): void {
    // The log is a second copy of the chain's head, out of reach of whoever can rewrite the database.
    log.info({ audit: { ...entry, before: undefined, after: undefined } }, "audit");
    for (const listener of this.listeners) {
      try {
        listener(entry);
      } catch (error) {
        log.error({ err: error }, "A listener to the audit trail failed");
      }
    }
  }
}
