import { Fault } from "@/server/model/fault";
import { DAY } from "@/server/model/words";
import type { Db, Prisma } from "./connection";
import { insertRows } from "./insert-rows";
import type { Store } from "./store";

const BATCH = 200;

/** Parents first, each with the columns that put its rows in order. */
const TABLES = {
  Plan: ["id"],
  PlanPlace: ["planId", "source", "namespace"],
  Run: ["id"],
  RunStep: ["runId", "position"],
  Lock: ["key"],
  AuditEntry: ["sequence"],
  AuditLink: ["sequence", "key"],
  Note: ["topic", "key"],
  Setting: ["key"],
  ApiToken: ["id"],
  Question: ["id"],
  QuestionItem: ["questionId", "volumeKey"],
  OutboxMessage: ["id"],
  PolicyAction: ["id"],
  VolumeRecord: ["key"],
  VolumeAlias: ["alias", "volumeKey"],
  TimelineEvent: ["id"],
  WatchPeriod: ["source", "since"],
  OwnerSample: ["month", "source"],
} as const satisfies Record<Prisma.ModelName, readonly string[]>;

export type RowCounts = Record<keyof typeof TABLES, number>;
type Row = Record<string, unknown>;

interface Table {
  findMany(query: object): Promise<Row[]>;
}

function after(last: Row, columns: readonly string[]): object {
  const equalUpTo = (end: number): Row => Object.fromEntries(columns.slice(0, end).map((name) => [name, last[name]]));
  const [first = ""] = columns;
  // The database cannot seek to an OR, and without the floor would start each batch at the table's first row.
  return {
    [first]: { gte: last[first] },
    OR: columns.map((name, i) => ({ ...equalUpTo(i), [name]: { gt: last[name] } })),
  };
}

async function copyTable(from: Db, to: Db, model: Prisma.ModelName): Promise<number> {
  const table = from[(model.charAt(0).toLowerCase() + model.slice(1)) as keyof Db] as unknown as Table;
  const columns = TABLES[model];
  const orderBy = columns.map((name) => ({ [name]: "asc" }));
  for (let copied = 0, last: Row | undefined; ;) {
    const data: Row[] = await table.findMany({ where: last && after(last, columns), orderBy, take: BATCH });
    if (data.length === 0) return copied;
    await insertRows(to, model, data);
    copied += data.length;
    last = data.at(-1);
  }
}

/** Copies every row as it is, in one transaction that `check` can still undo. The source is left alone. */
export function moveHistory(from: Store, to: Store, check: (copy: Db) => Promise<void>): Promise<RowCounts> {
  return to.write(async ({ db, announce }) => {
    if ((await db.auditEntry.count()) + (await db.run.count()) + (await db.apiToken.count()) > 0)
      throw new Fault(
        "conflict",
        "The PostgreSQL database has a history of its own, and two chains cannot be joined. Use an empty one.",
      );
    // A server that was merely started on it has left these.
    await db.plan.deleteMany();
    await db.note.deleteMany();
    await db.setting.deleteMany();
    const counts = {} as RowCounts;
    for (const name of Object.keys(TABLES) as (keyof RowCounts)[]) counts[name] = await copyTable(from.db, db, name);
    await check(db);
    announce("runs", "audit", "settings");
    return counts;
  }, DAY);
}
