import { kindId } from "@/server/model/ref";
import type { RecordedManifests, RecordedVolume } from "@/server/model/timeline";
import { inBatches, storableText, type Db } from "@/server/store/connection";
import { insertRows } from "@/server/store/insert-rows";
import { aliasesOf, type RecordBatch } from "./record-batch";
import { digestOfOwner } from "./traits";
import { digestOfUsers } from "./uses";
import { linkIn, type RecordState, type VolumeRecord } from "./volume-record";

export function seenIn(link: { source: string; kind: string; group?: string }): string {
  return `${link.source}|${kindId(link)}`;
}

/** The records that have any of `aliases`, and those that are alone in having one of `vacancies`. */
export async function loadRecords(
  db: Db,
  aliases: ReadonlySet<string>,
  vacancies: ReadonlySet<string>,
): Promise<VolumeRecord[]> {
  const keys = new Set<string>();
  for (const batch of inBatches([...aliases, ...vacancies])) {
    const rows = await db.volumeAlias.findMany({
      where: { alias: { in: batch } },
      select: { alias: true, volumeKey: true },
    });
    const counts = new Map<string, number>();
    for (const { alias } of rows) counts.set(alias, (counts.get(alias) ?? 0) + 1);
    for (const { alias, volumeKey } of rows) if (aliases.has(alias) || counts.get(alias) === 1) keys.add(volumeKey);
  }
  const records: VolumeRecord[] = [];
  for (const batch of inBatches([...keys]))
    for (const row of await db.volumeRecord.findMany({ where: { key: { in: batch } } }))
      records.push({
        ...row,
        volume: JSON.parse(row.volume) as RecordedVolume,
        words: row.words.split("\n"),
        state: JSON.parse(row.state) as RecordState,
        manifests: JSON.parse(row.manifests ?? "{}") as RecordedManifests,
      });
  return records;
}

interface AliasRow {
  alias: string;
  volumeKey: string;
  seenIn: string | null;
  digest: string | null;
}

export function aliasRowsOf(record: VolumeRecord): AliasRow[] {
  return aliasesOf(record).map((alias) => {
    const link = linkIn(record, alias);
    const row = { alias: storableText(alias), volumeKey: record.key, seenIn: null, digest: null };
    if (!link || link.gone) return row;
    const parts = [link.digest, digestOfUsers(link.ref, link.use?.users), digestOfOwner(record.volume.owner)];
    return { ...row, seenIn: seenIn(link.ref), digest: parts.join("|") };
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
  const aliases = [...batch.changed].flatMap(aliasRowsOf).filter((row) => !stored.has(JSON.stringify(row)));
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
