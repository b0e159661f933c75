import type { Inventory } from "@/server/inventory/inventory";
import { identityIn } from "@/server/model/identity";
import { uniqueBy } from "@/server/model/lists";
import type { Db, Prisma } from "@/server/store/connection";
import { insertRows } from "@/server/store/insert-rows";
import type { Context } from "./context";
import type { Watch } from "./change";
import { includes, readScopeOf } from "./scope";

const PERIODS_READ = 20;

type PeriodRow = Prisma.WatchPeriodGetPayload<object>;

export async function savePeriods(db: Db, watches: readonly Watch[], until: number): Promise<void> {
  const rows = watches.map(({ scope: { source, identity, namespaces, kinds }, since, endedAt = until }) => ({
    source,
    since,
    until: Math.max(since, endedAt),
    namespaces: namespaces && JSON.stringify(namespaces),
    identity,
    kinds: JSON.stringify(kinds),
  }));
  await insertRows(
    db,
    "WatchPeriod",
    uniqueBy(rows, ({ source, since }) => `${source}|${since}`),
    ["source", "since"],
  );
}

/** A period that was spent on another cluster, or on other namespaces, says nothing of an object. */
export async function loadWatchedUntil(
  db: Db,
  sources: Iterable<string>,
  inventory: Inventory,
): Promise<Context["watchedUntil"]> {
  const periods = new Map<string, { until: number; scope: Watch["scope"]; current: string | null }[]>();
  for (const source of sources) {
    const info = inventory.source(source);
    const current = info ? readScopeOf(info, inventory).identity : null;
    const rows = await db.$queryRaw<
      PeriodRow[]
    >`SELECT * FROM "WatchPeriod" WHERE "source" = ${source} ORDER BY "until" DESC LIMIT ${PERIODS_READ}`;
    periods.set(
      source,
      rows.map(({ until, identity, namespaces, kinds }) => ({
        until,
        current,
        scope: {
          source,
          identity,
          namespaces: JSON.parse(namespaces ?? "null") as string[] | null,
          kinds: JSON.parse(kinds) as string[],
        },
      })),
    );
  }
  return (object) => {
    const placeIn = (identity: string | null): string => identityIn(identity ?? "", [object.namespace]);
    const last = periods
      .get(object.source)
      ?.find(({ scope, current }) => includes(scope, object) && placeIn(scope.identity) === placeIn(current));
    return last?.until ?? null;
  };
}
