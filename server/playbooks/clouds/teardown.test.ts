import { describe, expect, test } from "vitest";
import { manifest, node, pod } from "@/lab/manifests";
import { Disks } from "@/server/model/cloud";
import { actsOf, DRIVERS, uuid } from "@/testing/cloud-world";
import { cluster, expected, KEPT, KUBE_SYSTEM, messages, rowOf, tags, teardown } from "@/testing/teardown";
import { bound, released, withFields, worldOf } from "@/testing/world";
import { localOn } from "@/testing/world-parts";

const destroying = ({ steps }) => steps.find(({ destroysData }) => destroysData);

describe("a teardown", () => {
  test("gives up a Retain volume only by name, and refuses a keeper that it does not have", () => {
    const { world } = cluster();
    const acts = (options) =>
      actsOf(world.plan("teardown-cluster", KUBE_SYSTEM, { safetyCopy: false, ...options })).slice(0, -2);
    expect(acts({ keep: ["pv-scratch"] })).toEqual([
      "mark-disk results",
      "patch pv-scratch",
      "mark-disk scratch",
      "delete app",
    ]);
    expect(acts({ giveUp: ["pv-results"] })).toEqual([
      "patch pv-scratch",
      "delete app",
      "delete results",
      "delete scratch",
      "patch pv-results",
      "patch pv-scratch",
    ]);
    expect(world.plan("teardown-cluster", KUBE_SYSTEM, { keep: ["scratch"] }).blockers).toHaveLength(1);
  });

  test("keeps a disk that another cluster names, and is blocked by an unread cloud", () => {
    const { world } = cluster();
    world.addSource("second");
    world.claim("b/twin", "scratch", null, { source: "second" });
    expect(actsOf(world.plan("teardown-cluster", KUBE_SYSTEM))).not.toContain("delete scratch");
    world.addSource("cloud", "openstack", { unread: ["Disk"] });
    expect(world.plan("teardown-cluster", KUBE_SYSTEM).blockers).not.toEqual([]);
  });
});

describe("the order of a teardown", () => {
  const retained = (pv, phase = "Bound") =>
    withFields(pv, { spec: { persistentVolumeReclaimPolicy: "Retain" }, status: { phase } });

  test.each([false, true])("is Retain, stop, copy, let go (claim owned: %s)", (owned) => {
    const { world, ownScratch } = cluster();
    if (owned) ownScratch();
    const { steps } = teardown(world);
    const acts = steps.filter(({ act }) => act && act.type !== "remember").slice(1, -1);
    expect(acts.map(({ title, destroysData }) => [title, destroysData])).toEqual([
      ["Set PV pv-scratch to Retain", false],
      ["Delete StatefulSet a/app", false],
      ["Make a safety copy of the disk of PVC a/scratch", false],
      ["Delete PVC a/scratch", false],
      ["Set PV pv-scratch to Delete", true],
    ]);
  });

  test("deletes no workload unless every doomed PV reads back as Retain", () => {
    const { world, scratchPv } = cluster();
    const { steps } = teardown(world);
    const { preconditions } = steps[steps.findIndex(({ act }) => act?.type === "delete") - 1];
    world.disk("results", { tags: KEPT });
    expect(world.judge(preconditions).state).toBe("pending");
    world.put(retained(scratchPv));
    expect(world.judge(preconditions).state).toBe("met");
  });

  test("copies no disk that a pod names or a machine has", () => {
    const { world } = cluster();
    const { preconditions } = teardown(world).steps.find(({ act }) => act?.type === "copy-disk");
    expect(world.judge(preconditions).state).toBe("pending");
    world.remove(pod("a/app-0"));
    expect(world.judge(preconditions).state).toBe("met");
    world.disk("scratch", { tags, on: uuid(1) });
    expect(world.judge(preconditions).state).toBe("pending");
  });

  function copied() {
    const { world, scratch, scratchPv } = cluster();
    const { steps } = teardown(world);
    const at = steps.findIndex(({ act }) => act?.type === "copy-disk");
    world.remove(pod("a/app-0"));
    world.put(retained(scratchPv));
    world.disk("results", { tags: KEPT });
    world.copy("backup", { key: steps[at].act.key });
    return {
      world,
      scratch,
      scratchPv,
      key: steps[at].act.key,
      gate: steps[at + 1].preconditions,
      rest: steps.slice(at + 1),
    };
  }

  test("goes on when a claim has gone with its workload", () => {
    const { world, scratch, scratchPv, rest } = copied();
    world.remove(scratch);
    world.put(retained(scratchPv, "Released"));
    const upToDelete = rest.slice(0, rest.findIndex(({ destroysData }) => destroysData) + 1);
    expect(upToDelete.map(({ preconditions }) => world.judge(preconditions).state)).toEqual(["met", "met", "met"]);
  });

  const mark = (object) => withFields(object, { metadata: { annotations: { "unberth.io/keep": "audit" } } });
  test.each([
    ["a mark on the PVC", ({ world, scratch }) => world.put(mark(scratch))],
    ["a mark on the PV", ({ world, scratchPv }) => world.put(mark(retained(scratchPv)))],
    ["a mark on the disk", ({ world }) => world.disk("scratch", { tags: KEPT })],
    ["a keeper that has lost its mark", ({ world }) => world.disk("results", { tags })],
    ["a copy that has failed", ({ world, key }) => world.copy("backup", { key, state: "failed" })],
  ])("stops after the copies at %s", (_, change) => {
    const stage = copied();
    expect(stage.world.judge(stage.gate).state).toBe("met");
    change(stage);
    expect(stage.world.judge(stage.gate).state).not.toBe("met");
  });

  test("takes no VolumeSnapshot, which would go with the cluster", () => {
    const snapshots = { driver: DRIVERS.aws, deletionPolicy: "Delete" };
    const plan = teardown(
      worldOf([
        KUBE_SYSTEM,
        bound("a/data", { driver: DRIVERS.aws, handle: "vol-1" }),
        manifest("snapshot.storage.k8s.io/v1", "VolumeSnapshotClass", "ebs", snapshots),
      ]),
    );
    expect(actsOf(plan)).toEqual(["patch pv-data", "delete data", "patch pv-data", "manual kube-system"]);
    expect(plan.undo.text).toContain("1 volume will be deleted with no safety copy");
  });

  test("ends by seeing that each keeper's disk is still there", () => {
    const { world } = cluster();
    const { done } = teardown(world).steps.at(-1);
    expect(world.judge(done).state).toBe("met");
    world.disk("results", { state: "deleting" });
    expect(world.judge(done).state).toBe("failed");
    world.store.remove("cloud", Disks, undefined, "results");
    expect(world.judge(done)).toMatchObject({ state: "failed", note: expect.stringContaining("results") });
  });
});

describe("a keeper that is on no cloud disk", () => {
  const onDriver = (driver: string) => bound("a/data", { policy: "Retain", driver });
  const [nfsClaim, nfsPv] = onDriver("none");
  test.each([
    ["Longhorn", onDriver("driver.longhorn.io")],
    ["Rook", onDriver("rook-ceph.rbd.csi.ceph.com")],
    ["NFS", [nfsClaim, withFields(nfsPv, { spec: { csi: undefined, nfs: { server: "nfs.a.svc", path: "/" } } })]],
    ["a node", localOn("a/data", "n", { policy: "Retain" })],
  ])("is not called kept, and takes a consent: %s", (_, objects) => {
    const plan = teardown(worldOf([KUBE_SYSTEM, node("n"), objects]));
    expect(rowOf(plan, "a/data")[1]).toMatch(/^Left as it is, and lost /);
    expect([plan.blockers, expected(plan)]).toEqual([[], ["lab", "data is elsewhere"]]);
    expect([plan.summary, plan.steps.at(-1).destroysData]).toEqual([expect.stringContaining("Protects 0"), true]);
  });
});

describe("a disk that another cluster may have taken over", () => {
  test.each([DRIVERS.aws, "rbd.csi.ceph.com"])("is not doomed while that cluster's PVs are unread: %s", (driver) => {
    const world = worldOf([KUBE_SYSTEM, bound("a/data", { driver, handle: "vol-1" })]);
    world.addSource("second");
    const plan = teardown(world);
    const { preconditions } = destroying(plan);
    world.put(released("a/data", { driver, handle: "vol-1" }));
    expect([plan.blockers, world.judge(preconditions).state]).toEqual([[], "met"]);

    world.addSource("second", "kubernetes", { unread: ["PersistentVolume"] });
    expect(messages(teardown(world, { giveUp: ["pv-data"] }))).toEqual([expect.stringContaining("second")]);
    expect(world.judge(preconditions).state).toBe("pending");
    expect(teardown(world).blockers).toEqual([]);

    world.addSource("second");
    world.put(released("b/twin", { driver, handle: "vol-1" }), "second");
    expect(world.judge(preconditions).state).toBe("failed");
  });

  const [claim, pv] = bound("a/data");
  const onFlexVolume = [claim, withFields(pv, { spec: { csi: undefined, flexVolume: { driver: "example/x" } } })];
  test.each([
    ["a FlexVolume", onFlexVolume, [expect.stringContaining("second")]],
    ["storage on a node", localOn("a/data", "n"), []],
  ])("an unread cluster blocks the plan unless it cannot reach the volume: %s", (_, objects, blockers) => {
    const world = worldOf([KUBE_SYSTEM, node("n"), objects]);
    expect(rowOf(teardown(world), "a/data")[1]).toMatch(/^Deleted/);
    expect(messages(teardown(world))).toEqual([]);
    world.addSource("second", "kubernetes", { unread: ["PersistentVolume"] });
    expect(messages(teardown(world))).toEqual(blockers);
  });

  test("is kept when a machine outside the cluster has it, and no step waits for it to detach", () => {
    const { world } = cluster();
    world.machine(uuid(9), { displayName: "elsewhere" });
    world.claim("a/idle", "idle", { tags, on: uuid(9) });
    world.disk("scratch", { tags, on: uuid(9) });
    const plan = teardown(world);
    for (const label of ["a/idle", "a/scratch"]) expect(rowOf(plan, label)[1]).toMatch(/^Kept\. .*elsewhere/);
    expect(actsOf(plan).filter((act) => act.startsWith("delete"))).toEqual(["delete app"]);
    world.remove(pod("a/app-0"));
    expect(world.judge(plan.steps.find(({ title }) => title.includes("unmounted")).done).state).toBe("met");
  });

  test("is not let go if it has been attached since the plan was made", () => {
    const { world } = cluster();
    world.claim("a/idle", "idle", { tags });
    const { preconditions } = destroying(teardown(world, { keep: ["pv-scratch"], safetyCopy: false }));
    world.put(released("a/idle", { driver: DRIVERS.openstack, handle: "idle" }));
    expect(world.judge(preconditions).state).toBe("met");
    world.disk("idle", { tags, on: uuid(9) });
    expect(world.judge(preconditions).state).toBe("pending");
  });

  test("is still deleted when its machine is gone, after a detach", () => {
    const { world } = cluster();
    world.claim("a/idle", "idle", { tags, on: uuid(9) });
    const plan = teardown(world);
    expect(rowOf(plan, "a/idle")[1]).toBe("Deleted");
    expect(plan.steps.find(({ title }) => title.includes("a/idle is unmounted")).repair.args.target.name).toBe("idle");
  });
});
