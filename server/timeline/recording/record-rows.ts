import { join, raw, sqltag } from "@prisma/client/runtime/client";
import { kindId } from "@/server/model/ref";
import type { RecordedManifests, RecordedVolume } from "@/server/model/timeline";
import { inBatches, storableText, type Db, type Prisma } from "@/server/store/connection";
import { insertRows } from "@/server/store/insert-rows";
import { aliasesOf, type RecordBatch } from "./record-batch";
import { digestOfOwner } from "./traits";
import { digestOfUsers } from "./uses";
import { linkIn, type RecordState, type VolumeRecord } from "./volume-record";

export function seenIn(link: { source: string; kind: string; group?: string }): string {
  return `${link.source}|${kindId(link)}`;
}

/** Kubernetes does not check a claimRef, and PostgreSQL refuses to index over about 2,700 bytes. */
const LONGEST_ALIAS = 800;

type RecordRow = Prisma.VolumeRecordGetPayload<object>;

/** `query` ends in a column, which must be among `values`. In SQL, since Prisma plans each such list anew. */
async function rowsWith<Row>(db: Db, query: string, values: readonly string[]): Promise<Row[]> {
  const rows: Row[][] = [];
  for (const batch of inBatches(values))
    rows.push(await db.$queryRaw<Row[]>(sqltag`${raw(query)} IN (${join(batch.map(storableText))})`));
  return rows.flat();
}

/** The records that have any of `aliases`, and those that are alone in having one of `vacancies`. */
export async function loadRecords(
  db: Db,
  aliases: ReadonlySet<string>,
  vacancies: ReadonlySet<string>,
): Promise<VolumeRecord[]> {
  const keys = new Set<string>();
  const rows = await rowsWith<AliasRow>(db, `SELECT "alias", "volumeKey" FROM "VolumeAlias" WHERE "alias"`, [
    ...aliases,
    ...vacancies,
  ]);
  const counts = new Map<string, number>();
  for (const { alias } of rows) counts.set(alias, (counts.get(alias) ?? 0) + 1);
  for (const { alias, volumeKey } of rows) if (!vacancies.has(alias) || counts.get(alias) === 1) keys.add(volumeKey);
  return (await rowsWith<RecordRow>(db, `SELECT * FROM "VolumeRecord" WHERE "key"`, [...keys])).map((row) => ({
    ...row,
    volume: JSON.parse(row.volume) as RecordedVolume,
    words: row.words.split("\n"),
    state: JSON.parse(row.state) as RecordState,
    manifests: JSON.parse(row.manifests ?? "{}") as RecordedManifests,
  }));
}

/** The digest that is stored for each of these UIDs, where its link is on record and has not gone. */
export async function loadDigests(db: Db, uids: readonly string[]): Promise<Map<string, string | null>> {
  const query = `SELECT "alias", "digest" FROM "VolumeAlias" WHERE "digest" IS NOT NULL AND "alias"`;
  return new Map((await rowsWith<AliasRow>(db, query, uids)).map(({ alias, digest }) => [alias, digest]));
}

interface AliasRow {
  alias: string;
  volumeKey: string;
  seenIn: string | null;
  digest: string | null;
}

export function aliasRowsOf(record: VolumeRecord): AliasRow[] {
  const owner = digestOfOwner(record.volume.owner);
  return aliasesOf(record)
    .filter(({ length }) => length <= LONGEST_ALIAS)
    .map((name) => {
      const [link, alias] = [linkIn(record, name), storableText(name)];
      if (!link || link.gone) return { alias, volumeKey: record.key, seenIn: null, digest: null };
      const digest = `${link.digest}|${digestOfUsers(link.ref, link.use?.users)}|${owner}`;
      return { alias, volumeKey: record.key, seenIn: seenIn(link.ref), digest };
    });
}

/** `stored` has the JSON of the alias rows that need no writing. */
export async function saveBatch(db: Db, batch: RecordBatch, stored: ReadonlySet<string>): Promise<void> {
  // Within a batch, most merges are of a record that was never stored.
  const finalKeys = new Map<string, string>();
  for (const [from, to] of batch.merged.toReversed()) finalKeys.set(from, finalKeys.get(to) ?? to);
  const where = { key: { in: [...finalKeys.keys()] } };
  const absorbed = finalKeys.size > 0 ? await db.volumeRecord.findMany({ where, select: { key: true } }) : [];
  for (const { key } of absorbed)
    await db.timelineEvent.updateMany({ where: { volumeKey: key }, data: { volumeKey: finalKeys.get(key) } });
  if (absorbed.length > 0) {
    await db.volumeAlias.deleteMany({ where: { volumeKey: where.key } });
    await db.volumeRecord.deleteMany({ where });
  }
  if (batch.retracted.length > 0) await db.timelineEvent.deleteMany({ where: { id: { in: batch.retracted } } });

  const records = [...batch.changed].map(({ volume, words, state, manifests, ...columns }) => ({
    key: columns.key,
    source: columns.source,
    namespace: columns.namespace && storableText(columns.namespace),
    deletedAt: columns.deletedAt,
    volume: JSON.stringify(volume),
    words: storableText(words.join("\n")),
    state: JSON.stringify(state),
    manifests: JSON.stringify(manifests),
  }));
  const aliases = [...batch.changed]
    .flatMap(aliasRowsOf)
    .filter((row) => stored.size === 0 || !stored.has(JSON.stringify(row)));
  const events = [...batch.events.values()].map(({ id, volumeKey, at, type, source, namespace, ...rest }) => ({
    id,
    volumeKey: finalKeys.get(volumeKey) ?? volumeKey,
    at,
    type,
    source,
    namespace: namespace && storableText(namespace),
    event: JSON.stringify(rest),
  }));
  await insertRows(db, "VolumeRecord", records, ["key"]);
  await insertRows(db, "VolumeAlias", aliases, ["alias", "volumeKey"]);
  await insertRows(db, "TimelineEvent", events, ["id"]);
}
