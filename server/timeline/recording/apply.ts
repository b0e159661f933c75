import type { Inventory } from "@/server/inventory/inventory";
import type { Ref } from "@/server/model/ref";
import { MINUTE } from "@/server/model/words";
import type { Gone, Seen, Timing, Used } from "./change";
import { recordsOf, type Neighbours } from "./joins";
import { linkEvents, useEvents, type Draft } from "./link-events";
import type { RecordBatch, When } from "./record-batch";
import { provesGone } from "./scope";
import { deservesRecord, describeLink, leavesVacancy, type Description } from "./surroundings";
import { digestOf, isClaim, isDisk, isPv } from "./traits";
import { kindOfUsers, usersOf } from "./uses";
import {
  absorb,
  linkIn,
  livingLink,
  newRecord,
  settle,
  type LinkState,
  type Stamp,
  type VolumeRecord,
} from "./volume-record";

/** An object can be listed some time after the time that it gives for its creation. */
const CREATION_SLACK_MS = 2 * MINUTE;

export interface Context {
  batch: RecordBatch;
  inventory: Inventory;
  /** When the last watch period ended that covered such an object. */
  watchedUntil(object: Omit<Ref, "name">): number | null;
}

/** False if the record has a later state, from another replica. A restored etcd counts its versions anew. */
function isNews({ version, asOf }: Timing, stamp: Stamp): boolean {
  return (version ?? 0) > (stamp.version ?? 0) || asOf >= stamp.seenAt;
}

function whenOf({ at, missedSince }: Timing, watchedUntil: number | null, lastKnown: number): When {
  if (missedSince === undefined) return { at };
  return { at, notBefore: Math.min(at, Math.max(lastKnown, Math.min(watchedUntil ?? 0, missedSince))) };
}

/** A claim, its PV and its disk each report one binding or one resize. */
function isRepeat(draft: Draft, { ref, traits, standsAlone }: Description, { state }: VolumeRecord): boolean {
  if (draft.type === "bound") {
    const binding = `${draft.target.uid}|${draft.other?.name}`;
    if ((isClaim(ref) && !standsAlone) || state.binding === binding) return true;
    state.binding = binding;
  } else if (draft.type === "resized" && traits.capacity) {
    const grew = traits.capacity > (state.links.find((link) => link.ref.uid === ref.uid)?.traits.capacity ?? 0);
    if (grew ? traits.capacity <= (state.resizedTo ?? 0) : traits.capacity === state.resizedTo) return true;
    state.resizedTo = traits.capacity;
  }
  return false;
}

export function applySeen(seen: Seen, neighbours: Neighbours, context: Context): void {
  const [{ batch, inventory }, { fact, place, at, version }] = [context, seen];
  const digest = digestOf(fact, place, inventory.registry, inventory.settings);
  const isDone = (link?: LinkState): boolean =>
    link !== undefined && (link.gone ? seen.asOf <= link.seenAt : link.digest === digest || !isNews(seen, link));
  const known = batch.find(fact.uid).flatMap((record) => linkIn(record, fact.uid) ?? []);
  // A disk that has not changed may have gained a PV.
  if (
    known.length > 0
      ? known.every(isDone) && (isClaim(fact) || isPv(fact) || known[0]?.gone)
      : !deservesRecord(fact, inventory)
  )
    return;
  const found = recordsOf(fact, neighbours, batch);
  if (found.length > 0 && found.every((record) => isDone(linkIn(record, fact.uid)))) return;

  const link = describeLink(fact, at, inventory);
  const watchedUntil = context.watchedUntil(fact);
  const wasMissed = watchedUntil !== null && (link.createdAt ?? 0) >= watchedUntil - CREATION_SLACK_MS;
  const isNew = known.length === 0 && (seen.isNew === true || wasMissed);
  for (const record of found.length > 0 ? found : [newRecord(fact, at, isNew)]) {
    const before = linkIn(record, fact.uid);
    if (isDone(before)) continue;
    // It was left out of one list, or a backup brought it back.
    if (before?.gone) batch.retract(before.gone.eventId);
    const drafts =
      before || isNew ? linkEvents(before?.traits, link).filter((draft) => !isRepeat(draft, link, record)) : [];
    const use = before?.use ?? (isNew ? { seenAt: 0, users: [] } : undefined);
    const vacancies = isPv(fact) && leavesVacancy(fact, inventory) ? neighbours.vacancies : undefined;
    const state = { ref: link.ref, place, digest, traits: link.traits, seenAt: at, version, use, vacancies };
    record.state.links = before
      ? record.state.links.map((each) => (each === before ? state : each))
      : [...record.state.links, state];
    record.state.sawCreation &&= isNew || before !== undefined;
    absorb(record, link);
    settle(record);
    for (const draft of drafts)
      batch.add(record, draft, whenOf(seen, watchedUntil, before?.seenAt ?? link.createdAt ?? 0));
    batch.save(record);
  }
}

function noteUsers(record: VolumeRecord, link: LinkState, used: Omit<Used, "type" | "uid">, context: Context): void {
  const { users, were, left, at, version = link.use?.version } = used;
  const drafts = useEvents(link.ref, link.use?.users ?? were ?? users, users, left);
  if (link.use && drafts.length === 0) return;
  const watchedUntil = context.watchedUntil({
    ...link.ref,
    ...kindOfUsers(link.ref),
    group: kindOfUsers(link.ref)?.group,
  });
  const when = whenOf(used, watchedUntil, link.use?.seenAt || (record.volume.createdAt ?? 0));
  // While it has a PV, the cluster tells of the same attachments, and sooner.
  if (!isDisk(link.ref) || !livingLink(record, isPv))
    for (const draft of drafts) context.batch.add(record, draft, when);
  link.use = { users, seenAt: at, version };
  context.batch.save(record);
}

export function applyUsed(used: Used, context: Context): void {
  for (const record of context.batch.find(used.uid)) {
    const link = linkIn(record, used.uid);
    if (link && !link.gone && (!link.use || isNews(used, link.use))) noteUsers(record, link, used, context);
  }
}

export function applyGone(gone: Gone, context: Context): void {
  const [{ batch, inventory }, { uid, fact, watch }] = [context, gone];
  for (const record of batch.find(uid)) {
    const link = linkIn(record, uid);
    if (!link || link.gone) continue;
    if (watch && !(provesGone(watch.scope, link.ref, link.place) && gone.asOf >= link.seenAt)) continue;
    // The watch of its pods or attachments may be behind, and cannot name a link that has gone.
    const users = usersOf(link.ref, inventory);
    if (link.use && users?.length === 0) noteUsers(record, link, { ...gone, users, version: undefined }, context);
    const when = whenOf(gone, context.watchedUntil(link.ref), link.seenAt);
    if (fact) {
      const last = describeLink(fact, when.notBefore ?? when.at, inventory);
      // The rest of its volume may have gone by now, so the record knows better.
      absorb(record, { ...last, volume: undefined, manifest: gone.manifest ?? last.manifest });
      if (isClaim(fact) && fact.uid === record.volume.claim?.uid)
        record.volume.owner = last.volume?.owner ?? record.volume.owner;
    }
    const eventId = batch.add(record, { type: "deleted", target: link.ref }, when);
    const { at, notBefore } = batch.events.get(eventId) ?? when;
    Object.assign(link, { seenAt: gone.at, use: undefined, gone: { at, eventId } });
    settle(record);
    batch.save(record);
    const manifest = record.manifests.pv?.manifest;
    if (!isPv(link.ref) || !manifest) continue;
    record.state.binding = undefined;
    batch.deletedPvs.push({ pv: link.ref, manifest, volume: structuredClone(record.volume), at, notBefore });
  }
}
