import type { FactStore } from "@/server/inventory/fact-store";
import { log } from "@/server/log";
import { Fault, messageOf } from "@/server/model/fault";
import type { Json } from "@/server/model/json";
import { uniqueBy } from "@/server/model/lists";
import type { Note, Topic } from "@/server/model/notes";
import { DAY } from "@/server/model/words";
import { inBatches, type Db } from "./connection";
import { insertRows } from "./insert-rows";
import type { Store, Transaction } from "./store";

const FLUSH_MS = 500;
const LONGEST_WAIT_MS = 10_000;
const NOTES_A_WRITE = 1000;
const NOTES_A_READ = 5000;

const idOf = ({ topic, key }: Omit<Note, "value">): string => `${topic}\n${key}`;

/** Keeps the fact store's notes in the database, and in step with the other replicas. */
export class NoteStore {
  private readonly unsaved = new Map<string, Note>();
  private readonly flusher = setInterval(() => this.tick(), FLUSH_MS).unref();
  private readonly unsubscribe: () => void;
  private revision = 0;
  private flushedAt = performance.now();
  private work: Promise<unknown> = Promise.resolve();
  private refreshing: Promise<void> | null = null;

  constructor(
    private readonly store: Store,
    private readonly facts: FactStore,
    /** Whether saving should wait a little, as it does for the first verdicts, which bring a note for every volume. */
    private readonly isBusy: () => boolean = () => false,
  ) {
    this.unsubscribe = store.subscribe((topic, from) => {
      if (topic === "notes" && from === "replica") this.inBackground(this.load());
    });
  }

  /** Reads what has been written since the last time. */
  load(): Promise<void> {
    return this.inTurn(async () => {
      for (let more = true; more;) {
        const where = { revision: { gt: this.revision } };
        const rows = await this.store.db.note.findMany({ where, orderBy: { revision: "asc" }, take: NOTES_A_READ });
        for (const { topic, key, value, revision } of rows) {
          this.revision = revision;
          if (this.unsaved.has(idOf({ topic, key }))) continue;
          this.facts.remember({ topic, key, value: JSON.parse(value ?? "null") as Json });
        }
        more = rows.length === NOTES_A_READ;
      }
    });
  }

  /** As `load`, for a check that must not pass on old notes. Callers that wait together share one read. */
  refresh(): Promise<void> {
    return (this.refreshing ??= this.work
      .then(() => {
        this.refreshing = null;
        return this.load();
      })
      .catch((cause: unknown) => {
        throw new Fault("unavailable", "Unberth could not read its database.", { cause });
      }));
  }

  /** For notes that the fact store already has. They are saved in batches. */
  keep(notes: readonly Note[]): void {
    for (const note of notes) this.unsaved.set(idOf(note), note);
  }

  /** Resolves once the note is saved and the fact store has it. */
  write(note: Note): Promise<void> {
    return this.store.write((transaction) => this.writeIn(transaction, note));
  }

  writeIn(transaction: Transaction, note: Note): Promise<void> {
    return this.writeAllIn(transaction, [note]);
  }

  /** Of two under one key, the later is kept. */
  async writeAllIn(transaction: Transaction, notes: readonly Note[]): Promise<void> {
    if (notes.length === 0) return;
    await save(transaction, uniqueBy(notes, idOf));
    transaction.afterCommit(() => {
      for (const note of notes) {
        this.unsaved.delete(idOf(note));
        this.facts.remember(note);
      }
    });
  }

  async close(): Promise<void> {
    clearInterval(this.flusher);
    this.unsubscribe();
    await this.flush().catch(warn);
  }

  private tick(): void {
    if (this.isBusy() && performance.now() - this.flushedAt < LONGEST_WAIT_MS) return;
    this.flushedAt = performance.now();
    this.inBackground(this.flush());
  }

  private flush(): Promise<void> {
    return this.inTurn(async () => {
      for (const batch of inBatches([...this.unsaved.values()], NOTES_A_WRITE)) {
        const isLatest = (note: Note): boolean => this.unsaved.get(idOf(note)) === note;
        await this.store.write((transaction) => save(transaction, batch.filter(isLatest)));
        for (const note of batch.filter(isLatest)) this.unsaved.delete(idOf(note));
      }
    });
  }

  private inTurn(task: () => Promise<void>): Promise<void> {
    const result = this.work.then(task);
    this.work = result.catch(() => {});
    return result;
  }

  private inBackground(task: Promise<void>): void {
    task.catch(warn);
  }
}

function warn(error: unknown): void {
  log.warn({ reason: messageOf(error) }, "Volume history could not be saved or read, and will be tried again");
}

/** Revisions rise, and are times in microseconds, so they also tell the age of a removal. */
async function save({ db, now, announce }: Transaction, notes: readonly Note[]): Promise<void> {
  const latest = (await db.note.aggregate({ _max: { revision: true } }))._max.revision ?? 0;
  const first = Math.max(latest + 1, now * 1000);
  const rows = notes.map(({ topic, key, value }, index) => ({
    topic,
    key,
    value: value === null ? null : JSON.stringify(value),
    revision: first + index,
  }));
  await insertRows(db, "Note", rows, ["topic", "key"]);
  announce("notes");
}

/** From the database, since this process may not have heard yet of what another replica wrote. */
export async function readNotes<T>(db: Db, topic: Topic<T>, keys: readonly string[]): Promise<Map<string, T>> {
  const notes = new Map<string, T>();
  for (const batch of inBatches([...new Set(keys)]))
    for (const { key, value } of await db.note.findMany({ where: { topic: topic.id, key: { in: batch } } }))
      if (value !== null) notes.set(key, JSON.parse(value) as T);
  return notes;
}

export async function dropRemovedNotes({ db, now }: Transaction): Promise<void> {
  await db.note.deleteMany({ where: { value: null, revision: { lt: (now - DAY) * 1000 } } });
}
