import { describe, expect, test } from "vitest";
import { claim, manifest } from "@/lab/manifests";
import type { Coverage } from "@/server/model/fact";
import { withGroup } from "@/server/playbooks/draft";
import { registry } from "@/server/registry";
import { bound, released, withFields, worldOf } from "@/testing/world";
import { actsOf, blockersOf, deleted, downNode, liveNode, podOn, typedOf, zfsVolume } from "@/testing/world-parts";
import { backends } from "./backends";

const UID = "0b7e5c1a-6f0d-4a39-9d55-3c2f8e41a7b6";
const n1 = liveNode("n1");
const waitingClaim = withFields(claim("a/new"), { metadata: { uid: UID } });

describe.each([
  ["topolvm.io", "topolvm.cybozu.com"],
  ["topolvm.cybozu.com", "topolvm.io"],
])("under the name %s", (driver, otherDriver) => {
  const finalizer = `${driver}/logicalvolume`;

  function logicalVolume(name: string, spec = {}, status: object = { volumeID: `id-${name}`, currentSize: "2Gi" }) {
    const body = { spec: { name, nodeName: "n1", size: "1Gi", ...spec }, status };
    return manifest(`${driver}/v1`, "LogicalVolume", name, body, { finalizers: [finalizer] });
  }

  function claimOn(volume: string) {
    const [pvc, pv] = bound("a/data", { driver, handle: `id-${volume}` });
    const matchExpressions = [{ key: `topology.${driver}/node`, operator: "In", values: ["n1"] }];
    return [
      pvc,
      withFields(pv, { spec: { nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions }] } } } }),
    ];
  }

  const contentOf = (status: object, source: object = { volumeHandle: "id-left" }) => [
    manifest("snapshot.storage.k8s.io/v1", "VolumeSnapshotContent", "content", {
      spec: { driver, deletionPolicy: "Retain", source, volumeSnapshotRef: { namespace: "a", name: "s", uid: UID } },
      status,
    }),
    withFields(manifest("snapshot.storage.k8s.io/v1", "VolumeSnapshot", "a/s", { spec: {} }), {
      metadata: { uid: UID },
    }),
  ];
  const refTo = ({ metadata }: any) => ({ source: "lab", kind: "LogicalVolume", group: driver, name: metadata.name });
  const holdersOf = (world: any, name: string) => world.volume(name).usage.holders?.map(({ title }) => title);

  const left = logicalVolume("left");
  const snapshot = logicalVolume(`snapshot-${UID}`, { source: "left", accessType: "ro" });

  test("a PV finds its LogicalVolume by the volume id, and that cannot be deleted from under it", () => {
    const world = worldOf([n1, claimOn("left"), left, podOn("a/p", "n1", ["data"])]);
    expect([world.verdicts(), world.volume("data").volume.backend?.name]).toEqual([[], "left"]);
    expect(blockersOf(world.plan("delete-orphan", refTo(left)))).toContain("PV pv-data uses it");
  });

  test("one with no PV is an orphan of its real size, and its delete takes its name", () => {
    const world = worldOf([n1, left]);
    expect(world.findings()).toMatchObject([
      {
        verdict: "orphan",
        rule: "leftover-backend-object",
        bytes: 2 * 2 ** 30,
        summary: expect.stringContaining("on n1"),
      },
    ]);
    const plan = world.plan("delete-orphan", refTo(left));
    expect([actsOf(plan), typedOf(plan), plan.blockers]).toEqual([["delete LogicalVolume left"], ["left"], []]);
    expect(plan.steps[0].destroysData).toBe(true);
  });

  test("a target with no group is taken to be of the name that the cluster uses", () => {
    const world = worldOf([n1, left]);
    expect(world.plan("delete-orphan", left)).toMatchObject({ target: { group: driver }, blockers: [] });
    const other = world.store.kindById(`LogicalVolume.${otherDriver}`)!;
    world.store.setCoverage("lab", other, { state: "complete", served: false });
    const gone = withGroup({ source: "lab", kind: "LogicalVolume", name: "gone" }, world.inventory());
    expect(gone.group).toBe(driver);
  });

  test("it is unknown while PVs are unread", () => {
    expect(worldOf([n1, left], { unread: ["PersistentVolume"] }).verdicts()).toEqual([
      "unknown leftover-backend-object left",
    ]);
  });

  test("a claim's delete ends only when the LogicalVolume is gone", () => {
    const volume = claimOn("left");
    const node = liveNode("n1", { labels: { [`topology.${driver}/node`]: "n1" } });
    const world = worldOf([node, volume, left]);
    expect(world.plan("delete-orphan", volume[0]).steps.at(-1)!.title).toBe("Wait until LogicalVolume left is deleted");
    expect(blockersOf(world.plan("reclaim-node", node, { inPlace: true }))).toContain("a/data");
  });

  test("a node is not wiped while a LogicalVolume with no PV may have data on it", () => {
    const world = worldOf([n1, snapshot, contentOf({ snapshotHandle: snapshot.status.volumeID })]);
    expect(blockersOf(world.plan("reclaim-node", n1, { inPlace: true }))).toContain(snapshot.metadata.name);
  });

  test.each([
    ["it has no id yet", [logicalVolume("x", {}, {})], "x", "TopoLVM"],
    ["its PVC waits for the PV", [logicalVolume(`pvc-${UID}`), waitingClaim], `pvc-${UID}`, "PVC a/new"],
    ["the same, with another prefix", [logicalVolume(`lv-${UID}`), waitingClaim], `lv-${UID}`, "PVC a/new"],
    [
      "a content has its id",
      [snapshot, contentOf({ snapshotHandle: snapshot.status.volumeID })],
      snapshot.metadata.name,
      "VolumeSnapshotContent content",
    ],
    [
      "its content has no handle yet",
      [snapshot, contentOf({})],
      snapshot.metadata.name,
      "VolumeSnapshotContent content",
    ],
    [
      "a content written by hand names it",
      [left, contentOf({}, { snapshotHandle: "id-left" })],
      "left",
      "VolumeSnapshotContent content",
    ],
    [
      "a copy of it is being made",
      [left, logicalVolume("copy", { source: "left", accessType: "rw" }, {})],
      "left",
      "LogicalVolume copy",
    ],
    [
      "a PV of the other driver has its id",
      [left, bound("a/data", { driver: otherDriver, handle: "id-left" })],
      "left",
      "PV pv-data",
    ],
    ["a PV has its name and another id", [logicalVolume("pv-data"), claimOn("lost")], "pv-data", "PV pv-data"],
    [
      "it goes with its node",
      [withFields(left, { metadata: { annotations: { [`${driver}/pendingdeletion`]: "true" } } })],
      "left",
      "TopoLVM",
    ],
  ])("it is held, and no orphan, when %s", (_when, objects, name, holder) => {
    const world = worldOf([n1, ...objects]);
    expect(holdersOf(world, name)).toEqual([holder]);
    expect(world.findings().filter(({ subject }) => subject.name === name)).toEqual([]);
    expect(blockersOf(world.plan("delete-orphan", refTo({ metadata: { name } })))).toContain(holder);
  });

  test.each([
    ["no content names it", [], "dangling-mark"],
    ["contents are unread", ["VolumeSnapshotContent"], "leftover-backend-object"],
  ])("a snapshot is unknown when %s", (_when, unread, rule) => {
    expect(worldOf([n1, snapshot], { unread }).verdicts()).toEqual([`unknown ${rule} ${snapshot.metadata.name}`]);
  });

  test("a finished snapshot or clone outlives its source, so it does not hold it", () => {
    const clone = logicalVolume("clone", { source: "left", accessType: "rw" });
    const copies = [snapshot, contentOf({ snapshotHandle: snapshot.status.volumeID }), clone, claimOn("clone")];
    const world = worldOf([n1, left, podOn("a/p", "n1", ["data"]), ...copies]);
    expect(world.verdicts()).toEqual(["orphan leftover-backend-object left"]);
    const plan = world.plan("delete-orphan", refTo(left));
    expect([plan.blockers, plan.warnings]).toEqual([[], [expect.stringContaining("idle time is unknown")]]);
    expect(world.judge(plan.steps[0].preconditions).state).toBe("met");
    world.put(logicalVolume("late", { source: "left", accessType: "rw" }, {}));
    expect(world.judge(plan.steps[0].preconditions).state).toBe("failed");
  });

  test.each([
    ["its node is gone", [], "that node is gone", ["patch LogicalVolume left"]],
    ["its node is down", [downNode("n1")], "that node is down", []],
    ["its agent fails", [n1], "TopoLVM has not finished", []],
  ])("a Terminating one is stuck when %s", (_when, nodes, words, acts) => {
    const world = worldOf([deleted(left), ...nodes]);
    expect(world.findings()).toMatchObject([
      { verdict: "stuck", evidence: [{ text: expect.stringContaining(words) }] },
    ]);
    expect(actsOf(world.plan("unblock-delete", refTo(left)))).toEqual(acts);
  });

  test("dropping the record of one on a gone node takes consent for the finalizer", () => {
    expect(typedOf(worldOf([left]).plan("delete-orphan", refTo(left)))).toEqual(["left", finalizer]);
  });
});

describe.each<[string, Coverage]>([
  ["are not installed", { state: "complete", served: false }],
  ["are forbidden", { state: "forbidden", reason: "Forbidden.", fix: "Grant it." }],
  ["are missing from an export", { state: "not-exported", reason: "The export has none." }],
])("where LogicalVolumes %s", (_how, coverage) => {
  const [idle, old, leftover] = [bound("a/idle"), released("a/old"), zfsVolume("leftover", "n1")];
  const objects = [n1, idle, old, leftover];
  const without = worldOf(objects, {
    registry: { ...registry, extensions: registry.extensions.filter(({ id }) => id !== "topolvm") },
  });
  const world = worldOf(objects);
  for (const { volumes } of backends) world.store.setCoverage("lab", volumes, coverage);

  test("other volumes are judged as if TopoLVM were unknown", () => {
    expect(world.findings().map(({ verdict }) => verdict)).toEqual(["orphan", "orphan", "orphan"]);
    expect(world.findings()).toEqual(without.findings());
  });

  test.each([
    ["delete-orphan", idle[0]],
    ["delete-orphan", old],
    ["delete-orphan", leftover],
    ["reclaim-node", n1],
  ])("%s of another volume or a node is planned as before (%#)", (playbook, target) => {
    const plan = world.plan(playbook, target);
    expect(plan).toEqual(without.plan(playbook, target));
    expect([plan.blockers, world.judge(plan.steps[0].preconditions).state]).toEqual([[], "met"]);
  });

  test("a node's drives are wiped only if none can be on them", () => {
    const blockers = blockersOf(world.plan("reclaim-node", n1, { inPlace: true }));
    expect(blockers.includes("logicalvolumes")).toBe(coverage.state !== "complete");
  });
});
