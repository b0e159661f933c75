import { setImmediate as nextTurn } from "node:timers/promises";
import { raw, sqltag, type Sql } from "@prisma/client/runtime/client";
import type { FiledUnder } from "@/server/model/cluster-choice";
import { NONE } from "@/server/model/page";
import type { Principal } from "@/server/model/principal";
import type { Db } from "@/server/store/connection";
import { sourcesOf } from "@/server/store/narrowed";
import { inferredEvents, type EventType, type SeenEvent } from "./events";
import { everInReach, seenIfFound, SELECTED } from "./records";
import type { RecordRow } from "./seen-volume";
import { allOf, hasWords, inPlace, inReach, isAmong, type Condition } from "./sql";

/** Up to this many volumes are named in the query, so that it goes straight to their events. */
const MOST_NAMED = 500;
const BATCH = 500;

export interface EventFilter {
  q?: string;
  source?: string;
  only?: FiledUnder;
  namespace?: string;
  type?: EventType;
  from?: number;
  to?: number;
  /** Only the events of volumes that are deleted now. */
  deleted?: boolean;
}

export interface Selection {
  /** On `e`, the stored events. */
  where: Sql;
  /** False where the events must be read one by one to find those that match. */
  isIndexed: boolean;
  inferred: SeenEvent[];
  /** Set where more volumes match than events were inferred for. */
  couldInferMore?: boolean;
}

type Match = RecordRow & { createdSeenAt: number | null };

const CREATED_SEEN_AT = raw(
  `(SELECT MIN(c."at") FROM "TimelineEvent" c WHERE c."volumeKey" = r."key" AND c."type" = 'created')`,
);

function recordsWhere(db: Db, where: Sql, rest: Sql): Promise<Match[]> {
  return db.$queryRaw(
    sqltag`SELECT ${SELECTED}, ${CREATED_SEEN_AT} AS "createdSeenAt" FROM "VolumeRecord" r WHERE ${where} ${rest}`,
  );
}

async function* batchesOf(db: Db, where: Sql): AsyncGenerator<Match[]> {
  for (let after: string | undefined = ""; after !== undefined; await nextTurn()) {
    const rows: Match[] = await recordsWhere(
      db,
      sqltag`r."key" > ${after} AND ${where}`,
      raw(`ORDER BY r."key" LIMIT ${BATCH}`),
    );
    yield rows;
    after = rows[BATCH - 1]?.key;
  }
}

const ofRecord = (where: Sql): Sql =>
  sqltag`(SELECT COUNT(*) FROM "VolumeRecord" r WHERE r."key" = e."volumeKey" AND ${where}) > 0`;

/** Those whose events a search would find by a name that is not the principal's to know. */
async function withheldAmong(db: Db, principal: Principal, q: string, where: Sql): Promise<string[]> {
  const hasEvents = raw(`EXISTS (SELECT 1 FROM "TimelineEvent" x WHERE x."volumeKey" = r."key")`);
  const keys: string[] = [];
  for await (const rows of batchesOf(db, allOf([hasEvents, where])))
    for (const row of rows) if (!seenIfFound(row, principal, q)) keys.push(row.key);
  return keys;
}

async function byName(db: Db, principal: Principal, q: string, also: Condition): Promise<Selection> {
  const [named, reach] = [allOf([hasWords(q), also]), everInReach(principal)];
  const matching = allOf([named, reach]);
  const first = await recordsWhere(db, matching, raw(`LIMIT ${MOST_NAMED + 1}`));
  const isIndexed = first.length <= MOST_NAMED;
  // Of many, every page must infer from the same ones.
  const rows = isIndexed ? first : await recordsWhere(db, matching, raw(`ORDER BY r."key" LIMIT ${MOST_NAMED}`));
  const [found, inferred]: [string[], SeenEvent[]] = [[], []];
  for (const row of rows) {
    const volume = seenIfFound(row, principal, q);
    if (!volume) continue;
    found.push(row.key);
    inferred.push(...inferredEvents(volume, row.createdSeenAt));
  }
  if (isIndexed) return { where: isAmong(`e."volumeKey"`, found), isIndexed, inferred };
  const withheld = reach ? await withheldAmong(db, principal, q, matching) : [];
  const where = sqltag`${ofRecord(named)} AND NOT ${isAmong(`e."volumeKey"`, withheld)}`;
  return { where, isIndexed, inferred, couldInferMore: true };
}

function fits(
  event: SeenEvent,
  { source, only, namespace, type, from = -Infinity, to = Infinity }: EventFilter,
): boolean {
  return (
    (!source || event.source === source) &&
    (!only || sourcesOf(only).includes(event.source)) &&
    (!namespace || (event.namespace ?? NONE) === namespace) &&
    (!type || event.type === type) &&
    event.at >= from &&
    event.at <= to
  );
}

/** All that matches, and that the principal may see. Only a search by name brings in what records prove. */
export async function selectEvents(db: Db, principal: Principal, filter: EventFilter): Promise<Selection> {
  const { q, type, from, to, deleted } = filter;
  const isDeleted = deleted && allOf([raw(`r."deletedAt" IS NOT NULL`), inReach("r", principal)]);
  const volumes = q ? await byName(db, principal, q, isDeleted) : undefined;
  return {
    where: allOf([
      inReach("e", principal),
      inPlace("e", filter),
      type && sqltag`e."type" = ${type}`,
      from !== undefined && sqltag`e."at" >= ${from}`,
      to !== undefined && sqltag`e."at" <= ${to}`,
      volumes?.where ?? (isDeleted && ofRecord(isDeleted)),
    ]),
    isIndexed: volumes?.isIndexed ?? false,
    couldInferMore: volumes?.couldInferMore,
    inferred: volumes?.inferred.filter((event) => fits(event, filter)) ?? [],
  };
}
