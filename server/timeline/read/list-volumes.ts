import { raw, sqltag } from "@prisma/client/runtime/client";
import type { FiledUnder } from "@/server/model/cluster-choice";
import type { Page } from "@/server/model/page";
import type { Principal } from "@/server/model/principal";
import type { Db } from "@/server/store/connection";
import { everInReach, seenIfFound, SELECTED } from "./records";
import { namesIn, volumeNames, type RecordRow, type SeenVolume, type VolumeNames } from "./seen-volume";
import { allOf, hasWords, inPlace, inReach, termsOf } from "./sql";

/** A search that matches more is answered from the latest this many. */
const MOST_MATCHES = 1000;

export interface VolumeQuery {
  q?: string;
  source?: string;
  only?: FiledUnder;
  namespace?: string;
  deleted?: boolean;
  /** Of the deletion. */
  from?: number;
  to?: number;
  limit: number;
  cursor?: string;
}

export interface VolumePage extends Page<VolumeNames> {
  totalIsExact: boolean;
}

function isNamed(volume: SeenVolume, q: string): boolean {
  const names = namesIn(volume);
  return termsOf(q).some((spellings) => spellings.some((word) => names.includes(word)));
}

/** Those with the very name come first, then those that are still there, then the latest to be deleted. */
export async function listVolumes(db: Db, principal: Principal, query: VolumeQuery): Promise<VolumePage> {
  const { q, source, namespace, deleted, from, to, limit } = query;
  const start = Number(query.cursor ?? 0);
  const pageOf = (volumes: SeenVolume[], total: number, totalIsExact: boolean): VolumePage => {
    const nextCursor = start + limit < total ? String(start + limit) : null;
    return { items: volumes.map(volumeNames), total, totalIsExact, nextCursor };
  };
  // Where a volume went after it left someone's limit, and when it was deleted there, is not theirs to filter by.
  const asksOfItsEnd = deleted || [source, query.only, namespace, from, to].some((given) => given !== undefined);
  const where = allOf([
    q && hasWords(q),
    inPlace("r", query),
    deleted && raw(`r."deletedAt" IS NOT NULL`),
    from !== undefined && sqltag`r."deletedAt" >= ${from}`,
    to !== undefined && sqltag`r."deletedAt" <= ${to}`,
    q && !asksOfItsEnd ? everInReach(principal) : inReach("r", principal),
  ]);
  const select = (take: number, skip: number): Promise<RecordRow[]> =>
    db.$queryRaw(sqltag`SELECT ${SELECTED} FROM "VolumeRecord" r WHERE ${where}
      ORDER BY r."deletedAt" DESC ${raw(deleted ? "" : "NULLS FIRST")}, r."key" LIMIT ${take} OFFSET ${skip}`);
  const seen = (rows: RecordRow[]): SeenVolume[] => rows.flatMap((row) => seenIfFound(row, principal, q ?? "") ?? []);
  if (!q) {
    const [counted] = await db.$queryRaw<{ n: bigint }[]>(
      sqltag`SELECT COUNT(*) AS n FROM "VolumeRecord" r WHERE ${where}`,
    );
    return pageOf(seen(await select(limit, start)), Number(counted?.n), true);
  }
  const rows = await select(MOST_MATCHES, 0);
  const ranked = seen(rows).map((volume) => ({
    volume,
    rank: Number(isNamed(volume, q)) * 2 + Number(!volume.hasLeft),
  }));
  const found = ranked.sort((a, b) => b.rank - a.rank).map(({ volume }) => volume);
  return pageOf(found.slice(start, start + limit), found.length, rows.length < MOST_MATCHES);
}
