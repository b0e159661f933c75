import { Store } from "@/server/store/store";
import type { Row } from "./measuring";

const shown = (n: number) => n.toLocaleString("en-US");

/** What a server that has stopped wrote about the fleet. The PVs that the browser's measure makes are left out. */
export async function timelineRows(
  dataDir: string,
  volumes: number,
  churnBeganAt: number,
  policiesChanged: number,
): Promise<Row[]> {
  const store = await Store.open({ dataDir });
  try {
    const { db } = store;
    const all = await db.volumeRecord.findMany({ select: { key: true, words: true } });
    const records = all.filter(({ words }) => !words.includes("newcomer"));
    const others = { volumeKey: { notIn: all.flatMap(({ key, words }) => (words.includes("newcomer") ? key : [])) } };
    const aliases = await db.volumeAlias.count({ where: others });
    // A first sync would date an event by the object's own time, which lies before the churn.
    const early = await db.timelineEvent.count({ where: { ...others, at: { lt: churnBeganAt } } });
    const late = await db.timelineEvent.count({ where: { ...others, at: { gte: churnBeganAt } } });
    return [
      {
        measure: "Timeline rows written by the first sync",
        result: `${shown(records.length)} records, ${shown(aliases)} aliases, ${shown(early)} events`,
        target: "a record for each volume, no events",
        met: records.length === volumes && early === 0,
      },
      {
        measure: "Timeline events written under churn",
        result: `${shown(late)} events, for ${shown(policiesChanged)} changed policies`,
        target: "one for each",
        met: late === policiesChanged,
      },
    ];
  } finally {
    await store.close();
  }
}
