import { noteUsers } from "./apply-used";
import type { Gone } from "./change";
import { provesGone } from "./scope";
import { describeLink } from "./surroundings";
import { whenOf, type Context } from "./context";
import { isPv } from "./traits";
import { usersOf } from "./uses";
import { absorb, linkIn, settle } from "./volume-record";

export function applyGone(gone: Gone, context: Context): void {
  const [{ batch, inventory }, { uid, fact, watch }] = [context, gone];
  for (const record of batch.find(uid)) {
    const [{ volume }, link] = [record, linkIn(record, uid)];
    if (!link || link.gone) continue;
    // A list proves nothing of another cluster, another namespace, or what was seen after it was read.
    if (watch && !(provesGone(watch.scope, link.ref, link.place) && gone.asOf >= link.seenAt)) continue;
    // The watch of its pods or attachments may be behind, and cannot name a link that has gone.
    const users = usersOf(link.ref, inventory);
    if (link.use && users?.length === 0) noteUsers(record, link, { ...gone, users, version: undefined }, context);
    const when = whenOf(gone, context.watchedUntil(link.ref), link.seenAt);
    if (fact) {
      const last = describeLink({ ...fact, source: link.ref.source }, when.notBefore ?? when.at, inventory);
      // The rest of its volume may have gone by now, so the record knows better.
      absorb(record, { ...last, volume: undefined, manifest: gone.manifest ?? last.manifest });
      if (uid === volume.claim?.uid) volume.owner = last.volume?.owner ?? volume.owner;
    }
    const { id: eventId, at, notBefore } = batch.add(record, { type: "deleted", target: link.ref }, when);
    Object.assign(link, { seenAt: gone.at, use: undefined, gone: { at, eventId, isInferred: watch !== undefined } });
    settle(record);
    batch.save(record);
    const manifest = record.manifests.pv?.manifest;
    if (!isPv(link.ref) || !manifest) continue;
    record.state.binding = undefined;
    batch.deletedPvs.push({ pv: link.ref, manifest, volume: structuredClone(volume), at, notBefore });
  }
}
