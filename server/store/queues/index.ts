import type { Store } from "../store";
import type { Queues } from "./queue";
import { timerQueue } from "./timer-queue";

/** pg-boss on PostgreSQL, and timers on SQLite. */
export async function openQueues(store: Store): Promise<Queues> {
  if (store.sharedUrl) return (await import("./boss-queues")).openBossQueues(store, store.sharedUrl);
  return { join: (_name, take) => timerQueue(take), close: () => Promise.resolve() };
}
