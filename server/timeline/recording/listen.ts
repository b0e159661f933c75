import type { StoreChange } from "@/server/inventory/fact-store";
import { RememberedOwners } from "@/server/inventory/remembered-owners";
import type { InventoryService } from "@/server/inventory-service/inventory-service";
import type { Fact, WatchedChange } from "@/server/model/fact";
import { valueAt } from "@/server/model/json";
import { Attachments } from "@/server/model/kubernetes/storage";
import { Pods } from "@/server/model/kubernetes/workloads";
import type { Note } from "@/server/model/notes";
import { kindId } from "@/server/model/ref";
import { MINUTE } from "@/server/model/words";
import { versionOf, type Change, type Timing } from "./change";
import { changesOf } from "./changes-of";
import { guarded } from "./guarded";
import { includes } from "./scope";
import { linkKindsIn } from "./traits";
import type { Watches } from "./watches";

/** A watch that had been silent for longer would have been reported stale. */
const LONGEST_LAG_MS = 2 * MINUTE;

/** Returns what turns each change in the fact store into the changes to record, which for most are none. */
export function listener(inventoryService: InventoryService, watches: Watches): (change: StoreChange) => Change[] {
  const followed = new Map(
    [...linkKindsIn(inventoryService.registry), Pods, Attachments].map((kind) => [kind.id, kind]),
  );

  /** Undefined for an export, and for what the next comparison will find. */
  function timingOf(fact: Fact, watched: WatchedChange | undefined): Timing | undefined {
    const [kind, watch] = [followed.get(kindId(fact)), watches.of(fact.source)];
    if (!kind || !watch) return undefined;
    const [at, isCovered] = [Date.now(), includes(watch.scope, fact)];
    if (watched) {
      const version = versionOf(watched.resourceVersion);
      // A watch that comes back after an outage replays what it missed.
      return isCovered ? { at, version, asOf: at - LONGEST_LAG_MS } : { at, version, asOf: 0, missedSince: at };
    }
    if (!isCovered) return undefined;
    if (watch.stage === "waiting") return void (watch.listedAt = at);
    // Polling is how a cloud is watched. A cluster is listed again only when its watch has lost its place.
    return { at, asOf: at, watch, missedSince: kind.system === "cloud" ? undefined : at - LONGEST_LAG_MS };
  }

  /** An owner can come from a workload or a namespace. The first findings note every owner, and a comparison follows. */
  function ofNote({ topic, key, value }: Note): Change[] {
    if (topic !== RememberedOwners.id || !watches.all().some(({ stage }) => stage !== "waiting")) return [];
    return [{ type: "owned", uid: key, owner: (valueAt(value, ["name"]) as string | undefined) ?? null }];
  }

  return (change) => {
    if (change.type === "notes") return ofNote(change.note);
    if (change.type === "sources") return [];
    const { type, fact, previous, watched } = change;
    const timing = timingOf(fact, watched);
    if (!timing) return [];
    const between = (before?: Fact, after?: Fact): Change[] =>
      guarded(fact.uid, () => changesOf({ before, after, watched }, timing, inventoryService.inventory())) ?? [];
    if (type === "remove") return between(fact);
    if (!previous || previous.uid === fact.uid) return between(previous, fact);
    // Only a list can show another object under the same name.
    return watched ? between(undefined, fact) : [...between(previous), ...between(undefined, fact)];
  };
}
