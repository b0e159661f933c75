import { MINUTE } from "@/server/model/words";
import type { Seen } from "./change";
import { recordsOf, type Neighbours } from "./joins";
import { linkEvents, type Draft } from "./link-events";
import { deservesRecord, describeLink, leavesVacancy, type Description } from "./surroundings";
import { isNews, whenOf, type Context } from "./context";
import { digestOf, isClaim, isPv } from "./traits";
import { absorb, linkIn, newRecord, settle, type LinkState, type VolumeRecord } from "./volume-record";

/** An object can be listed some time after the time that it gives for its creation. */
const CREATION_SLACK_MS = 2 * MINUTE;

/** A claim, its PV and its disk each report one binding or one resize. Notes the first to do so. */
function isRepeat(draft: Draft, { ref, traits, standsAlone }: Description, record: VolumeRecord): boolean {
  const { state } = record;
  if (draft.type === "bound") {
    const binding = `${draft.target.uid}|${draft.other?.name}`;
    if ((isClaim(ref) && !standsAlone) || state.binding === binding) return true;
    state.binding = binding;
  } else if (draft.type === "resized" && traits.capacity) {
    const grew = traits.capacity > (linkIn(record, ref.uid)?.traits.capacity ?? 0);
    if (grew ? traits.capacity <= (state.resizedTo ?? 0) : traits.capacity === state.resizedTo) return true;
    state.resizedTo = traits.capacity;
  }
  return false;
}

/** Compares a link with its record, which it starts if there is none. What was there before we looked gets no event. */
export function applySeen(seen: Seen, neighbours: Neighbours, context: Context): void {
  const [{ batch, inventory }, { fact, place, at, version }] = [context, seen];
  const digest = digestOf(fact, place, inventory.registry, inventory.settings);
  const isWatched = !seen.watch && seen.asOf > 0;
  const isOnRecord = (link: LinkState | undefined): boolean => {
    if (!link) return false;
    if (!link.gone) return link.digest === digest || !isNews(seen, link);
    // The list may have been the one that lagged. If the link has gone after all, this watch will say so next.
    if (link.gone.isInferred && isWatched && (version ?? 0) >= (link.version ?? 0)) return false;
    return seen.asOf <= link.seenAt;
  };
  const [known] = batch.find(fact.uid).flatMap((record) => linkIn(record, fact.uid) ?? []);
  // Two sources can each read a part of one cluster, and both see all its PVs.
  if (known?.ref.source !== fact.source && !deservesRecord(fact, inventory)) return;
  // A disk that has not changed may have gained a PV, so it goes on.
  if (isOnRecord(known) && (isClaim(fact) || isPv(fact) || known?.gone)) return;
  const found = recordsOf(fact, neighbours, batch);
  const behind = found.filter((record) => !isOnRecord(linkIn(record, fact.uid)));
  if (found.length > 0 && behind.length === 0) return;

  const [link, watchedUntil] = [describeLink(fact, at, inventory), context.watchedUntil(fact)];
  const wasMissed = watchedUntil !== null && (link.createdAt ?? 0) >= watchedUntil - CREATION_SLACK_MS;
  const isNew = !known && (seen.isNew === true || wasMissed);
  const vacancies = isPv(fact) && leavesVacancy(fact, inventory) ? neighbours.vacancies : undefined;
  for (const record of found.length > 0 ? behind : [newRecord(fact, at, isNew)]) {
    const [{ state }, before] = [record, linkIn(record, fact.uid)];
    // It was left out of one list, or a backup brought it back.
    if (before?.gone) batch.retract(before.gone.eventId);
    const happened = before || isNew ? linkEvents(before?.traits, link) : [];
    const drafts = happened.filter((draft) => !isRepeat(draft, link, record));
    const use = before?.use ?? (isNew ? { seenAt: 0, users: [] } : undefined);
    const after = { ref: link.ref, place, digest, traits: link.traits, seenAt: at, version, use, vacancies };
    state.links = before ? state.links.map((each) => (each === before ? after : each)) : [...state.links, after];
    state.sawCreation &&= isNew || before !== undefined;
    absorb(record, link);
    settle(record);
    const when = whenOf(seen, watchedUntil, before?.seenAt ?? link.createdAt ?? 0);
    for (const draft of drafts) batch.add(record, draft, when);
    batch.save(record);
  }
}
