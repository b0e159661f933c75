import { entryOf } from "@/server/audit/chain";
import { keyOf } from "@/server/audit/link-rows";
import { entriesInReach, linksInReach } from "@/server/audit/reach";
import type { AuditEntry } from "@/server/model/audit";
import { addUnder } from "@/server/model/lists";
import type { Principal } from "@/server/model/principal";
import { refKey, type Ref } from "@/server/model/ref";
import { inBatches, storableText, type Db, type Prisma } from "@/server/store/connection";

/** A volume, as the audit trail is asked about it. */
export interface Subject {
  /** The reference keys of its links, each with the UIDs that it has had there. None where those are not known. */
  uids: Map<string, Set<string>>;
  claimKeys: Set<string>;
  /** While its claim's name was its own. */
  since: number;
  until: number;
}

interface Mention {
  key: string;
  uid: string | null;
}

export function uidsByKey(links: readonly Ref[], keys: readonly string[]): Subject["uids"] {
  const uids = new Map([...keys, ...links.map(refKey)].map((key) => [storableText(key), new Set<string>()]));
  for (const link of links) if (link.uid) uids.get(storableText(refKey(link)))?.add(storableText(link.uid));
  return uids;
}

/** Without their manifests, oldest first. */
async function entriesWhere<T>(
  db: Db,
  principal: Principal,
  values: readonly T[],
  where: (batch: T[]) => Prisma.AuditEntryWhereInput,
): Promise<AuditEntry[]> {
  const entries: AuditEntry[] = [];
  for (const batch of inBatches([...new Set(values)])) {
    const AND = [where(batch), entriesInReach(principal) ?? {}];
    const rows = await db.auditEntry.findMany({ where: { AND }, omit: { before: true, after: true } });
    for (const row of rows) entries.push(entryOf(row));
  }
  return entries.sort((a, b) => a.sequence - b.sequence);
}

/** By the sequence number of each entry that names any of these reference keys. */
async function mentionsOf(db: Db, principal: Principal, all: readonly string[]): Promise<Map<number, Mention[]>> {
  const mentions = new Map<number, Mention[]>();
  for (const keys of inBatches(all)) {
    const links = await db.auditLink.findMany({
      where: { key: { in: keys }, ...linksInReach(principal) },
      select: { sequence: true, key: true, uid: true },
    });
    const targets = await db.auditEntry.findMany({
      where: { targetKey: { in: keys } },
      select: { sequence: true, targetKey: true, targetUid: true },
    });
    for (const { sequence, ...link } of links) addUnder(mentions, sequence, link);
    for (const { sequence, targetKey, targetUid } of targets)
      addUnder(mentions, sequence, { key: targetKey ?? "", uid: targetUid });
  }
  return mentions;
}

/** The acts on each of these objects, or on a volume of its name. */
export async function actsAround(
  db: Db,
  principal: Principal,
  links: readonly Ref[],
): Promise<(link: Ref) => AuditEntry[]> {
  const mentions = await mentionsOf(db, principal, [...new Set(links.map(keyOf))]);
  const entries = await entriesWhere(db, principal, [...mentions.keys()], (batch) => ({
    sequence: { in: batch },
    action: { startsWith: "act." },
  }));
  const acts = new Map<string, AuditEntry[]>();
  for (const entry of entries) for (const { key } of mentions.get(entry.sequence) ?? []) addUnder(acts, key, entry);
  return (link) => acts.get(keyOf(link)) ?? [];
}

/** Names come back, so a UID decides wherever there is one. A claim's bare name goes by the time. */
function isAbout({ uids, claimKeys, since, until }: Subject, mentions: readonly Mention[], at: number): boolean {
  const telling = mentions.filter(({ key, uid }) => uid && uids.get(key)?.size);
  if (telling.length > 0) return telling.some(({ key, uid }) => uids.get(key)?.has(uid ?? ""));
  return mentions.some(({ key }) => !claimKeys.has(key)) || (at >= since && at < until);
}

/** The entries about a volume, with the start and the end of each run that they are part of. Oldest first. */
export async function entriesAbout(db: Db, principal: Principal, subject: Subject): Promise<AuditEntry[]> {
  const mentions = await mentionsOf(db, principal, [...subject.uids.keys()]);
  const named = await entriesWhere(db, principal, [...mentions.keys()], (batch) => ({ sequence: { in: batch } }));
  const own = named.filter(({ sequence, at }) => isAbout(subject, mentions.get(sequence) ?? [], at));
  const runs = own.flatMap(({ runId }) => runId ?? []);
  const ends = await entriesWhere(db, principal, runs, (batch) => ({
    runId: { in: batch },
    action: { in: ["run.start", "run.finish"] },
  }));
  const all = new Map([...own, ...ends].map((entry) => [entry.sequence, entry]));
  return [...all.values()].sort((a, b) => a.sequence - b.sequence);
}
