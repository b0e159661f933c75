import { expect, onTestFinished, test, vi } from "vitest";
import { LeakedPvs } from "@/server/inventory/leaked-pvs";
import { log } from "@/server/log";
import { sha256 } from "@/server/model/hash";
import { Claims, PersistentVolumes } from "@/server/model/kubernetes/storage";
import { Pods } from "@/server/model/kubernetes/workloads";
import { BEYOND_NAMESPACES } from "@/server/model/namespace-scope";
import { DAY, HOUR, MINUTE } from "@/server/model/words";
import { Store } from "@/server/store/store";
import { databasesForFile } from "@/testing/database";
import { diskOf, managed, stamped, startRecording, stoppedClock } from "@/testing/recording";
import { ago, bound, NOW, released, withFields } from "@/testing/world";
import { attachmentOf, podOn } from "@/testing/world-parts";
import { pruneTimeline } from "../prune";
import { MOST_QUEUED } from "./recorder";

const databases = databasesForFile();

const withPolicy = (volume: any, policy: string) =>
  withFields(volume, { spec: { persistentVolumeReclaimPolicy: policy } });
const inUse = (name: string) => [
  ...bound(`shop/${name}`),
  podOn(`shop/${name}`, "node-1", [name]),
  attachmentOf(`pv-${name}`, "node-1", { name }),
];
const periodsOf = async ({ db }: Store) =>
  (await db.watchPeriod.findMany({ orderBy: { since: "asc" } })).map(({ since, until }) => [since, until]);

/** One start, a stop a minute later, and an hour off. Returns the way to start again. */
async function afterAnHourOff(objects: any[], options = {}) {
  const [pass, database] = [stoppedClock(), await databases.next()];
  const first = await startRecording(database, objects, options);
  pass(MINUTE);
  await first.stop();
  pass(HOUR);
  return (now: any[], then = {}) => startRecording(database, now, then);
}
const [STOPPED, BACK] = [NOW + MINUTE, NOW + MINUTE + HOUR];

test("a first sync writes records and no events, and a restart, a re-list and churn write neither", async () => {
  const objects = Array.from({ length: 60 }, (_, n) => inUse(`data-${n}`)).flat();
  const database = await databases.next();
  const first = await startRecording(database, objects);
  const records = await first.records();
  expect([records.length, await first.lines()]).toEqual([60, []]);
  await first.stop();

  const store = await Store.open(database);
  onTestFinished(() => store.close());
  const write = vi.spyOn(store, "write");
  const second = await startRecording(store, objects);
  second.list(objects);
  second.put(
    ...objects.map((object) => withFields(object, { metadata: { labels: { turn: "1" } }, status: { conditions: [] } })),
  );
  expect([await second.records(), await second.lines()]).toEqual([records, []]);
  // The watch period.
  expect(write).toHaveBeenCalledTimes(1);
});

test("what happened while we were off is recorded once, between the stop and the start", async () => {
  const secrets = { nodeStageSecretRef: { name: "key", namespace: "ceph" } };
  const leaked = withFields(released("shop/leaked"), {
    spec: { csi: { driver: "rbd.csi.ceph.com", volumeHandle: "0001", ...secrets }, mountOptions: ["discard"] },
  });
  const [pvc, volume, ...users] = inUse("changed");
  const start = await afterAnHourOff([leaked, pvc, volume, users, inUse("same")]);
  const made = bound("shop/made").map((each) =>
    withFields(each, { metadata: { creationTimestamp: ago(-30) }, status: { lastPhaseTransitionTime: ago(-31) } }),
  );
  const now = [
    pvc,
    managed(withPolicy(volume, "Retain"), { kubectl: ["spec.persistentVolumeReclaimPolicy"] }),
    made,
    inUse("same"),
  ];
  const recording = await start(now);

  const missed = { notBefore: STOPPED, at: expect.closeTo(BACK, -1) };
  const events = await recording.events();
  const byLine = Object.fromEntries(
    events.map(({ type, target, at, notBefore, manager }) => [`${type} ${target.name}`, { at, notBefore, manager }]),
  );
  expect([byLine, events.length]).toEqual([
    {
      "created made": { at: NOW + 30 * MINUTE },
      "created pv-made": { at: NOW + 30 * MINUTE },
      "bound made": { at: NOW + 31 * MINUTE },
      "deleted pv-leaked": missed,
      "unmounted changed": missed,
      "detached pv-changed": missed,
      "policy-changed pv-changed": { ...missed, manager: "kubectl" },
    },
    7,
  ]);
  const { manifests } = (await recording.records()).find(({ deletedAt }) => deletedAt);
  expect(manifests.pv).toMatchObject({ partial: true, at: NOW, manifest: { spec: stamped(leaked).spec } });
  expect([...recording.facts.notes(LeakedPvs.id).values()]).toMatchObject([
    { notBefore: STOPPED, pv: { spec: stamped(leaked).spec } },
  ]);
  expect(await periodsOf(recording.store)).toEqual([
    [NOW, STOPPED],
    [BACK, BACK],
  ]);
  await recording.stop();
  expect(await (await start(now)).events()).toEqual(events);
});

const narrowedTo = (namespace: string) => ({
  namespaces: [namespace],
  coverage: { ...BEYOND_NAMESPACES, completeIn: [namespace] },
  unread: [PersistentVolumes],
});

test.each([
  ["PVCs and PVs are forbidden", { unread: [Claims, PersistentVolumes] }],
  ["it reads other namespaces", narrowedTo("other")],
  ["it is another cluster", { identity: "another" }],
  ["it cannot be identified", { identity: undefined }],
  ["it is an export", { live: false }],
])("nothing is deleted when %s, and a later read dates the loss from the last real one", async (_, options) => {
  const start = await afterAnHourOff(bound("shop/data"));
  const blind = await start([], options);
  expect([await blind.lines(), await blind.records()]).toMatchObject([[], [{ deletedAt: null }]]);
  await blind.stop();
  const events = await (await start([])).events();
  expect(events).toMatchObject([0, 1].map(() => ({ type: "deleted", notBefore: STOPPED })));
});

test("unread pods are no unmount", async () => {
  const start = await afterAnHourOff(inUse("data"));
  expect(
    await (
      await start(
        inUse("data").filter(({ kind }) => kind !== "Pod"),
        { unread: [Pods] },
      )
    ).lines(),
  ).toEqual([]);
});

test("a source that reads one namespace records no other's PVs", async () => {
  const objects = [bound("shop/data"), released("other/secret")];
  const recording = await startRecording(await databases.next(), objects, { ...narrowedTo("shop"), unread: [] });
  recording.remove(objects[1]);
  expect([await recording.lines(), await recording.records()]).toMatchObject([[], [{ pv: "pv-data" }]]);
  expect(await recording.store.db.watchPeriod.findMany()).toMatchObject([{ namespaces: '["shop"]' }]);
});

test("a source that is removed, or turns into another cluster as we watch, deletes nothing", async () => {
  const recording = await startRecording(await databases.next(), inUse("data"), { disks: [diskOf("vol-1")] });
  recording.facts.forget("aws");
  recording.cover({ state: "syncing", reason: "The cluster's identity has changed." });
  recording.list([]);
  recording.describe({ identity: "another" });
  recording.list(bound("shop/theirs"));
  recording.cover({ state: "complete" });
  expect(await recording.lines()).toEqual([]);
  expect((await recording.records()).map(({ deletedAt }) => deletedAt)).toEqual([null, null, null]);
});

test("a cloud's partial list or other region deletes nothing, and a disk that comes back was not deleted", async () => {
  const pass = stoppedClock();
  const recording = await startRecording(await databases.next(), [], { disks: [diskOf("vol-1")] });
  const after = async (...poll: Parameters<typeof recording.poll>) => {
    pass(MINUTE);
    recording.poll(...poll);
    return recording.lines();
  };
  expect(await after([], { state: "partial", reason: "One zone did not answer." })).toEqual([]);
  expect(await after([], undefined, { region: "us-east-1" })).toEqual([]);
  expect(await after([diskOf("vol-1")])).toEqual([]);
  expect(await after([])).toEqual(["deleted vol-1"]);
  expect(await after([diskOf("vol-1", { attachments: [{ machine: "i-1", device: null }] })])).toEqual([
    "attached vol-1",
  ]);
  expect(await recording.records()).toMatchObject([{ source: "aws", deletedAt: null }]);
});

test("an outage ends the period when the cluster last answered, and what a replay or a re-list shows lies in the gap", async () => {
  const pass = stoppedClock();
  const [replayed, relisted] = [released("shop/replayed"), released("shop/relisted")];
  const recording = await startRecording(await databases.next(), [replayed, relisted]);
  const answered = pass(MINUTE);
  recording.facts.markRead("lab", answered);
  pass(10_000);
  recording.cover({ state: "stale", reason: "No answer." }, [Pods]);
  recording.cover({ state: "stale", reason: "No answer." });
  await recording.flush();
  const back = pass(HOUR);
  recording.facts.markRead("lab", back);
  recording.remove(replayed);
  recording.list([]);
  recording.cover({ state: "complete" });
  expect(await recording.events()).toMatchObject(
    [0, 1].map(() => ({ type: "deleted", notBefore: answered, at: back })),
  );
  expect(await periodsOf(recording.store)).toEqual([
    [NOW, answered],
    [back, back],
  ]);
});

test("a quick re-list records a deletion, and a namesake as another volume", async () => {
  const pass = stoppedClock();
  const recording = await startRecording(await databases.next(), [released("shop/a"), released("shop/b")]);
  const at = pass(HOUR);
  await recording.flush();
  recording.list([
    withFields(released("shop/b", { handle: "new" }), {
      metadata: { uid: "b-2" },
      spec: { claimRef: undefined },
      status: { phase: "Available" },
    }),
  ]);
  const deleted = { type: "deleted", at, notBefore: at - 2 * MINUTE };
  expect(await recording.events()).toMatchObject([{ type: "created" }, deleted, deleted]);
  expect(await recording.records()).toHaveLength(3);
});

test("two replicas record each change once, however far one lags", async () => {
  stoppedClock();
  const store = await Store.open(await databases.next());
  onTestFinished(() => store.close());
  const replicas = [
    await startRecording(store, [], { disks: [diskOf("vol-1")] }),
    await startRecording(store, [], { disks: [diskOf("vol-1")] }),
  ];
  const [pvc, volume, pod, attachment] = inUse("data");
  const puts = [pvc, volume, attachment, pod, withPolicy(volume, "Retain"), volume].map(stamped);
  const removals = [pod, attachment, pvc, volume].map(stamped);
  const seen = [];
  for (const replica of replicas) {
    for (const object of puts) {
      replica.put(object);
      await replica.flush();
    }
    for (const object of removals) {
      replica.remove(object);
      await replica.flush();
    }
    replica.poll([diskOf("vol-1", { bytes: 1e12 })]);
    seen.push([await replica.events(), await replica.records()]);
  }
  expect(seen[0][0]).toHaveLength(12);
  expect(seen[1]).toEqual(seen[0]);
});

test("a PV that a lagging replica's first list lacked is not left deleted once its watch delivers it", async () => {
  const pass = stoppedClock();
  const store = await Store.open(await databases.next());
  onTestFinished(() => store.close());
  const [ahead, volume] = [await startRecording(store), stamped(released("shop/new"))];
  ahead.put(volume);
  const recorded = await ahead.lines();
  pass(1000);
  const behind = await startRecording(store);
  pass(1000);
  behind.put(volume);
  expect([await behind.lines(), await behind.records()]).toMatchObject([recorded, [{ deletedAt: null }]]);
});

test("a claimRef that no index could hold does not stop the timeline", async () => {
  const name = Array.from({ length: 200 }, (_, n) => sha256(String(n))).join("");
  const odd = withFields(released("shop/odd"), { spec: { claimRef: { namespace: "shop", name, uid: "a\0b" } } });
  const recording = await startRecording(await databases.next(), [odd]);
  recording.remove(odd);
  expect(await recording.lines()).toEqual(["deleted pv-odd"]);
});

test("a Retain PV that is deleted before its first record is written is still a leak", async () => {
  const recording = await startRecording(await databases.next());
  const volume = released("shop/early");
  recording.cover({ state: "syncing", reason: "Listing." });
  recording.list([volume]);
  recording.cover({ state: "complete" }, [PersistentVolumes]);
  recording.remove(volume);
  recording.cover({ state: "complete" });
  expect(await recording.lines()).toEqual(["deleted pv-early"]);
  expect([...recording.facts.notes(LeakedPvs.id).values()]).toMatchObject([{ handle: "disk-shop/early" }]);
});

test("a failing database delays changes, and past the queue's limit leaves a gap that is then made good", async () => {
  const pass = stoppedClock();
  const [kept, flapping, lost] = ["kept", "flapping", "lost"].map((name) => released(`shop/${name}`));
  const recording = await startRecording(await databases.next(), [kept, flapping, lost]);
  const error = vi.spyOn(log, "error").mockImplementation(() => {});
  onTestFinished(() => error.mockRestore());
  const write = vi.spyOn(recording.store, "write").mockRejectedValue(new Error("disk full"));
  const failed = pass(MINUTE);
  recording.remove(kept);
  await expect(recording.flush()).rejects.toThrow("disk full");
  // Filler, taken out again below, so that the test need not write thousands.
  const { queue } = recording.recorder as any;
  queue.push(...Array.from({ length: MOST_QUEUED }, () => null));
  recording.put(withPolicy(flapping, "Delete"));
  const held = queue.length;
  recording.remove(lost);
  expect([queue.length, error.mock.calls.length]).toEqual([held, 1]);

  queue.splice(2, MOST_QUEUED);
  write.mockRestore();
  const back = pass(HOUR);
  expect(
    (await recording.events()).map(({ target, at, notBefore }) => [target.name, at, notBefore]).toSorted(),
  ).toEqual([
    ["pv-flapping", failed, undefined],
    ["pv-kept", failed, undefined],
    ["pv-lost", back, NOW],
  ]);
  expect(await periodsOf(recording.store)).toEqual([
    [NOW, NOW],
    [back, back],
  ]);
});

test("retention drops old events, periods and deleted volumes, and no living volume", async () => {
  const pass = stoppedClock();
  const [living, old, recent] = ["living", "old", "recent"].map((name) => released(`shop/${name}`));
  const recording = await startRecording(await databases.next(), [living, old, recent]);
  const { db } = recording.store;
  await db.watchPeriod.createMany({ data: [{ source: "lab", since: 1, until: 2 }] });
  recording.put(withPolicy(living, "Delete"));
  recording.remove(old);
  pass(10 * DAY);
  recording.remove(recent);
  await recording.flush();
  // PostgreSQL goes by its own clock, which the test cannot stop.
  const today = await recording.store.write(async ({ now }) => now);
  await pruneTimeline(recording.store, today - (NOW + 3 * DAY));
  expect(await recording.lines()).toEqual(["deleted pv-recent"]);
  const records = await recording.records();
  expect(records.map(({ pv }) => pv)).toEqual(["pv-living", "pv-recent"]);
  expect(await db.volumeAlias.count({ where: { volumeKey: { notIn: records.map(({ key }) => key) } } })).toBe(0);
  expect(await periodsOf(recording.store)).toEqual([[NOW, NOW + 10 * DAY]]);
});
