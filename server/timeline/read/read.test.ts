import { parse as parseCsv } from "csv-parse/sync";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { DAY, HOUR, MINUTE } from "@/server/model/words";
import { insertRows } from "@/server/store/insert-rows";
import { databasesForFile } from "@/testing/database";
import { startProduct } from "@/testing/product";
import { startRecording, stoppedClock } from "@/testing/recording";
import { person } from "@/testing/run-bench";
import { bound, LONG_AGO, NOW, uidOf, withFields } from "@/testing/world";
import { podOn } from "@/testing/world-parts";
import { SCAN_WINDOW } from "./list-events";

const databases = databasesForFile();
const claimId = (key: string) => `lab|PersistentVolumeClaim|${key.replace("/", "|")}`;
const summaries = (items: any[]) => items.map(({ summary }) => summary);
const viewerIn = (namespace: string) => person(namespace, { role: "viewer", namespaces: [namespace] });
const refOf = (object: any) => ({ source: "lab", kind: object.kind, ...object.metadata, uid: uidOf(object) });

/** The product reads what a real recorder writes to its database. */
async function recorded(objects: any[] = [], config = {}) {
  const product = await startProduct(null, { ...(await databases.next()), config });
  onTestFinished(() => product.stop());
  const wait = stoppedClock();
  const recording = await startRecording(product.runtime.store, objects);
  /** Each change is stored before the next, a second later. */
  const step = async (change: () => void) => (wait(1000), change(), recording.flush());
  const put = (...changed: any[]) => step(() => recording.put(...changed));
  const remove = (...gone: any[]) => step(() => recording.remove(...gone));
  return { product, recording, wait, put, remove };
}

/** A new claim and PV, with UIDs of their own. */
function fresh(key: string, pvName: string, options = {}) {
  const [claim, pv] = bound(key, options);
  const [uid, creationTimestamp] = [`claim-of-${pvName}`, new Date(Date.now() + 1000).toISOString()];
  return [
    withFields(claim, { metadata: { uid, creationTimestamp }, spec: { volumeName: pvName } }),
    withFields(pv, { metadata: { name: pvName, creationTimestamp }, spec: { claimRef: { ...pv.spec.claimRef, uid } } }),
  ];
}

const releasedFrom = (pv: any) => withFields(pv, { status: { phase: "Released" } });

/** At the stopped clock's time, which PostgreSQL's own would not follow. */
const audit = ({ runtime }: any, event: object) =>
  runtime.store.write((transaction: object) => runtime.audit.appendIn({ ...transaction, now: Date.now() }, event));

async function textOf({ body }: any) {
  let text = "";
  for await (const piece of body) text += piece;
  return text;
}

describe("a search", () => {
  test("finds a deleted volume by each of its names, and takes % and _ as they are", async () => {
    const [claim, pv] = bound("shop/data", { handle: "Pool_A/100%-Vol" });
    const { product, remove } = await recorded([claim, pv, bound("shop/other", { handle: "PoolXA/100x-vol" })]);
    await remove(claim);
    await remove(pv);
    const names = ["data", "SHOP/data", "pv-data", "pool_a", "100%-vol", "shop data", uidOf(claim), uidOf(pv)];
    for (const q of names) {
      const items = await product.all("/timeline", { q });
      expect(summaries(items), q).toEqual([
        "PV pv-data was deleted.",
        "PVC shop/data was deleted.",
        "Unberth first saw PVC shop/data.",
        "The volume of PVC shop/data was created.",
      ]);
      expect(items[0].volume).toMatchObject({
        claim: "shop/data",
        pv: "pv-data",
        diskId: "Pool_A/100%-Vol",
        deleted: true,
      });
    }
    for (const q of ["d_ta", "d%a", "!", "\\", "\0", "'"]) expect(await product.all("/timeline", { q }), q).toEqual([]);

    const other = await product.all("/timeline", { q: "other" });
    expect(other).toMatchObject([
      { type: "first-seen", at: NOW, inferred: true, volume: { id: claimId("shop/other"), deleted: false } },
      { type: "created", at: Date.parse(LONG_AGO) },
    ]);
    const count = async (filter: object) => (await product.request("GET", "/timeline", { q: "shop", ...filter })).total;
    expect(await count({})).toBe(6);
    expect(await count({ deleted: "true" })).toBe(4);
    expect(await count({ type: "created" })).toBe(2);
    expect(await count({ from: NOW + 1, to: NOW + 1000 })).toBe(1);
    expect([await count({ source: "prod" }), await count({ namespace: "-" })]).toEqual([0, 0]);
    expect(await product.all("/timeline/volumes", { deleted: "true" })).toMatchObject([{ claim: "shop/data" }]);
    await expect(count({ type: "eaten" })).rejects.toMatchObject({ code: "bad-input" });
  });

  test("pages through many volumes and equal times with nothing lost or repeated", async () => {
    const { product } = await recorded();
    const { db } = product.runtime.store;
    const records = Array.from({ length: 520 }, (_, i) => {
      const claim = { source: "lab", kind: "PersistentVolumeClaim", namespace: "ci", name: `job-${i}`, uid: `u${i}` };
      const volume = JSON.stringify({ ids: [], links: [claim], claim, createdAt: null, firstSeenAt: NOW + (i % 3) });
      return { claim, row: { key: claim.uid, source: "lab", namespace: "ci", volume, words: `ci/job-${i}` } };
    });
    await insertRows(
      db,
      "VolumeRecord",
      records.map(({ row }) => row),
    );
    const place = { type: "bound", source: "lab", namespace: "ci" };
    const events = records.map(({ claim: target }, i) => ({
      ...place,
      id: `e${i}`,
      volumeKey: target.uid,
      at: NOW + (i % 2),
      event: JSON.stringify({ target }),
    }));
    await insertRows(db, "TimelineEvent", events);
    const items = await product.all("/timeline", { q: "job" });
    // Every stored event, and an inferred one for only 500 volumes, so that a vague search stays quick.
    expect(new Set(items.map(({ id }) => id)).size).toBe(1020);
    expect(await product.request("GET", "/timeline", { q: "job" })).toMatchObject({ totalIsExact: false });
    expect(items.map(({ at }) => at)).toEqual(items.map(({ at }) => at).toSorted((a, b) => b - a));
    expect(items).toHaveLength(1020);

    // Enough newer events that a filter which no index serves needs a second page to reach the old ones.
    await db.$executeRawUnsafe(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${SCAN_WINDOW + 5})
      INSERT INTO "TimelineEvent" SELECT 'x' || i, 'u0', ${NOW + 10} + i, 'resized', 'lab', 'ci', '{}' FROM n`);
    const first = await product.request("GET", "/timeline", { type: "bound" });
    expect(first).toMatchObject({ items: [], totalIsExact: false, searchedBackTo: NOW + 15 });
    const second = await product.request("GET", "/timeline", { type: "bound", cursor: first.nextCursor });
    expect(second.items).toHaveLength(100);
  });
});

describe("a deleted volume", () => {
  test("keeps its page at each address, apart from a later one of its name", async () => {
    const { product, put, remove } = await recorded();
    const [claim, pv] = fresh("shop/data", "pv-one", { policy: "Retain", handle: "disk-1" });
    await put(withFields(claim, { metadata: { labels: { on: "yes" } } }), pv);
    await remove(withFields(claim, { metadata: { labels: { on: "yes" } } }));
    await put(releasedFrom(pv));
    await remove(releasedFrom(pv));
    await audit(product, {
      who: "ann",
      action: "volume.note",
      outcome: "succeeded",
      summary: "Of the first",
      target: refOf(claim),
    });

    const page = await product.call("timeline.volume", { id: claimId("shop/data") });
    expect(page).toMatchObject({ deleted: true, diskId: "disk-1", reclaimPolicy: "Retain", diskSeenDeleted: false });
    expect(page.manifests.map(({ yaml }) => parseYaml(yaml, { version: "1.1" }).metadata)).toMatchObject([
      { name: "data", labels: { on: "yes" } },
      { name: "pv-one" },
    ]);
    for (const id of [page.id, "lab|PersistentVolume||pv-one", `lab|PersistentVolume||pv-one|uid:${uidOf(pv)}`])
      expect(await product.call("timeline.volume", { id })).toEqual(page);

    await put(...fresh("shop/data", "pv-two", { handle: "disk-2" }));
    expect(await product.call("timeline.volume", { id: claimId("shop/data") })).toMatchObject({ pv: "pv-two" });
    expect(await product.call("timeline.volume", { id: page.id })).toEqual(page);
    const namesakes = await product.call("timeline.namesakes", { id: claimId("shop/data") });
    expect(namesakes.items).toMatchObject([{ id: page.id, pv: "pv-one" }]);
    expect(summaries(await product.all("/timeline/history", { id: page.id }))).toContain("Of the first");
    expect(summaries(await product.all("/timeline/history", { id: claimId("shop/data") }))).toEqual([
      "PVC shop/data was bound to PV pv-two.",
      "PV pv-two was created.",
      "PVC shop/data was created.",
    ]);
  });
});

describe("a history", () => {
  const runOn = (product: any, target: any, runId: string, outcome = "succeeded") => {
    const entry = (action: string, rest: object) =>
      audit(product, { who: "ann", action, summary: "Delete it", target: refOf(target), runId, ...rest });
    return {
      start: async () => {
        await entry("run.start", { outcome: "intended", reason: "=cmd|' /c calc'!A1" });
        await entry("act.delete", { outcome: "intended", stepId: "delete" });
        await entry("act.delete", { outcome, stepId: "delete" });
      },
      finish: () => entry("run.finish", { outcome }),
    };
  };

  test("folds a run, credits it with what it caused, and exports it unfolded", async () => {
    const [claim, pv] = bound("shop/data");
    const { product, put, remove } = await recorded([claim, pv]);
    const run = runOn(product, claim, "run-1");
    await put(claim);
    await run.start();
    await remove(claim);
    await put(releasedFrom(pv));
    await remove(releasedFrom(pv));
    await run.finish();
    const id = claimId("shop/data");
    const ours = { run: { id: "run-1", who: "ann" } };
    const caused = [
      { type: "deleted", ...ours },
      { type: "released", ...ours },
      { type: "deleted", ...ours },
    ];
    const rows = await product.all("/timeline/history", { id });
    expect(rows.filter(({ kind }) => kind !== "run")).toMatchObject([
      ...caused,
      { type: "first-seen" },
      { kind: "gap", reason: "before-first-seen", until: NOW },
      { type: "created", run: null },
    ]);
    expect(rows.filter(({ kind }) => kind === "run")).toMatchObject([{ outcome: "succeeded", entries: { length: 4 } }]);
    expect(await product.all("/timeline")).toMatchObject(caused);

    const trail = (await product.all("/audit")).reverse().map(({ sequence, hash }) => ({ sequence, hash }));
    const json = JSON.parse(await textOf(await product.call("timeline.export", { id })));
    expect(json.items.filter(({ kind }) => kind === "audit")).toMatchObject(trail);
    const csv: any[] = parseCsv(await textOf(await product.call("timeline.export", { id, format: "csv" })), {
      bom: true,
      columns: true,
    });
    expect(csv.map(({ summary }) => summary)).toEqual(summaries(json.items));
    expect(csv.find(({ type }) => type === "run.start")).toMatchObject({
      reason: "'=cmd|' /c calc'!A1",
      hash: trail[0].hash,
      diskId: "disk-shop/data",
    });
  });

  test("does not take an outsider's delete for ours", async () => {
    const [[refused, refusedPv], [kept, keptPv]] = [bound("shop/refused"), bound("shop/kept", { policy: "Retain" })];
    const { product, remove } = await recorded([refused, refusedPv, kept, keptPv]);
    await runOn(product, refused, "run-1", "failed").start();
    await runOn(product, kept, "run-2").start();
    for (const object of [refused, kept, keptPv]) await remove(object);
    expect((await product.all("/timeline")).map(({ target, run }) => [target.name, run?.id])).toEqual([
      ["pv-kept", undefined],
      ["kept", "run-2"],
      ["refused", undefined],
    ]);
  });

  test("says when we were not watching, and what is no longer kept", async () => {
    const [claim, pv] = bound("shop/data");
    const { product, recording, wait } = await recorded([claim, pv], { timeline: { keepFor: "2d" } });
    const id = claimId("shop/data");
    const gaps = async () => (await product.all("/timeline/history", { id })).filter(({ kind }) => kind === "gap");
    const stoppedAt = wait(MINUTE);
    await recording.stop();
    const backAt = wait(HOUR);
    expect((await gaps())[0]).toMatchObject({ summary: "Unberth is not watching lab.", since: stoppedAt, until: null });

    const again = await startRecording(product.runtime.store, [pv]);
    const [deleted, gap] = await product.all("/timeline/history", { id });
    expect(deleted).toMatchObject({ type: "deleted", notBefore: stoppedAt, at: backAt });
    expect(gap).toMatchObject({ reason: "not-watching", since: stoppedAt, until: backAt });

    const now = wait(3 * DAY);
    await again.flush();
    expect(await gaps()).toMatchObject([{ reason: "expired", until: now - 2 * DAY }, { reason: "before-first-seen" }]);
  });

  test("does not call the moments before a crash unwatched, when it saw something in them", async () => {
    const { product, recording, put, wait } = await recorded([bound("shop/data")]);
    await put(podOn("shop/web", "node-1", ["data"]));
    await recording.stop();
    await product.runtime.store.db.watchPeriod.updateMany({ data: { until: NOW } });
    wait(HOUR);
    const [gap, mounted] = await product.all("/timeline/history", { id: claimId("shop/data") });
    expect([gap, mounted]).toMatchObject([{ since: NOW + 1000, until: null }, { type: "mounted" }]);
  });

  test("says that it lists only some of many mounts", async () => {
    const { product, put, remove } = await recorded([bound("shop/data")]);
    const reasons = async () =>
      (await product.all("/timeline/history", { id: claimId("shop/data") })).map(({ reason }) => reason);
    for (let job = 1; job <= 6; job++) {
      expect(await reasons()).not.toContain("uses-dropped");
      await put(podOn(`shop/job-${job}`, "node-1", ["data"]));
      await remove(podOn(`shop/job-${job}`, "node-1", ["data"]));
    }
    expect(await reasons()).toContain("uses-dropped");
  });
});

test("each namespace that a PV has served knows only its own part", async () => {
  const { product, put, remove } = await recorded();
  const [first, pv] = fresh("alpha/ledger", "pv-shared", { policy: "Retain", handle: "disk-1" });
  await put(first, pv);
  await remove(first);
  await put(releasedFrom(pv));
  const second = withFields(fresh("beta/secrets", "pv-shared")[0], {
    metadata: { uid: "second", labels: { team: "spies" } },
  });
  const rebound = withFields(pv, { spec: { claimRef: { namespace: "beta", name: "secrets", uid: "second" } } });
  await put(second, rebound);
  await remove(second);
  await remove(releasedFrom(rebound));
  expect(await product.all("/timeline/volumes", { q: "disk-1" })).toMatchObject([
    { claim: "beta/secrets", owner: "spies" },
  ]);

  for (const [namespace, own, theirs, hidden, deleted] of [
    ["alpha", "alpha/ledger", "beta/secrets", /beta|secrets|spies|second/, null],
    ["beta", "beta/secrets", "alpha/ledger", /alpha|ledger|claim-of/, true],
  ] as const) {
    const viewer = product.as(viewerIn(namespace));
    const id = claimId(own);
    const events = await viewer.request("GET", "/timeline", { q: "disk-1" });
    expect(events.items.map(({ volume }) => [volume.claim, volume.deleted])).toContainEqual([own, deleted]);
    expect(events.total).toBe(events.items.length);
    const page = await viewer.call("timeline.volume", { id });
    expect(page.manifests).toHaveLength(deleted ? 2 : 0);
    const all = [
      events,
      page,
      await viewer.all("/timeline"),
      await viewer.all("/timeline/volumes", { q: "pv-shared" }),
      await viewer.all("/timeline/history", { id: "lab|PersistentVolume||pv-shared" }),
      await textOf(await viewer.call("timeline.export", { id, format: "csv" })),
    ];
    expect(JSON.stringify(all)).not.toMatch(hidden);
    for (const route of ["/timeline", "/timeline/volumes"]) {
      expect(await viewer.request("GET", route, { q: theirs })).toEqual(
        await viewer.request("GET", route, { q: "nothing" }),
      );
      expect((await viewer.request("GET", route, { deleted: "true" })).total > 0).toBe(deleted === true);
    }
    for (const name of ["timeline.volume", "timeline.export", "timeline.history", "timeline.namesakes"] as const) {
      const answer = (key: string) => viewer.call(name, { id: claimId(key) }).catch(({ message }) => message);
      expect(await answer(theirs)).toEqual(await answer("gamma/never"));
    }
  }
  // Among too many matches to name, the other side's name still finds nothing of this volume.
  const volume = JSON.stringify({ ids: [], links: [] });
  const crowd = { source: "lab", namespace: "alpha", volume, words: "secrets" };
  const rows = Array.from({ length: 501 }, (_, n) => ({ ...crowd, key: `crowd-${n}` }));
  await insertRows(product.runtime.store.db, "VolumeRecord", rows);
  expect(await product.as(viewerIn("alpha")).all("/timeline", { q: "secrets" })).toEqual([]);
  const elsewhere = product.as(person("far", { role: "viewer", sources: ["prod"] }));
  expect(await elsewhere.request("GET", "/timeline", { q: "disk-1" })).toMatchObject({ items: [], total: 0 });
});
