import { describe, expect, test } from "vitest";
import { claim, manifest } from "@/lab/manifests";
import { bound, released, withFields, worldOf } from "@/testing/world";
import {
  actsOf,
  blockersOf,
  datasetOf,
  deleted,
  downNode,
  liveNode,
  localOn,
  podOn,
  typedOf,
  zfsSnapshot,
  zfsVolume,
} from "@/testing/world-parts";

const n1 = liveNode("n1");

describe("backend objects", () => {
  const left = zfsVolume("left", "n1");

  test("one with a PV is a link in that chain, whatever the case of its handle", () => {
    const [pvc, pv, backend] = localOn("a/data", "n1");
    const world = worldOf([
      n1,
      pvc,
      withFields(pv, { spec: { csi: { ...pv.spec.csi, volumeHandle: "ZV-Data" } } }),
      backend,
      podOn("a/p", "n1", ["data"]),
    ]);
    expect([world.verdicts(), world.volume("data").volume.backend?.name]).toEqual([[], "zv-data"]);
    expect(blockersOf(world.plan("delete-orphan", backend))).toContain("PV pv-data uses it");
  });

  test("one with no PV is unknown while PVs are unread", () => {
    expect(worldOf([n1, left], { unread: ["PersistentVolume"] }).verdicts()).toEqual([
      "unknown leftover-backend-object left",
    ]);
  });

  test.each([
    ["its node is gone", [], "that node is gone", ["patch ZFSVolume left"]],
    ["its node is down", [downNode("n1")], "that node is down", []],
    [
      "it has a clone",
      [
        n1,
        localOn("a/copy", "n1").slice(0, 2),
        zfsVolume("zv-copy", "n1", { snapname: "left@s" }),
        podOn("a/p", "n1", ["copy"]),
      ],
      "its clone",
      [],
    ],
    [
      "another node took over its id",
      [liveNode("n2", { labels: { "openebs.io/nodeid": "n1" } })],
      "has not finished",
      [],
    ],
  ])("a Terminating one is stuck when %s", (_what, objects, words, acts) => {
    const world = worldOf([deleted(left), ...objects]);
    expect(world.findings()).toMatchObject([
      { verdict: "stuck", evidence: [{ text: expect.stringContaining(words) }] },
    ]);
    expect(actsOf(world.plan("unblock-delete", left))).toEqual(acts);
  });

  test("deleting one on a gone node takes its own consent for the finalizer", () => {
    const plan = worldOf([left]).plan("delete-orphan", left);
    expect([actsOf(plan), typedOf(plan)]).toEqual([
      ["delete ZFSVolume left", "patch ZFSVolume left"],
      ["left", "zfs.openebs.io/finalizer"],
    ]);
  });

  test("a claim's delete says which snapshots go with it, and stops for a new one", () => {
    const volume = localOn("a/data", "n1");
    const world = worldOf([n1, volume, zfsSnapshot("monday", "zv-data")]);
    const plan = world.plan("delete-orphan", volume[0]);
    expect(plan.warnings.join()).toContain("takes 1 snapshot with it: monday");
    expect(plan.steps.at(-1)!.title).toBe("Wait until ZFSVolume openebs/zv-data is deleted");
    expect(world.judge(plan.steps[0].preconditions).state).toBe("met");
    world.put(zfsSnapshot("tuesday", "zv-data"));
    expect(world.judge(plan.steps[0].preconditions).note).toContain("tuesday is new");
  });

  test("a claim on a gone node loses only its records, so that nothing hangs", () => {
    const volume = localOn("a/data", "n9");
    const plan = worldOf([n1, volume]).plan("delete-orphan", volume[0]);
    expect(actsOf(plan)).toEqual([
      "patch PersistentVolume pv-data Retain",
      "delete PersistentVolumeClaim data",
      "delete PersistentVolume pv-data",
    ]);
    expect(plan.warnings.join()).toContain("The storage is not freed");
  });
});

describe("snapshots", () => {
  const api = "snapshot.storage.k8s.io/v1";
  const snapshot = (status = {}, meta = {}) =>
    manifest(
      api,
      "VolumeSnapshot",
      "a/snap",
      { spec: { source: { persistentVolumeClaimName: "data" } }, status },
      meta,
    );
  const ready = { readyToUse: true, boundVolumeSnapshotContentName: "content" };
  const content = ({ name = "content", uid = "uid-VolumeSnapshot-a-snap", ...meta }: any = {}) => {
    const spec = { driver: "d", deletionPolicy: "Retain", volumeSnapshotRef: { namespace: "a", name: "snap", uid } };
    return manifest(api, "VolumeSnapshotContent", name, { spec, status: { snapshotHandle: "stored" } }, meta);
  };
  const source = [n1, bound("a/data"), podOn("a/p", "n1", ["data"])];
  const restore = withFields(claim("a/new", { spec: { dataSource: { kind: "VolumeSnapshot", name: "snap" } } }), {});

  test.each([
    ["a snapshot of a live PVC", [...source, snapshot(ready), content()], []],
    ["a snapshot whose content is gone", [...source, snapshot(ready)], ["orphan orphaned-snapshot snap"]],
    ["a failed snapshot of a deleted PVC", [snapshot({ readyToUse: false })], ["orphan orphaned-snapshot snap"]],
    ["a good snapshot of a deleted PVC", [snapshot(ready), content()], ["unknown orphaned-snapshot snap"]],
    [
      "one that is marked to be kept",
      [snapshot(ready, { annotations: { "unberth.io/keep": "audit" } }), content()],
      [],
    ],
    ["a content whose snapshot is gone", [content()], ["orphan orphaned-snapshot-content content"]],
    [
      "a content whose snapshot's name was reused",
      [...source, snapshot(), content({ uid: "earlier" })],
      ["orphan orphaned-snapshot-content content"],
    ],
    ["a hand-made content that waits", [content({ uid: "" })], []],
    [
      "a content of a Velero backup",
      [content({ labels: { "velero.io/backup-name": "b" } }), manifest("velero.io/v1", "Backup", "velero/b", {})],
      [],
    ],
    ["a content that shares its stored snapshot", [content(), content({ name: "imported", uid: "" })], []],
  ])("%s", (_what, objects, verdicts) => expect(worldOf(objects).verdicts()).toEqual(verdicts));

  test("a content is unknown while snapshots are unread", () => {
    expect(worldOf([content()], { unread: ["VolumeSnapshot"] }).verdicts()).toEqual([
      "unknown orphaned-snapshot-content content",
    ]);
  });

  test("the policy is set before the delete, unless the stored snapshot is to stay", () => {
    const world = worldOf([snapshot(ready), content()]);
    expect(actsOf(world.plan("delete-orphan", snapshot()))).toEqual([
      "patch VolumeSnapshotContent content Delete",
      "delete VolumeSnapshot snap",
    ]);
    const kept = world.plan("delete-orphan", snapshot(), { keepDisk: true });
    expect(actsOf(kept)).toEqual(["delete VolumeSnapshot snap", "delete VolumeSnapshotContent content"]);
    world.put(restore);
    expect(world.judge(kept.steps[0].preconditions).note).toContain("PVC a/new holds it");
  });

  test("one that may be a backup is deleted only when that is overruled with a reason", () => {
    const plan = (options = {}) => worldOf([snapshot(ready), content()]).plan("delete-orphan", snapshot(), options);
    expect(blockersOf(plan())).toContain("may be the last copy");
    expect(plan({ overrule: ["backup"], overruleReason: "The project has ended" }).blockers).toEqual([]);
  });

  test("one whose content now belongs to another snapshot loses only its record", () => {
    const overruled = { overrule: ["backup"], overruleReason: "The project has ended" };
    const plan = worldOf([snapshot(ready), content({ uid: "another" })]).plan("delete-orphan", snapshot(), overruled);
    expect([actsOf(plan), plan.frees.bytes, plan.undo.possible]).toEqual([["delete VolumeSnapshot snap"], 0, true]);
  });

  test("a content is not deleted while a Pending claim asks for its vanished snapshot", () => {
    expect(blockersOf(worldOf([content(), restore]).plan("delete-orphan", content()))).toContain("PVC a/new holds it");
  });

  test("a snapshot of a live claim is refused", () => {
    expect(blockersOf(worldOf([...source, snapshot(ready), content()]).plan("delete-orphan", snapshot()))).toContain(
      "no leftover",
    );
  });
});

describe("two PVs on one disk", () => {
  const inUse = (name: string, policy: string, accessModes = ["ReadWriteOnce"]) => {
    const [pvc, pv] = bound(`a/${name}`, { policy, handle: "same" });
    return [pvc, withFields(pv, { spec: { accessModes } }), podOn(`a/${name}`, "n1", [name])];
  };
  const inFolder = (name: string, policy: string, path: string) => {
    const [pvc, pv, user] = inUse(name, policy);
    return [pvc, withFields(pv, { spec: { csi: undefined, nfs: { server: "nas", path } } }), user];
  };
  test.each([
    ["one would destroy it", [inUse("x", "Retain"), inUse("y", "Delete")], ["at-risk shared-disk y"]],
    ["both would", [inUse("x", "Delete"), inUse("y", "Delete")], ["at-risk shared-disk x"]],
    ["both are bound for one writer", [inUse("x", "Retain"), inUse("y", "Retain")], ["at-risk shared-disk x"]],
    ["it is a retained share", [inUse("x", "Retain", ["ReadWriteMany"]), inUse("y", "Retain", ["ReadWriteMany"])], []],
    ["one is a retained leftover", [inUse("x", "Retain"), released("a/y", { handle: "same" })], []],
    [
      "one would destroy the folder of another",
      [inFolder("x", "Delete", "/e/x"), inFolder("y", "Delete", "/e")],
      ["at-risk shared-disk y"],
    ],
    [
      "a retained share holds a provisioner's folders",
      [inFolder("x", "Delete", "/e/x"), inFolder("y", "Retain", "/e")],
      [],
    ],
    ["Fluid made them", [datasetOf("a/x"), datasetOf("a/y", "dataset://a/x")], []],
  ])("when %s", (_what, objects, verdicts) => expect(worldOf([n1, ...objects]).verdicts()).toEqual(verdicts));
});

test("a stuck Dataset names unfinished pods, references and stale entries", () => {
  const [dataset, ...rest] = datasetOf("a/x");
  const listing = withFields(deleted(dataset), { status: { datasetRef: ["b/view", "b/gone"] } });
  const pods = [podOn("a/waiting", undefined, ["x"]), podOn("a/done", "n1", ["x"], { phase: "Succeeded" })];
  expect(worldOf([n1, listing, rest, datasetOf("b/view", "dataset://a/x"), pods]).findings()).toMatchObject([
    {
      summary:
        "Dataset a/x cannot finish deleting. It waits for pod a/waiting, Dataset b/view and a stale reference from b/gone.",
    },
  ]);
});
