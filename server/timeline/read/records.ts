import { raw, sqltag, type Sql } from "@prisma/client/runtime/client";
import type { Principal } from "@/server/model/principal";
import { refKey } from "@/server/model/ref";
import { parsePageId } from "@/server/model/volume-address";
import { inBatches, storableText, type Db } from "@/server/store/connection";
import { lastingIdOf, namesIn, RECORD_COLUMNS, seenVolume, type RecordRow, type SeenVolume } from "./seen-volume";
import { inReach, termsOf } from "./sql";

export const SELECTED = raw(
  Object.keys(RECORD_COLUMNS)
    .map((name) => `r."${name}"`)
    .join(", "),
);

/** The records that lie within a principal's limit, or have an event that does. Null for no limit. */
export function everInReach(principal: Principal): Sql | null {
  const [now, once] = [inReach("r", principal), inReach("e", principal)];
  return (
    now &&
    once &&
    sqltag`(${now} OR EXISTS (SELECT 1 FROM "TimelineEvent" e WHERE e."volumeKey" = r."key" AND ${once}))`
  );
}

/** For a row that the database found by `q`. A name from outside the principal's limit must not find it. */
export function seenIfFound(row: RecordRow, principal: Principal, q: string): SeenVolume | undefined {
  const volume = seenVolume(row, principal);
  if (!volume?.isRedacted) return volume;
  const text = namesIn(volume).join("\n");
  return termsOf(q).every((spellings) => spellings.some((word) => text.includes(word))) ? volume : undefined;
}

export async function volumesByKey(db: Db, principal: Principal, keys: readonly string[]): Promise<SeenVolume[]> {
  const volumes: SeenVolume[] = [];
  for (const batch of inBatches([...new Set(keys)])) {
    const rows = await db.volumeRecord.findMany({ where: { key: { in: batch } }, select: RECORD_COLUMNS });
    volumes.push(...rows.flatMap((row) => seenVolume(row, principal) ?? []));
  }
  return volumes;
}

export function startOf({ createdAt, firstSeenAt }: SeenVolume): number {
  return createdAt ?? firstSeenAt;
}

/** The volumes that have had one of these page ids or UIDs, newest first. */
export async function volumesKnownAs(db: Db, principal: Principal, aliases: readonly string[]): Promise<SeenVolume[]> {
  const where = { alias: { in: aliases.map(storableText) } };
  const rows = await db.volumeAlias.findMany({ where, select: { volumeKey: true } });
  const keys = rows.map(({ volumeKey }) => volumeKey);
  const isKnownSo = ({ isRedacted, links }: SeenVolume): boolean =>
    !isRedacted || links.some((link) => aliases.includes(refKey(link)) || aliases.includes(link.uid ?? ""));
  return (await volumesByKey(db, principal, keys))
    .filter(isKnownSo)
    .sort((a, b) => startOf(b) - startOf(a) || b.firstSeenAt - a.firstSeenAt);
}

/** The volume that a page id stands for: by its UID if it has one, else the latest to have had the name. */
export async function volumeAt(db: Db, principal: Principal, id: string): Promise<SeenVolume | undefined> {
  const { key, uid } = parsePageId(id);
  const found = await volumesKnownAs(db, principal, [uid ?? key]);
  return found.find((volume) => lastingIdOf(volume) === id) ?? found[0];
}
