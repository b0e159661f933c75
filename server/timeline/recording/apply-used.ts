import type { Owned, Used } from "./change";
import { eventsOfUse } from "./link-events";
import { isNews, whenOf, type Context } from "./context";
import { isClaim, isDisk, isPv } from "./traits";
import { kindOfUsers } from "./uses";
import { linkIn, livingLink, type LinkState, type VolumeRecord } from "./volume-record";

export function noteUsers(
  record: VolumeRecord,
  link: LinkState,
  used: Omit<Used, "type" | "uid">,
  context: Context,
): void {
  const { users, were, left, at, version = link.use?.version } = used;
  const drafts = eventsOfUse(link.ref, link.use?.users ?? were ?? users, users, left);
  if (link.use && drafts.length === 0) return;
  const { kind, group } = kindOfUsers(link.ref) ?? link.ref;
  const watchedUntil = context.watchedUntil({ ...link.ref, kind, group });
  const when = whenOf(used, watchedUntil, link.use?.seenAt || (record.volume.createdAt ?? 0));
  // While a disk has a PV, the cluster tells of the same attachments, and sooner.
  if (!isDisk(link.ref) || !livingLink(record, isPv))
    for (const draft of drafts) context.batch.add(record, draft, when);
  link.use = { users, seenAt: at, version };
  context.batch.changed.add(record);
}

export function applyUsed(used: Used, context: Context): void {
  for (const record of context.batch.find(used.uid)) {
    const link = linkIn(record, used.uid);
    if (link && !link.gone && (!link.use || isNews(used, link.use))) noteUsers(record, link, used, context);
  }
}

export function applyOwned({ uid, owner }: Owned, { batch }: Context): void {
  for (const record of batch.find(uid)) {
    const link = linkIn(record, uid);
    // A disk can lie under several PVs, and each speaks for its own volume.
    if (!link || link.gone || (livingLink(record, isPv) ?? link) !== link) continue;
    if (record.volume.owner === owner || (owner === null && !livingLink(record, isClaim))) continue;
    record.volume.owner = owner;
    batch.changed.add(record);
  }
}
