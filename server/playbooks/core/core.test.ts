import { describe, expect, test } from "vitest";
import { cronJob, namespace, node, pod, pv } from "@/lab/manifests";
import type { Plan } from "@/server/model/plan";
import { ago, bound, released, uidOf, withFields, worldOf } from "@/testing/world";

const [data, dataPv] = bound("shop/data");
const n1 = (ready = "True") => withFields(node("n1"), { status: { conditions: [{ type: "Ready", status: ready }] } });
const user = (phase = "Running", claims = ["data"]) =>
  withFields(pod("shop/web", { claims }), { spec: { nodeName: "n1" }, status: { phase } });
const deleted = (object: any, finalizers = object.metadata.finalizers) =>
  withFields(object, { metadata: { deletionTimestamp: ago(60), finalizers } });
const outline = (plan: Plan) => plan.steps.map(({ title, destroysData }) => (destroysData ? `! ${title}` : title));
const blockers = (plan: Plan) => plan.blockers.map(({ message }) => message).join(" ");

describe("delete-orphan", () => {
  test("deletes a claim and leaves its Delete PV to the provisioner", () => {
    const plan = worldOf([data, dataPv]).plan("delete-orphan", data);
    expect(outline(plan)).toEqual(["! Delete PVC shop/data", "Wait until PV pv-data is deleted"]);
    expect(plan).toMatchObject({
      blockers: [],
      confirmations: [{ expected: "data" }],
      target: { uid: uidOf(data) },
      identities: { lab: "cluster-uid" },
      undo: { possible: false },
    });
  });

  test("frees a Retain PV's disk by its policy, never by deleting the PV", () => {
    const retained = bound("shop/data", { policy: "Retain" });
    expect(outline(worldOf([retained]).plan("delete-orphan", data))).toEqual([
      "Delete PVC shop/data",
      "! Set PV pv-data to Delete",
      "Wait until PV pv-data is deleted",
    ]);
  });

  test("with keepDisk sets Retain before anything is deleted", () => {
    const plan = worldOf([data, dataPv]).plan("delete-orphan", data, { keepDisk: true });
    expect(outline(plan)).toEqual(["Set PV pv-data to Retain", "Delete PVC shop/data", "Delete PV pv-data"]);
    expect(plan).toMatchObject({ confirmations: [{ expected: "data" }], frees: { bytes: 0 } });
  });

  test("never drops only the record where the driver destroys the volume with its PV", () => {
    const [pvc, volume] = bound("shop/data", { driver: "io.openebs.csi-mayastor", policy: "Retain" });
    const world = worldOf([pvc, volume]);
    expect(blockers(world.plan("delete-orphan", pvc, { keepDisk: true }))).toContain("may destroy the volume");
    expect(world.plan("delete-orphan", pvc).blockers).toEqual([]);
    const going = withFields(volume, { metadata: { deletionTimestamp: ago(5) } });
    expect(blockers(worldOf([pvc, going, user()]).plan("rescue-volume", pvc))).toContain("may destroy the volume");
  });

  test("drops only the record of a PV whose disk another PV stands on", () => {
    const [one, two] = ["one", "two"].map((name) => released(`shop/${name}`, { handle: "shared" }));
    const plan = worldOf([one, two]).plan("delete-orphan", one);
    expect(outline(plan)).toEqual(["Delete PV pv-one"]);
    expect(plan.warnings[0]).toContain("PV pv-two uses the same disk");
  });

  test("says so when nothing can free hand-made storage, and is blocked when reclaiming has failed", () => {
    const nfs = withFields(pv("share"), {
      spec: { csi: undefined, nfs: { server: "files", path: "/a" } },
      status: { phase: "Available" },
    });
    expect(worldOf([nfs]).plan("delete-orphan", nfs)).toMatchObject({
      summary: expect.stringContaining("stays on files:/a"),
      warnings: [expect.stringContaining("not freed"), expect.anything()],
    });
    const failed = withFields(released("shop/old"), { status: { phase: "Failed" } });
    expect(blockers(worldOf([failed]).plan("delete-orphan", failed))).toContain("Reclaiming it has failed");
    expect(worldOf([failed]).plan("delete-orphan", failed, { keepDisk: true }).blockers).toEqual([]);
  });

  test("is blocked by a user, a bound claim, the grace period, an unread kind and an export", () => {
    expect(blockers(worldOf([data, dataPv, user()]).plan("delete-orphan", data))).toContain("in use by pod shop/web");
    expect(blockers(worldOf([data, dataPv]).plan("delete-orphan", dataPv))).toContain("bound to PVC shop/data");
    expect(
      blockers(
        worldOf([withFields(data, { metadata: { creationTimestamp: ago(5) } }), dataPv]).plan("delete-orphan", data),
      ),
    ).toContain("grace period");
    expect(blockers(worldOf([data, dataPv], { unread: ["CronJob"] }).plan("delete-orphan", data))).toContain(
      "cronjobs in lab could not be read",
    );
    expect(worldOf([data, dataPv], { live: false }).plan("delete-orphan", data).blockers).toMatchObject([
      { onlyForRuns: true },
    ]);
  });

  test("needs a reason to overrule a holder, and goes stale on any other holder", () => {
    const holder = cronJob("shop/compact", { claims: ["data"] });
    const world = worldOf([data, dataPv, holder]);
    const overrule = [uidOf(holder)];
    expect(blockers(world.plan("delete-orphan", data))).toContain("CronJob shop/compact holds it");
    expect(blockers(world.plan("delete-orphan", data, { overrule }))).toContain("Say why");
    const plan = world.plan("delete-orphan", data, { overrule, overruleReason: "The job is retired" });
    expect(plan.blockers).toEqual([]);
    expect(world.judge(plan.steps[0].preconditions).state).toBe("met");
    world.put(cronJob("shop/export", { claims: ["data"] }));
    expect(world.judge(plan.steps[0].preconditions)).toMatchObject({
      state: "failed",
      note: expect.stringContaining("CronJob shop/export"),
    });
  });

  test("cannot overrule a keep mark", () => {
    const kept = withFields(data, { metadata: { annotations: { "unberth.io/keep": "audit" } } });
    expect(
      blockers(worldOf([kept, dataPv]).plan("delete-orphan", data, { overrule: ["keep"], overruleReason: "x" })),
    ).toContain("A keep mark holds it");
  });

  test.each([
    ["a pod mounts it", user()],
    ["it is re-created", withFields(data, { metadata: { uid: "new" } })],
    ["its policy changes", withFields(dataPv, { spec: { persistentVolumeReclaimPolicy: "Retain" } })],
    ["another PV takes its disk", released("shop/twin", { handle: "disk-shop/data" })],
  ])("no longer holds once %s", (_what, change) => {
    const world = worldOf([data, dataPv]);
    const { preconditions } = world.plan("delete-orphan", data).steps[0];
    expect(world.judge(preconditions).state).toBe("met");
    world.put(change);
    expect(world.judge(preconditions).state).not.toBe("met");
  });

  test("refuses a misspelt option, a missing target and an old UID by name", () => {
    const world = worldOf([data, dataPv]);
    const ref = { source: "lab", kind: "PersistentVolumeClaim", namespace: "shop", name: "data" };
    expect(() => world.plan("delete-orphan", data, { keepdisk: true })).toThrow(/keepdisk/);
    expect(() => world.plan("delete-orphan", { ...ref, name: "nope" })).toThrow("There is no PVC shop/nope in lab.");
    expect(() => world.plan("delete-orphan", { ...ref, uid: "old" })).toThrow(/Another object has its name/);
  });
});

describe("unblock-delete", () => {
  test("deleting a finished pod destroys data when the policy is Delete, and takes one click when it is Retain", () => {
    const plan = worldOf([deleted(data), dataPv, n1(), user("Succeeded")]).plan("unblock-delete", data);
    expect(outline(plan)).toEqual([
      "! Delete pod shop/web",
      "Wait until PVC shop/data is deleted",
      "Wait until PV pv-data is deleted",
    ]);
    expect(plan.summary).toContain("destroys the disk");
    expect(plan.confirmations.map(({ expected }) => expected)).toEqual(["data"]);

    const retained = worldOf([
      deleted(data),
      bound("shop/data", { policy: "Retain" })[1],
      n1(),
      user("Succeeded"),
    ]).plan("unblock-delete", data);
    expect(outline(retained)).toEqual(["Delete pod shop/web", "Wait until PVC shop/data is deleted"]);
    expect(retained.confirmations).toEqual([]);
  });

  test("stopping a running pod takes its own consent, and is refused on a node that is down", () => {
    expect(
      worldOf([deleted(data), dataPv, n1(), user()])
        .plan("unblock-delete", data)
        .confirmations.map(({ expected }) => expected),
    ).toEqual(["data", "web"]);
    expect(blockers(worldOf([deleted(data), dataPv, n1("Unknown"), user()]).plan("unblock-delete", data))).toContain(
      "confirmed off",
    );
  });

  test("removes a finalizer only when asked, and never one that still guards something", () => {
    const world = worldOf([
      deleted(data, ["example.test/hold", "kubernetes.io/pvc-protection"]),
      dataPv,
      n1(),
      user("Failed"),
    ]);
    expect(blockers(world.plan("unblock-delete", data))).toContain("example.test/hold");
    const plan = world.plan("unblock-delete", data, {
      removeFinalizers: ["example.test/hold", "kubernetes.io/pvc-protection"],
      keepDisk: true,
    });
    expect(outline(plan)).toEqual([
      "Set PV pv-data to Retain",
      "Delete pod shop/web",
      "Wait until the other finalizers of PVC shop/data are removed",
      "Remove finalizer example.test/hold from PVC shop/data",
      "Wait until PVC shop/data is deleted",
    ]);
    expect(plan.confirmations.map(({ expected }) => expected)).toEqual(["example.test/hold"]);
  });

  test("will not let a delete destroy a disk that another PV stands on", () => {
    const world = worldOf([
      deleted(data),
      dataPv,
      n1(),
      user("Failed"),
      bound("shop/twin", { handle: "disk-shop/data" }),
    ]);
    expect(blockers(world.plan("unblock-delete", data))).toContain("PV pv-twin uses the same disk");
  });

  test("in a namespace, protects every disk before the pod that holds them all goes", () => {
    const [logs, logsPv] = bound("shop/logs");
    const world = worldOf([
      deleted(namespace("shop")),
      deleted(data),
      dataPv,
      deleted(logs),
      logsPv,
      n1(),
      user("Failed", ["data", "logs"]),
    ]);
    expect(outline(world.plan("unblock-delete", namespace("shop"), { keepDisk: true })).slice(0, 4)).toEqual([
      "Set PV pv-data to Retain",
      "Set PV pv-logs to Retain",
      "Delete pod shop/web",
      "Wait until PVC shop/data is deleted",
    ]);
    expect(world.plan("unblock-delete", namespace("shop")).confirmations).toMatchObject([{ expected: "shop" }]);
  });

  test("is blocked for what is not being deleted", () => {
    expect(blockers(worldOf([data, dataPv]).plan("unblock-delete", data))).toContain("is not being deleted");
  });
});

test("a batch gives each item a lane, leaves out what is blocked or repeated, and asks for one typed phrase", () => {
  const item = (name: string) => ({
    playbook: "delete-orphan",
    target: { source: "lab", kind: "PersistentVolumeClaim", namespace: "shop", name },
  });
  const world = worldOf([data, dataPv, user(), bound("shop/a"), bound("shop/b")]);
  const plan = world.plan("batch", data, { items: ["data", "a", "b", "a", "gone"].map(item) });
  expect(plan.steps.filter(({ act }) => act).map(({ lane, target }) => `${lane} ${target.name}`)).toEqual([
    "1.main a",
    "2.main b",
  ]);
  expect(plan).toMatchObject({
    blockers: [],
    confirmations: [{ expected: "delete 2" }],
    frees: { bytes: 2 * 2 ** 30 },
  });
  expect(plan.tables[0].rows.filter(({ cells }) => cells[2].startsWith("Left alone"))).toHaveLength(3);
});
