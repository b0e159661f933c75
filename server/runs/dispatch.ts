import { log } from "@/server/log";
import type { Store } from "@/server/store/store";

const QUEUE = "runs";

/** Gets a run to a process that will take it. Sending one twice, or losing one, does no harm: leases decide. */
export interface Dispatch {
  send(runId: string): Promise<void>;
  close(): Promise<void>;
}

type Take = (runId: string) => Promise<void>;

async function throughQueue(store: Store, connectionString: string, take: Take): Promise<Dispatch> {
  const { default: PgBoss } = await import("pg-boss");
  const boss = new PgBoss({
    connectionString,
    schema: "unberth_queue",
    application_name: "unberth",
    max: 3,
    schedule: false,
  });
  boss.on("error", (error) => log.warn({ reason: error.message }, "The run queue could not be reached"));
  await boss.start();
  // A short queue holds one waiting job for each run. Replicas deadlock if they create it at once, so they take turns.
  await store.write(() =>
    boss.createQueue(QUEUE, { name: QUEUE, policy: "short", retryLimit: 0, expireInSeconds: 60 }),
  );
  const worker = await boss.work<{ runId: string }>(QUEUE, { batchSize: 16, pollingIntervalSeconds: 1 }, (jobs) =>
    Promise.all(jobs.map(({ data }) => take(data.runId))),
  );
  const unsubscribe = store.subscribe((topic) => topic === "dispatch" && boss.notifyWorker(worker));
  return {
    send: async (runId) => {
      await boss.send(QUEUE, { runId }, { singletonKey: runId });
      store.announce("dispatch");
    },
    close: async () => {
      unsubscribe();
      await boss.stop({ timeout: 2000 });
    },
  };
}

export function openDispatch(store: Store, take: Take): Promise<Dispatch> {
  if (store.sharedUrl) return throughQueue(store, store.sharedUrl, take);
  return Promise.resolve({ send: take, close: () => Promise.resolve() });
}
