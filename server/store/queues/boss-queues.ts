import PgBoss from "pg-boss";
import { log } from "@/server/log";
import { messageOf } from "@/server/model/fault";
import { SECOND } from "@/server/model/words";
import type { Store } from "../store";
import { QUEUE_NAMES, type Queue, type QueueName, type Queues, type Take } from "./queue";
import { timerQueue } from "./timer-queue";

const BATCH_SIZE = 16;
/** A sender looks as soon as its job is due, so these matter only when that replica has gone. */
const POLL_MS: Record<QueueName, number> = { runs: SECOND, schedule: 5 * SECOND, outbox: 5 * SECOND };

function warn(error: unknown): void {
  log.warn({ reason: messageOf(error) }, "The job queue could not be reached");
}

/** Not `boss.work`: that leaves its `complete` unawaited, which would end the process if the database went just then. */
function join(boss: PgBoss, name: QueueName, take: Take): Queue {
  let [closed, fetching, again] = [false, false, false];
  const fetchBatch = async (): Promise<void> => {
    const jobs = await boss.fetch<{ key?: string }>(name, { batchSize: BATCH_SIZE });
    if (jobs.length === 0) return;
    if (jobs.length === BATCH_SIZE) again = true;
    for (const { data } of jobs) if (data.key && !closed) take(data.key);
    await boss.deleteJob(
      name,
      jobs.map(({ id }) => id),
    );
  };
  const poll = async (): Promise<void> => {
    again = true;
    if (fetching) return;
    for (fetching = true; again;) {
      again = false;
      if (!closed) await fetchBatch().catch(warn);
    }
    fetching = false;
  };
  const alarms = timerQueue(() => void poll());
  const poller = setInterval(() => void poll(), POLL_MS[name]).unref();
  return {
    send: async (key, afterMs = 0) => {
      if (closed) return;
      const id = await boss.send(name, { key }, { singletonKey: key, startAfter: afterMs / SECOND });
      // The margin is for a timer that fires a little early.
      if (id) await alarms.send(id, afterMs > 0 ? afterMs + 5 : 0);
    },
    close: () => {
      closed = true;
      clearInterval(poller);
      alarms.close();
    },
  };
}

/** One pg-boss for the whole process. */
export async function openBossQueues(store: Store, connectionString: string): Promise<Queues> {
  const boss = new PgBoss({
    connectionString,
    schema: "unberth_queue",
    application_name: "unberth",
    max: 3,
    schedule: false,
  });
  boss.on("error", warn);
  await boss.start();
  const close = (): Promise<void> => boss.stop({ graceful: false });
  try {
    // A short queue holds one waiting job for each key. Replicas deadlock if they create one at once, so they take turns.
    await store.write(async () => {
      const existing = new Set((await boss.getQueues()).map(({ name }) => name));
      for (const name of QUEUE_NAMES.filter((each) => !existing.has(each)))
        await boss.createQueue(name, { name, policy: "short", retryLimit: 0, expireInSeconds: 60 });
    });
  } catch (error) {
    await close();
    throw error;
  }
  return { join: (name, take) => join(boss, name, take), close };
}
