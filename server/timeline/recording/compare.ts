import type { Inventory } from "@/server/inventory/inventory";
import { boundPv } from "@/server/inventory/links";
import { RememberedOwners } from "@/server/inventory/remembered-owners";
import type { InventoryService } from "@/server/inventory-service/inventory-service";
import type { Fact, Kind } from "@/server/model/fact";
import { inBatches, type Db } from "@/server/store/connection";
import type { Change, Timing, Watch } from "./change";
import { seen } from "./changes-of";
import { guarded } from "./guarded";
import { loadDigests, seenIn } from "./record-rows";
import { includes, placeOf } from "./scope";
import { deservesRecord, linksBelow } from "./surroundings";
import { digestOf, digestOfOwner, isClaim, isPv, linkKindsIn } from "./traits";
import { digestOfUsers, usersOf } from "./uses";

const ROWS_A_READ = 500;
const LINKS_A_READ = 100;
/** About 15 volumes. SQLite writes without leaving the thread, so every request waits for a step. */
const CHANGES_A_STEP = 60;

interface Reading {
  db: Db;
  inventoryService: InventoryService;
  watch: Watch;
}

function timingOf(watch: Watch): Timing {
  const at = Date.now();
  return { at, asOf: watch.listedAt ?? watch.since, missedSince: at, watch };
}

async function* vanished({ db, inventoryService, watch }: Reading, kind: Kind): AsyncGenerator<Change[]> {
  const { source } = watch.scope;
  // Whatever arrives from here on is recorded after the watch began, and so is not taken to be gone.
  const uids = new Set(inventoryService.facts.list({ source, kind }).map(({ uid }) => uid));
  for (let after: string | undefined = ""; after !== undefined;) {
    const rows: { alias: string }[] = await db.volumeAlias.findMany({
      where: { seenIn: seenIn({ source, ...kind }), alias: { gt: after } },
      orderBy: { alias: "asc" },
      select: { alias: true },
      take: ROWS_A_READ,
    });
    after = rows[ROWS_A_READ - 1]?.alias;
    yield rows.flatMap(({ alias: uid }): Change | [] =>
      uids.has(uid) ? [] : { ...timingOf(watch), type: "gone", uid },
    );
  }
}

/** With the links below it, so that a volume's first record is written once and not once for each. */
function chainFrom(link: Fact, inventory: Inventory): Fact[] {
  const pv = isClaim(link) ? boundPv(inventory.at(link), link) : undefined;
  return [link, ...(pv ? chainFrom(pv, inventory) : isPv(link) ? linksBelow(link, inventory) : [])];
}

function isRecorded(link: Fact, stored: string | null | undefined, inventory: Inventory): boolean {
  if (!stored) return !deservesRecord(link, inventory);
  const [digest, use, owner] = stored.split("|");
  const [users, name] = [usersOf(link, inventory), inventory.recall(RememberedOwners, link.uid)?.name];
  if (name !== undefined && owner !== digestOfOwner(name)) return false;
  const current = digestOf(link, placeOf(link, inventory), inventory.registry, inventory.settings);
  return digest === current && (!users || use === digestOfUsers(link, users));
}

function presentStateOf(link: Fact, timing: Timing, inventory: Inventory): Change[] {
  const [{ uid, source, namespace }, kind] = [link, inventory.kindOf(link)];
  if (!kind || !inventory.source(source)?.live || !inventory.at(source).hasRead(kind, namespace)) return [];
  const [users, owner] = [usersOf(link, inventory), inventory.recall(RememberedOwners, uid)?.name];
  const changes: Change[] = [seen(link, timing, inventory)];
  if (users) changes.push({ type: "used", uid, users, ...timing });
  if (owner !== undefined) changes.push({ type: "owned", uid, owner });
  return changes;
}

async function* differing({ db, inventoryService, watch }: Reading, kind: Kind): AsyncGenerator<Change[]> {
  const { source } = watch.scope;
  const listed = inventoryService.facts.list({ source, kind }).filter((fact) => includes(watch.scope, fact));
  for (const facts of inBatches(listed, LINKS_A_READ)) {
    const digests = await loadDigests(
      db,
      facts.map(({ uid }) => uid),
    );
    const differences = (fact: Fact, timing: Timing): Change[] => {
      // As it is now: what has happened to it since the list is in the queue already.
      const inventory = inventoryService.inventory();
      const link = inventory.resolve(fact);
      if (!link || isRecorded(link, digests.get(link.uid), inventory)) return [];
      return chainFrom(link, inventory).flatMap((each) => presentStateOf(each, timing, inventory));
    };
    let [changes, timing]: [Change[], Timing] = [[], timingOf(watch)];
    for (const fact of facts) {
      changes.push(...(guarded(fact.uid, () => differences(fact, timing)) ?? []));
      if (changes.length < CHANGES_A_STEP) continue;
      yield changes;
      [changes, timing] = [[], timingOf(watch)];
    }
    yield changes;
  }
}

/**
 * How a complete read differs from the records, a little at a time. What has gone comes first, so that a PV which was
 * made again finds its volume waiting. Each step is to be written before the next is asked for.
 */
export async function* compare(reading: Reading): AsyncGenerator<Change[]> {
  const kinds = linkKindsIn(reading.inventoryService.registry).filter(({ id }) =>
    reading.watch.scope.kinds.includes(id),
  );
  for (const kind of kinds) yield* vanished(reading, kind);
  for (const kind of kinds) yield* differing(reading, kind);
}
