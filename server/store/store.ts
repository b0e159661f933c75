import { setImmediate as nextTurn } from "node:timers/promises";
import pLimit from "p-limit";
import { Fault, isFault, messageOf } from "@/server/model/fault";
import { MINUTE } from "@/server/model/words";
import type { Connection, Db } from "./connection";
import { migrations as allMigrations, type Migration } from "./migrations";

/** `controls` is what a run in progress must hear of: a cancel, a pause, a confirmation, a freeze. */
const STORE_TOPICS = ["runs", "audit", "settings", "questions", "policies", "timeline", "notes", "controls"] as const;
export type StoreTopic = (typeof STORE_TOPICS)[number];
type Listener = (topic: StoreTopic, from: "here" | "replica") => void;

export interface Transaction {
  db: Db;
  /** The database's clock, so that replicas agree on it. */
  now: number;
  /** Told to every replica once the transaction has committed. */
  announce(this: void, ...topics: StoreTopic[]): void;
  afterCommit(this: void, effect: () => void): void;
}

export interface StoreOptions {
  dataDir: string;
  /** Selects PostgreSQL. Without it, SQLite in the data folder. */
  databaseUrl?: string;
}

/** The database. Writes take turns, across replicas too, so what a transaction has read stays true until it ends. */
export class Store {
  private readonly oneAtATime = pLimit(1);

  private constructor(
    private readonly connection: Connection,
    private readonly listeners: Set<Listener>,
  ) {}

  static async open(
    { dataDir, databaseUrl }: StoreOptions,
    migrations: readonly Migration[] = allMigrations,
  ): Promise<Store> {
    const listeners = new Set<Listener>();
    const hear = (heard: string | null): void => {
      for (const topic of STORE_TOPICS)
        if (heard === null || heard === topic) for (const listener of listeners) listener(topic, "replica");
    };
    const connection = databaseUrl
      ? await (await import("./postgres")).connectPostgres(databaseUrl, migrations, hear)
      : await (await import("./sqlite")).connectSqlite(dataDir, migrations);
    return new Store(connection, listeners);
  }

  /** For reads. Inside `write`, use the transaction's own: this one would wait for it to end. */
  get db(): Db {
    return this.connection.client;
  }

  /** Set when other replicas may be using the same database. */
  get sharedUrl(): string | null {
    return this.connection.sharedUrl;
  }

  write<T>(change: (transaction: Transaction) => Promise<T>, timeout = MINUTE): Promise<T> {
    return this.oneAtATime(async () => {
      // SQLite answers without leaving the thread, so a queue of writes would keep every request waiting.
      await nextTurn();
      const topics = new Set<StoreTopic>();
      const effects: (() => void)[] = [];
      const result = await this.connection.client
        .$transaction(
          async (db) =>
            change({
              db,
              now: await this.connection.beginWrite(db),
              announce: (...announced) => announced.forEach((topic) => topics.add(topic)),
              afterCommit: (effect) => void effects.push(effect),
            }),
          { maxWait: MINUTE, timeout },
        )
        .catch((error: unknown) => {
          throw isFault(error) ? error : unwritable(error);
        });
      for (const effect of effects) effect();
      for (const topic of topics) this.announce(topic);
      return result;
    });
  }

  announce(topic: StoreTopic): void {
    this.connection.publish(topic);
    for (const listener of this.listeners) listener(topic, "here");
  }

  subscribe(listener: Listener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  close(): Promise<void> {
    return this.oneAtATime(() => this.connection.close());
  }
}

function unwritable(cause: unknown): Fault {
  // Prisma's message opens with the call's source code. The cause is its last line.
  const reason = messageOf(cause).trim().split("\n").at(-1);
  return new Fault("unavailable", `Unberth could not write to its database: ${reason}`, { cause });
}
