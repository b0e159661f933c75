import type { Inventory } from "@/server/inventory/inventory";
import { watchedPlace } from "@/server/inventory/last-seen";
import {
  continued,
  OpenWatches,
  readingAfter,
  Watches,
  type Reading,
  type Watch,
} from "@/server/inventory/watch-history";
import { Disks } from "@/server/model/cloud";
import type { Kind } from "@/server/model/fact";
import { sameJson } from "@/server/model/json";
import { isSupplementary } from "@/server/model/kinds";
import { Warnings } from "@/server/model/kubernetes/cluster";
import { Pods } from "@/server/model/kubernetes/workloads";
import { noteOn } from "@/server/model/notes";
import type { SourceStatus } from "@/server/model/source";
import { MINUTE, SECOND } from "@/server/model/words";
import type { Runtime } from "./runtime";

const LOOK_EVERY_MS = 2 * SECOND;
/** After a crash, the time since the last save counts as unwatched. */
const SAVE_EVERY_MS = MINUTE;
/** A process that was suspended for longer than this has not been watching. */
const LONGEST_STALL_MS = 30 * SECOND;
/** A watch that has died without closing is noticed only when the server's bookmarks fail to come. */
const UNNOTICED_MS = 95 * SECOND;

function showsUse({ id, live, system, state }: SourceStatus, inventory: Inventory, namespace?: string): boolean {
  if (!live || state === "syncing") return false;
  if (system === "kubernetes") return inventory.at(id).hasRead(Pods, namespace);
  return system === "cloud" ? inventory.at(id).hasRead(Disks) : state === "ready";
}

/** What may hold a volume and cannot be read. */
function unreadIn(source: SourceStatus, kinds: readonly Kind[], inventory: Inventory, namespace?: string): string[] {
  const unread = kinds.filter(
    (kind) => kind.system === source.system && !inventory.at(source.id).hasRead(kind, namespace),
  );
  const names = [...unread.map(({ id }) => id), ...(source.search?.unread ?? []).map(({ resource }) => resource)];
  return names.map((name) => `${source.id}/${name}`);
}

/**
 * Records which places are being read, so that a time when nobody looked is not taken for idle time. Each replica
 * does so for itself. Returns the way to stop.
 */
export function noteWatches({
  inventoryService,
  noteStore,
  changes,
}: Pick<Runtime, "inventoryService" | "noteStore" | "changes">): () => void {
  const { facts } = inventoryService;
  const kinds = facts.allKinds().filter((kind) => !isSupplementary(kind) && kind.id !== Warnings.id);
  let readings = new Map<string, Reading>();
  let lookedAt = Date.now();

  const save = (place: string, watch: Watch): void => {
    facts.remember(noteOn(Watches, place, watch));
    noteStore.keep([noteOn(Watches, place, watch)]);
  };

  const record = (place: string, reading: Reading, inventory: Inventory, saveAfterMs: number): void => {
    const before = inventory.recall(Watches, place);
    const watch = continued(before, reading, inventory.now);
    const { until, unread, ...span } = watch;
    const isNews = facts.remember(noteOn(OpenWatches, place, span)) || !sameJson(unread, before?.unread);
    if (isNews || !before || until - before.until >= saveAfterMs) save(place, watch);
  };

  const recordLoss = (place: string, { since }: Reading): void => {
    const watch = inventoryService.inventory().recall(Watches, place);
    facts.remember(noteOn(OpenWatches, place, null));
    if (watch) save(place, { ...watch, until: Math.max(since, watch.until - UNNOTICED_MS) });
  };

  const look = (saveAfterMs = SAVE_EVERY_MS): void => {
    const [before, hasStalled] = [readings, Date.now() - lookedAt > LONGEST_STALL_MS];
    [readings, lookedAt] = [new Map<string, Reading>(), Date.now()];
    const sources = inventoryService.statuses().filter(({ live }) => live);
    for (const source of sources) {
      const inventory = inventoryService.inventory(source.id);
      // What holds a cloud's disk is in a cluster.
      const others = sources.filter(({ system }) => source.system === "cloud" && system !== "cloud");
      for (const namespace of source.namespaces ?? [undefined]) {
        const place = watchedPlace(source.id, inventory, namespace);
        if (readings.has(place) || !showsUse(source, inventory, namespace)) continue;
        const unread = [source, ...others].flatMap((each) => unreadIn(each, kinds, inventory, namespace));
        const reading = readingAfter(hasStalled ? undefined : before.get(place), unread, inventory.now);
        readings.set(place, reading);
        record(place, reading, inventory, saveAfterMs);
      }
    }
    for (const [place, reading] of before) if (!readings.has(place)) recordLoss(place, reading);
  };

  // A source reports in bursts, and one look after each burst is enough.
  let queued: NodeJS.Immediate | undefined;
  const unsubscribe = changes.subscribe((topic) => {
    if (topic !== "sources") return;
    queued ??= setImmediate(() => {
      queued = undefined;
      look();
    });
  });
  const timer = setInterval(() => look(), LOOK_EVERY_MS).unref();
  return () => {
    unsubscribe();
    clearInterval(timer);
    clearImmediate(queued);
    look(0);
  };
}
