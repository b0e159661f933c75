import { linkForReading } from "@/server/audit/link-trail";
import { Fault } from "@/server/model/fault";
import { chainOf } from "@/server/model/volume";
import { parsePageId } from "@/server/model/volume-address";
import { readHistory, type History, type LiveVolume } from "@/server/timeline/read/history";
import { linkKeysOf } from "@/server/views/volume-follow";
import type { Context } from "../operation";
import { viewerOf } from "../viewing";

/** The same for a volume that never was and one that the caller may not see. */
export function noSuchVolume(): Fault {
  return new Fault("not-found", "There is no such volume, and none is on record.");
}

export function liveVolumeAt(context: Context, id: string): LiveVolume | undefined {
  const { key, uid } = parsePageId(id);
  const volume = viewerOf(context).volume(key)?.volume;
  if (!volume || (uid && uid !== volume.head.uid)) return undefined;
  return { links: chainOf(volume), keys: linkKeysOf(volume, context.runtime.inventoryService) };
}

/** `unlinked` is how many audit entries are yet to be linked to their volumes, and so may be missing. */
export async function historyOf(
  context: Context,
  id: string,
): Promise<History & { unlinked: number; isKnown: boolean }> {
  const { runtime, principal } = context;
  const unlinked = await linkForReading(runtime.runs.services);
  const live = liveVolumeAt(context, id);
  const { keepFor } = runtime.config.timeline;
  const history = await readHistory(runtime.store.db, principal, { id, live, keepFor, now: Date.now() });
  return { ...history, unlinked, isKnown: Boolean(live ?? history.volume ?? history.entries[0]) };
}
