import { expect, test } from "vitest";
import { claim, namespace, pv } from "@/lab/manifests";
import { LeakedPvs } from "@/server/inventory/leaked-pvs";
import { Visits } from "@/server/inventory/visits";
import { PersistentVolumes } from "@/server/model/kubernetes/storage";
import { SCRATCH_LABEL } from "@/server/model/marks";
import { noteOn } from "@/server/model/notes";
import { GIB, MINUTE } from "@/server/model/words";
import { databasesForFile } from "@/testing/database";
import { diskOf, managed, startRecording, stoppedClock } from "@/testing/recording";
import { ago, bound, NOW, released, withFields } from "@/testing/world";
import { attachmentOf, localOn, podOn } from "@/testing/world-parts";

const databases = databasesForFile();
const start = async (objects: any[] = [], options = {}) => startRecording(await databases.next(), objects, options);

const inPhase = (object: any, phase: string) => withFields(object, { status: { phase } });
const withUid = (object: any, uid: string) => withFields(object, { metadata: { uid } });
const fresh = (object: any) => withFields(object, { metadata: { creationTimestamp: ago(0) } });
const EBS = { driver: "ebs.csi.aws.com", handle: "vol-1" };

test.each([
  ["in step", [0, 3, 4, 1, 2, 5, 6]],
  ["with the PVC's watch ahead", [0, 1, 2, 3, 4, 5, 6]],
  ["with the PV's watch ahead", [3, 4, 5, 6, 0, 1, 2]],
])("a volume that comes and goes within one write is recorded whole, %s", async (_, order) => {
  stoppedClock();
  const recording = await start();
  const [pvc, volume] = bound("ci/cache").map(fresh);
  const steps = [
    () => recording.put(inPhase(withFields(pvc, { spec: { volumeName: undefined } }), "Pending")),
    () => recording.put(pvc),
    () => recording.remove(pvc),
    () => recording.put(inPhase(volume, "Pending")),
    () => recording.put(volume),
    () => recording.put(inPhase(volume, "Released")),
    () => recording.remove(volume),
  ];
  for (const step of order) steps[step]();

  const lines = ["bound cache", "created cache", "created pv-cache", "deleted cache", "deleted pv-cache"];
  expect((await recording.lines()).toSorted()).toEqual([...lines, "released pv-cache"]);
  const [record, ...others] = await recording.records();
  expect(others).toEqual([]);
  expect(record).toMatchObject({ source: "lab", namespace: "ci", pv: "pv-cache", diskId: "disk-ci/cache" });
  expect(record).toMatchObject({
    claim: { name: "cache" },
    manifests: { claim: { partial: false }, pv: { partial: false } },
  });
  expect(record.deletedAt).toBeGreaterThanOrEqual(NOW);
  for (const event of await recording.events()) {
    expect(event).toMatchObject({ volumeKey: record.key, namespace: "ci" });
    expect(event.notBefore).toBeUndefined();
  }
});

test("one record follows a volume from claim to PV to disk, and is deleted with the last of them", async () => {
  const pass = stoppedClock();
  const [pvc, volume] = bound("shop/data", { ...EBS, policy: "Retain" });
  const labelled = withFields(pvc, { metadata: { labels: { team: "payments" } } });
  const recording = await start([labelled, volume], { disks: [diskOf("vol-1", { displayName: "Shop Data" })] });
  expect(await recording.lines()).toEqual([]);
  recording.remove(labelled);
  recording.put(inPhase(volume, "Released"));
  await recording.flush();
  recording.remove(volume);
  expect(await recording.records()).toMatchObject([{ deletedAt: null }]);

  const at = pass(MINUTE);
  recording.poll([]);
  expect(await recording.lines()).toEqual(["deleted data", "released pv-data", "deleted pv-data", "deleted vol-1"]);
  const [record] = await recording.records();
  expect(record).toMatchObject({ deletedAt: at, source: "lab", namespace: "shop", owner: "payments", diskId: "vol-1" });
  expect(record.ids).toEqual([
    "lab|PersistentVolumeClaim|shop|data",
    "lab|PersistentVolume||pv-data",
    "aws|Disk||vol-1",
  ]);
  expect(record.words.split("\n").toSorted()).toEqual(["pv-data", "shop data", "shop/data", "vol-1"]);
  const aliases = await recording.store.db.volumeAlias.findMany();
  expect(aliases.map(({ alias }) => alias)).toEqual(
    expect.arrayContaining([...record.ids, ...record.links.map(({ uid }) => uid)]),
  );
});

test("a backend's object keeps its volume alive", async () => {
  const [pvc, volume, zfs] = localOn("db/data", "node-1");
  const recording = await start([pvc, volume, zfs]);
  recording.remove(pvc, volume);
  expect(await recording.records()).toMatchObject([{ deletedAt: null }]);
  recording.remove(zfs);
  expect(await recording.records()).toMatchObject([{ deletedAt: expect.any(Number), namespace: "db" }]);
});

test("a PV that is bound again stays one volume, and each event keeps the namespace that it happened in", async () => {
  const [pvc, volume] = bound("old/data", { policy: "Retain" });
  const recording = await start([withFields(pvc, { metadata: { labels: { team: "gone" } } }), volume]);
  recording.remove(pvc);
  recording.put(inPhase(volume, "Released"));
  const [next, rebound] = bound("new/data", { policy: "Retain", handle: "disk-old/data" });
  recording.put(inPhase(next, "Pending"));
  expect(await recording.records()).toHaveLength(2);

  recording.put(inPhase(withFields(volume, { spec: { claimRef: undefined } }), "Available"), rebound, next);
  const [record, ...others] = await recording.records();
  expect(others).toEqual([]);
  expect(record).toMatchObject({ namespace: "new", owner: null, claim: { namespace: "new" }, deletedAt: null });
  expect(record.manifests.claim.manifest.metadata.namespace).toBe("new");
  const events = (await recording.events()).map((event) => [event.type, event.namespace, event.volumeKey]);
  expect(events.toSorted()).toEqual(
    [
      ["bound", "new"],
      ["created", "new"],
      ["deleted", "old"],
      ["released", "old"],
    ].map((each) => [...each, record.key]),
  );
  expect(await recording.store.db.volumeAlias.count({ where: { volumeKey: { not: record.key } } })).toBe(0);
});

test("a new claim of the same name is another volume", async () => {
  const first = bound("ci/cache");
  const recording = await start(first);
  recording.remove(...first);
  const [pvc, volume] = bound("ci/cache", { handle: "another" });
  const claimRef = { namespace: "ci", name: "cache", uid: "claim-2" };
  recording.put(withUid(pvc, "claim-2"), withUid(withFields(volume, { spec: { claimRef } }), "pv-2"));
  const records = await recording.records();
  expect(records.map(({ diskId, deletedAt }) => [diskId, deletedAt !== null]).toSorted()).toEqual([
    ["another", false],
    ["disk-ci/cache", true],
  ]);
});

const inTree = (name: string, source: object, policy = "Retain") =>
  inPhase(
    withFields(pv(name), { spec: { csi: undefined, persistentVolumeReclaimPolicy: policy, ...source } }),
    "Available",
  );

test.each([
  ["nfs", { server: "filer", path: "/export/a" }, "filer:/export/a"],
  ["rbd", { monitors: ["m"], pool: "kube", image: "img-1" }, "rbd:kube:img-1"],
  ["cephfs", { monitors: ["m"], path: "/volumes/a" }, "cephfs:/volumes/a"],
  ["vsphereVolume", { volumePath: "[ds1] kubevols/a.vmdk" }, "[ds1] kubevols/a.vmdk"],
  ["iscsi", { targetPortal: "san", iqn: "iqn.2026-01.test:a", lun: 3 }, "iscsi:iqn.2026-01.test:a:3"],
  ["local", { path: "/mnt/a" }, "/mnt/a"],
])("a PV that is made again on the same %s storage is the same volume", async (driver, source, diskId) => {
  const volume = inTree("first", { [driver]: source });
  const recording = await start([volume]);
  recording.remove(volume);
  expect(await recording.records()).toMatchObject([{ driver, diskId, deletedAt: expect.any(Number) }]);
  expect([...recording.facts.notes(LeakedPvs.id).values()]).toMatchObject([
    { handle: diskId, pv: { spec: { [driver]: source } } },
  ]);
  recording.put(inTree("second", { [driver]: source }));
  expect(await recording.records()).toMatchObject([
    { pv: "second", deletedAt: null, links: [{ name: "first" }, { name: "second" }] },
  ]);
});

test("a wiped local path, or a share that many PVs use, does not make two volumes one", async () => {
  const [share, path] = [{ nfs: { server: "filer", path: "/all" } }, { local: { path: "/mnt/a" } }];
  const [a, b, wiped] = [inTree("a", share), inTree("b", share), inTree("local", path, "Delete")];
  const recording = await start([a, b, wiped]);
  recording.remove(a, wiped);
  recording.put(inTree("c", share), withUid(wiped, "local-2"));
  expect(await recording.records()).toHaveLength(5);
  recording.put(withUid(a, "a-2"));
  expect(await recording.records()).toHaveLength(5);
});

test("a disk that is listed only after its PV has gone joins that volume", async () => {
  const volume = released("shop/data", EBS);
  const recording = await start([volume], { disks: [] });
  recording.remove(volume);
  await recording.flush();
  recording.poll([diskOf("vol-1")]);
  expect(await recording.records()).toMatchObject([{ deletedAt: null, claim: { name: "data" } }]);
});

test("sizes, classes and policies are recorded once each, with the manager that alone owns the field", async () => {
  const sized = ([pvc, volume]: any[], request: string, capacity: string) => [
    withFields(pvc, {
      spec: { resources: { requests: { storage: request } } },
      status: { capacity: { storage: capacity } },
    }),
    withFields(volume, { spec: { capacity: { storage: capacity } } }),
  ];
  const [pvc, volume] = sized(bound("shop/data", EBS), "10Gi", "10Gi");
  const recording = await start([pvc, volume], { disks: [diskOf("vol-1", { type: "gp2" })] });
  recording.put(managed(sized([pvc, volume], "20Gi", "10Gi")[0], { helm: ["spec.resources.requests.storage"] }));
  const [grownClaim, grown] = sized([pvc, volume], "20Gi", "20Gi");
  recording.put(grown, grownClaim);
  recording.poll([diskOf("vol-1", { type: "gp3", bytes: 20 * GIB })]);
  const asked = withFields(grownClaim, { spec: { volumeAttributesClassName: "gold" } });
  recording.put(managed(asked, { argocd: ["spec.volumeAttributesClassName"] }));
  const gold = withFields(grown, { spec: { volumeAttributesClassName: "gold" } });
  recording.put(gold, withFields(asked, { status: { currentVolumeAttributesClassName: "gold" } }));
  const policy = "spec.persistentVolumeReclaimPolicy";
  recording.put(
    managed(withFields(gold, { spec: { persistentVolumeReclaimPolicy: "Retain" } }), { "kubectl-patch": [policy] }),
  );
  recording.put(managed(withFields(gold, { spec: { storageClassName: "slow" } }), { one: [policy], two: [policy] }));

  const events = (await recording.events()).map(({ type, classKind, from, to, manager }) =>
    [type, classKind, from, to, manager].filter(Boolean).join(", "),
  );
  expect(events).toEqual([
    "resize-requested, 10 GiB, 20 GiB, helm",
    "resized, 10 GiB, 20 GiB",
    "class-changed, disk type, gp2, gp3",
    "class-requested, VolumeAttributesClass, gold, argocd",
    "class-changed, VolumeAttributesClass, gold",
    "policy-changed, Delete, Retain, kubectl-patch",
    expect.stringMatching(/^class-changed, StorageClass, .*slow$/),
    "policy-changed, Retain, Delete",
  ]);
  expect(await recording.records()).toMatchObject([{ bytes: 20 * GIB, storageClass: "slow", reclaimPolicy: "Delete" }]);
});

test("a job that runs every minute keeps its first mount and attach, and only the latest of the rest", async () => {
  const pass = stoppedClock();
  const recording = await start();
  recording.put(...bound("ops/scratch").map(fresh));
  for (let run = 1; run <= 30; run++) {
    pass(MINUTE);
    const [attachment, job] = [
      attachmentOf("pv-scratch", `node-${run}`),
      podOn(`ops/job-${run}`, "node-1", ["scratch"]),
    ];
    // Every other one is over before it was seen to run.
    recording.put(inPhase(job, "Pending"), attachment, ...(run % 2 ? [job] : []), inPhase(job, "Succeeded"));
    recording.remove(attachment, job);
    if (run % 10 === 0) await recording.flush();
  }
  const events = await recording.events();
  const others = (wanted: string) => events.flatMap(({ type, other }) => (type === wanted ? other.name : []));
  const latest = (name: string) => [26, 27, 28, 29, 30].map((run) => `${name}-${run}`);
  expect(others("first-mounted")).toEqual(["job-1"]);
  expect([others("mounted"), others("unmounted")]).toEqual([latest("job"), latest("job")]);
  expect([others("attached"), others("detached")]).toEqual([["node-1", ...latest("node")], latest("node")]);
});

test("a claim is mounted from its first pod to its last, and a pod that never started does not count", async () => {
  const [a, b, stuck] = ["a", "b", "stuck"].map((name) => podOn(`shop/${name}`, "node-1", ["data"]));
  const recording = await start(bound("shop/data"));
  recording.put(
    inPhase(stuck, "Pending"),
    withFields(stuck, { status: { phase: "Failed", reason: "OutOfcpu" } }),
    a,
    b,
  );
  recording.remove(a, b);
  // It was there before we were, so this may not be its first mount.
  expect((await recording.events()).map(({ type, other }) => `${type} ${other.name}`)).toEqual([
    "mounted a",
    "unmounted b",
  ]);
});

test("our own helper and twin leave no trace, and a stranger with their label does", async () => {
  stoppedClock();
  const recording = await start([bound("shop/data"), released("shop/old")]);
  const ours = (object: any) => withFields(fresh(object), { metadata: { labels: { [SCRATCH_LABEL]: "run" } } });
  const twins = bound("shop/twin", { policy: "Retain", handle: "disk-shop/old" }).map(ours);
  const objects = [
    { kind: "PersistentVolume", name: "pv-twin" },
    { kind: "Pod", namespace: "shop", name: "helper" },
  ].map((ref) => ({ source: "lab", ...ref }));
  recording.facts.remember(
    noteOn(Visits, "any", { place: "", at: NOW, from: NOW, until: NOW, objects, nodes: [], before: {} }),
  );
  const helper = ours(podOn("shop/helper", "node-1", ["data"]));
  recording.put(...twins, helper);
  recording.remove(helper, ...twins);
  expect([await recording.lines(), (await recording.records()).length]).toEqual([[], 2]);
  recording.put(ours(podOn("shop/stranger", "node-1", ["data"])));
  expect(await recording.lines()).toEqual(["mounted data"]);
});

test("with PVs out of sight, the claim tells of its binding, and is the last link", async () => {
  const recording = await start([], { unread: [PersistentVolumes] });
  const [pvc] = bound("shop/data");
  recording.put(inPhase(pvc, "Pending"), pvc);
  recording.remove(pvc);
  expect(await recording.lines()).toEqual(["created data", "bound data", "deleted data"]);
  expect(await recording.records()).toMatchObject([{ pv: "pv-data", deletedAt: expect.any(Number) }]);
});

test("a last manifest has no secrets and no managed fields, and is cut down if it is huge", async () => {
  const csi = { driver: "smb.csi.k8s.io", volumeHandle: "h", volumeAttributes: { password: "hunter2" } };
  const flexVolume = { driver: "x", options: { password: "hunter2" } };
  const secret = managed(withFields(pv("secret"), { spec: { csi } }), { helm: ["spec.accessModes"] });
  const huge = withFields(claim("shop/huge"), {
    metadata: { annotations: { small: "kept", big: "x".repeat(100_000) } },
  });
  const objects = [secret, huge, inTree("flex", { flexVolume })];
  const recording = await start(objects);
  expect(JSON.stringify(await recording.records())).not.toContain("hunter2");
  recording.remove(...objects);
  const records = await recording.records();
  expect(JSON.stringify(records)).not.toMatch(/hunter2|managedFields|xxxxx/);
  const { manifests } = records.find(({ claim: ref }) => ref?.name === "huge");
  expect(manifests.claim).toMatchObject({ partial: true, manifest: { metadata: { annotations: { small: "kept" } } } });
});

test("a record follows an owner that comes from the namespace, while we watch and across a restart", async () => {
  const [database, volume] = [await databases.next(), bound("shop/data")];
  const ownedBy = (team: string) => namespace("shop", { labels: { team } });
  const first = await startRecording(database, [ownedBy("red"), volume]);
  expect(await first.records()).toMatchObject([{ owner: "red" }]);
  first.put(ownedBy("green"));
  expect(await first.records()).toMatchObject([{ owner: "green" }]);
  await first.stop();
  const second = await startRecording(database, [ownedBy("blue"), volume]);
  expect([await second.records(), await second.lines()]).toMatchObject([[{ owner: "blue" }], []]);
});
