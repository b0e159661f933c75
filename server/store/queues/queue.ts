export const QUEUE_NAMES = ["runs", "schedule", "outbox"] as const;
export type QueueName = (typeof QUEUE_NAMES)[number];

/**
 * Gets a key, such as a run's id, to a process that will take it. Sending one twice, or losing one, does no harm: the
 * taker decides from the database's rows, and a sweep sends again what was lost.
 */
export interface Queue {
  /** A key that is waiting already keeps its place and its time. */
  send(key: string, afterMs?: number): Promise<void>;
  close(): void;
}

/** Starts the work and returns. It never throws. */
export type Take = (key: string) => void;

export interface Queues {
  /** From now on, this process takes its share of that queue. */
  join(name: QueueName, take: Take): Queue;
  close(): Promise<void>;
}
