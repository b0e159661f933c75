import type { AuditEntry, AuditOutcome } from "@/server/model/audit";
import type { FiledUnder } from "@/server/model/cluster-choice";
import type { Page } from "@/server/model/page";
import type { Principal } from "@/server/model/principal";
import { qualifiedName } from "@/server/model/ref";
import { idInUrl } from "@/server/model/resource-url";
import { inBatches, storableText, type Db, type Prisma } from "@/server/store/connection";
import { entriesUnder } from "@/server/store/narrowed";
import { headOf } from "./audit-trail";
import { entryOf, searchable } from "./chain";
import { entriesInReach, linksInReach } from "./reach";

/** A page that no index can answer reads at most this many entries, so it takes no longer on a long trail. */
export const SCAN_WINDOW = 20_000;
const MOST_COUNTED = 10_000;
/** They go into one query, and SQLite takes fewer than 1,000 values. */
const MOST_LISTED = 500;

export interface AuditFilter {
  who?: string;
  /** "act.delete", or "act" for every verb. */
  action?: string;
  outcome?: AuditOutcome;
  /** Reference keys. */
  target?: string[];
  /** Reference keys too, for all that was done to the volume that any of them is, or was, a link in. */
  volume?: string[];
  uid?: string;
  run?: string;
  from?: number;
  to?: number;
  q?: string;
  /** It does not hide the entries of a run or an object that is asked for by name. */
  only?: FiledUnder;
}

export interface ListedEntry extends AuditEntry {
  /** The claim, present or past, of the one volume that it is about: `namespace/name`. The hash does not cover it. */
  claim?: string;
}

export interface AuditPage extends Page<ListedEntry> {
  /** False when `total` is only a floor. */
  totalIsExact: boolean;
  /** Set when the page is short because the search stopped at this time. `nextCursor` goes on from there. */
  searchedBackTo: number | null;
}

interface Selection {
  /** The span of sequence numbers that the times allow. */
  first: number;
  last: number;
  conditions: Prisma.AuditEntryWhereInput[];
  indexed: boolean;
}

async function spanOf(db: Db, { from, to }: AuditFilter): Promise<{ first: number; last: number }> {
  const lastBefore = async (time: number): Promise<number> => {
    const select = { sequence: true, at: true };
    const near = await db.auditEntry.findFirst({ where: { at: { lt: time } }, orderBy: { at: "desc" }, select });
    const tied = near ? await db.auditEntry.findMany({ where: { at: near.at }, select }) : [];
    return tied.reduce((last, { sequence }) => Math.max(last, sequence), 0);
  };
  return {
    first: from === undefined ? 1 : (await lastBefore(from)) + 1,
    last: to === undefined ? (await headOf(db)).sequence : await lastBefore(to + 1),
  };
}

/** Naming the entries lets the database go straight to them. Only a volume with a very long history is looked for. */
async function aboutVolume(db: Db, principal: Principal, given: string[]): Promise<Prisma.AuditEntryWhereInput> {
  const keys = given.map(storableText);
  const where = { key: { in: keys }, ...linksInReach(principal) };
  const links = await db.auditLink.findMany({ where, select: { sequence: true } });
  const sequences = [...new Set(links.map(({ sequence }) => sequence))];
  const linked = sequences.length <= MOST_LISTED ? { sequence: { in: sequences } } : { links: { some: where } };
  return { OR: [{ targetKey: { in: keys } }, linked] };
}

function withText(principal: Principal, q: string): Prisma.AuditEntryWhereInput {
  const linked = { words: { contains: searchable(idInUrl(q)) }, ...linksInReach(principal) };
  return { OR: [{ words: { contains: searchable(q) } }, { links: { some: linked } }] };
}

async function selectionOf(db: Db, principal: Principal, filter: AuditFilter): Promise<Selection> {
  const { who, action, outcome, target, volume, uid, run, q, only } = filter;
  const isEntity = action !== undefined && !action.includes(".");
  const some = (all: unknown[]): Prisma.AuditEntryWhereInput[] => all.filter(Boolean) as Prisma.AuditEntryWhereInput[];
  const narrow = some([
    target && { targetKey: { in: target.map(storableText) } },
    volume && (await aboutVolume(db, principal, volume)),
    uid && { targetUid: storableText(uid) },
    run && { runId: storableText(run) },
  ]);
  const broad = some([who && { who: storableText(who) }, action && !isEntity && { action }, outcome && { outcome }]);
  const unindexed = some([
    isEntity && { action: { startsWith: `${action}.` } },
    q && withText(principal, q),
    entriesInReach(principal),
    only && narrow.length === 0 && entriesUnder(only),
  ]);
  const conditions = [...narrow, ...broad, ...unindexed];
  const indexed = unindexed.length === 0 && conditions.length <= 1;
  return { ...(await spanOf(db, filter)), conditions, indexed: indexed || narrow.length > 0 };
}

function within({ conditions }: Selection, first: number, last: number): Prisma.AuditEntryWhereInput {
  return { AND: [{ sequence: { gte: first, lte: last } }, ...conditions] };
}

/** All that matches now, and that the principal may see. */
export async function matching(
  db: Db,
  principal: Principal,
  filter: AuditFilter,
): Promise<Prisma.AuditEntryWhereInput> {
  const selection = await selectionOf(db, principal, filter);
  return within(selection, selection.first, selection.last);
}

async function totalOf(db: Db, selection: Selection): Promise<Pick<AuditPage, "total" | "totalIsExact">> {
  const { first, last, conditions, indexed } = selection;
  if (conditions.length === 0) return { total: Math.max(0, last - first + 1), totalIsExact: true };
  const floor = indexed ? first : Math.max(first, last - SCAN_WINDOW + 1);
  const where = within(selection, floor, last);
  const total = await db.auditEntry.count({ where, orderBy: { sequence: "desc" }, take: MOST_COUNTED });
  return { total, totalIsExact: floor === first && total < MOST_COUNTED };
}

async function withClaims(db: Db, principal: Principal, entries: AuditEntry[]): Promise<ListedEntry[]> {
  const claims = new Map<number, string>();
  for (const batch of inBatches(entries.map(({ sequence }) => sequence))) {
    const where = { sequence: { in: batch }, shown: true, ...linksInReach(principal) };
    for (const { sequence, namespace, claim } of await db.auditLink.findMany({ where }))
      if (claim) claims.set(sequence, qualifiedName({ namespace: namespace ?? undefined, name: claim }));
  }
  return entries.map((entry) => (claims.has(entry.sequence) ? { ...entry, claim: claims.get(entry.sequence) } : entry));
}

/** Newest first. The cursor is the sequence number that the next page starts at. */
export async function searchTrail(
  db: Db,
  principal: Principal,
  request: AuditFilter & { limit: number; cursor?: string; manifests: boolean },
): Promise<AuditPage> {
  const selection = await selectionOf(db, principal, request);
  const top = Math.min(selection.last, Number(request.cursor ?? Infinity));
  const floor = selection.indexed ? selection.first : Math.max(selection.first, top - SCAN_WINDOW + 1);
  const rows = await db.auditEntry.findMany({
    where: within(selection, floor, top),
    orderBy: { sequence: "desc" },
    take: request.limit + 1,
    omit: { before: !request.manifests, after: !request.manifests },
  });
  const next = rows[request.limit]?.sequence;
  const stoppedAt =
    next === undefined && floor > selection.first
      ? await db.auditEntry.findUnique({ where: { sequence: floor }, select: { at: true } })
      : null;
  return {
    items: await withClaims(db, principal, rows.slice(0, request.limit).map(entryOf)),
    ...(await totalOf(db, selection)),
    nextCursor: next === undefined ? (floor > selection.first ? String(floor - 1) : null) : String(next),
    searchedBackTo: stoppedAt?.at ?? null,
  };
}
