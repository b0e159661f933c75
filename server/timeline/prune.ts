import type { Db } from "@/server/store/connection";
import type { Store } from "@/server/store/store";

const ROWS_A_WRITE = 500;
/** Each has a few aliases and events that go with it. */
const RECORDS_A_WRITE = 100;

async function dropEvents(db: Db, before: number): Promise<number> {
  const rows = await db.timelineEvent.findMany({
    where: { at: { lt: before } },
    select: { id: true },
    take: ROWS_A_WRITE,
  });
  return (await db.timelineEvent.deleteMany({ where: { id: { in: rows.map(({ id }) => id) } } })).count;
}

async function dropRecords(db: Db, before: number): Promise<number> {
  const rows = await db.volumeRecord.findMany({
    where: { deletedAt: { lt: before } },
    select: { key: true },
    take: RECORDS_A_WRITE,
  });
  const keys = { in: rows.map(({ key }) => key) };
  await db.timelineEvent.deleteMany({ where: { volumeKey: keys } });
  await db.volumeAlias.deleteMany({ where: { volumeKey: keys } });
  return (await db.volumeRecord.deleteMany({ where: { key: keys } })).count;
}

async function dropPeriods(db: Db, before: number): Promise<number> {
  const [last] = await db.watchPeriod.findMany({
    where: { until: { lt: before } },
    orderBy: { until: "asc" },
    skip: ROWS_A_WRITE,
    take: 1,
  });
  return (await db.watchPeriod.deleteMany({ where: { until: last ? { lte: last.until } : { lt: before } } })).count;
}

/** Drops what is older than `keepForMs`, a little in each transaction. A volume that still exists keeps its record. */
export async function pruneTimeline(store: Store, keepForMs: number, stopped?: AbortSignal): Promise<void> {
  for (const drop of [dropEvents, dropRecords, dropPeriods])
    for (let more = true; more && !stopped?.aborted;)
      more = await store.write(async ({ db, now, announce }) => {
        const dropped = await drop(db, now - keepForMs);
        if (dropped > 0) announce("timeline");
        return dropped > 0;
      });
}
