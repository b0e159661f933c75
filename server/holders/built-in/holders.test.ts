import { describe, expect, test } from "vitest";
import {
  claim,
  cronJob,
  deployment,
  job,
  manifest,
  pod,
  pv,
  statefulSet,
  storageClass,
  volumeSnapshot,
} from "@/lab/manifests";
import { KEEP_ANNOTATION } from "@/server/model/marks";
import { bound, released, uidOf, withFields, worldOf } from "@/testing/world";

const [data, dataPv] = bound("shop/data");
const podOn = (phase: string, nodeName?: string) =>
  withFields(pod("shop/web", { claims: ["data"] }), { spec: { nodeName }, status: { phase } });
const ownedBy = (owner: any) =>
  withFields(data, {
    metadata: {
      ownerReferences: [
        { apiVersion: owner.apiVersion, kind: owner.kind, name: owner.metadata.name, uid: uidOf(owner) },
      ],
    },
  });
const holders = (world: ReturnType<typeof worldOf>, name = "data") => {
  const { usage } = world.volume(name);
  return usage.state === "held" ? usage.holders.map(({ title }) => title) : usage.state;
};

describe("a claim", () => {
  test("that nothing names is one orphan, with its PV related", () => {
    const world = worldOf([
      data,
      dataPv,
      withFields(pod("other/web", { claims: ["data"] }), { status: { phase: "Failed" } }),
    ]);
    expect(world.verdicts()).toEqual(["orphan unused-claim data"]);
    expect(world.findings()[0]).toMatchObject({
      related: [{ name: "pv-data" }],
      idle: { known: false },
      summary: expect.stringContaining("idle time unknown"),
    });
  });

  test.each([
    ["a finished pod", podOn("Succeeded", "n1"), "Pod shop/web"],
    ["an unscheduled pod", podOn("Pending"), "Pod shop/web"],
    ["a Deployment at zero", deployment("shop/web", { claims: ["data"], replicas: 0 }), "Deployment shop/web"],
    ["a suspended CronJob", cronJob("shop/compact", { claims: ["data"] }), "CronJob shop/compact"],
    ["a Job", job("shop/once", { claims: ["data"] }), "Job shop/once"],
    ["a DaemonSet", { ...deployment("shop/agent", { claims: ["data"] }), kind: "DaemonSet" }, "DaemonSet shop/agent"],
    ["a StatefulSet's template", statefulSet("shop/db", { claims: ["data"], replicas: 0 }), "StatefulSet shop/db"],
    ["an unready snapshot", volumeSnapshot("shop/backup", "data"), "VolumeSnapshot shop/backup"],
    [
      "a clone in another namespace",
      withFields(claim("dev/copy", { storageClass: "late" }), {
        spec: { dataSourceRef: { kind: "PersistentVolumeClaim", name: "data", namespace: "shop" } },
        status: { phase: "Pending" },
      }),
      "PVC dev/copy",
    ],
    [
      "an attachment that says it is detached",
      manifest("storage.k8s.io/v1", "VolumeAttachment", "va", {
        spec: { attacher: "x", nodeName: "n1", source: { persistentVolumeName: "pv-data" } },
        status: { attached: false },
      }),
      "VolumeAttachment va",
    ],
  ])("is held by %s", (_what, holder, title) => {
    expect(holders(worldOf([data, dataPv, holder]))).toEqual([title]);
  });

  test("is held by a set that is scaled below its ordinal, but not by one with a similar name", () => {
    const set = statefulSet("shop/db-1", { replicas: 1 });
    const world = worldOf([bound("shop/data-db-1-4"), bound("shop/data-db-1"), set]);
    expect(holders(world, "data-db-1-4")).toEqual(["StatefulSet shop/db-1"]);
    expect(holders(world, "data-db-1")).toBe("unwanted");
  });

  test("is held by its owner, and not by a namesake of it", () => {
    const owner = deployment("shop/web");
    expect(holders(worldOf([ownedBy(owner), dataPv, owner]))).toEqual(["Deployment shop/web"]);
    expect(holders(worldOf([ownedBy(owner), dataPv, withFields(owner, { metadata: { uid: "new" } })]))).toBe(
      "unwanted",
    );
  });

  test("is held by an owner of an unknown kind until a live read shows it gone", () => {
    const owner = manifest("example.test/v1", "Widget", "shop/w", {});
    const world = worldOf([ownedBy(owner), dataPv]);
    expect(holders(world)).toEqual(["Widget shop/w"]);
    world.store.put({
      source: "lab",
      kind: "OwnerProbe",
      name: uidOf(owner),
      uid: uidOf(owner),
      createdAt: null,
      exists: false,
    } as any);
    expect(holders(world)).toBe("unwanted");
  });

  test("is held by a keep mark on its PV, and by a foreign finalizer", () => {
    expect(
      holders(worldOf([data, withFields(dataPv, { metadata: { annotations: { [KEEP_ANNOTATION]: "" } } })])),
    ).toEqual(["A keep mark"]);
    expect(holders(worldOf([withFields(data, { metadata: { finalizers: ["example.test/hold"] } }), dataPv]))).toEqual([
      "Finalizer example.test/hold",
    ]);
  });

  test.each(["Pod", "CronJob", "StatefulSet", "Deployment", "ReplicaSet", "Job", "VolumeSnapshot", "PersistentVolume"])(
    "is unknown, with no remedy, while %s is unread",
    (kind) => {
      const [finding, ...others] = worldOf([data, dataPv], { unread: [kind] }).findings();
      expect(others).toEqual([]);
      expect(finding).toMatchObject({
        verdict: "unknown",
        remedies: [],
        evidence: [{ missing: true, text: expect.stringContaining(`${kind.toLowerCase()}s`) }],
      });
    },
  );

  test("is still an orphan when only events and nodes are unread", () => {
    expect(worldOf([data, dataPv], { unread: ["Event", "Node"] }).verdicts()).toEqual(["orphan unused-claim data"]);
  });
});

describe("a PV with no claim", () => {
  const available = (options = {}) => withFields(pv("spare", options), { status: { phase: "Available" } });

  test("is an orphan when Released, even if a new claim has its old claim's name", () => {
    const [namesake, itsPv] = bound("shop/data");
    const old = withFields(released("shop/old"), {
      spec: { claimRef: { namespace: "shop", name: "data", uid: "earlier" } },
    });
    expect(worldOf([old, namesake, itsPv, podOn("Running", "n1")]).verdicts()).toEqual(["orphan released-pv pv-old"]);
  });

  test("is never an orphan when it shares its disk with a claimed PV, here or in another cluster", () => {
    const twin = released("shop/old", { handle: "disk-shop/data" });
    expect(holders(worldOf([twin, data, dataPv]), "pv-old")).toEqual(["PV pv-data"]);

    const world = worldOf([twin]);
    world.addSource("other");
    for (const object of [data, dataPv]) world.put(object, "other");
    expect(holders(world, "pv-old")).toEqual(["PV pv-data"]);
  });

  test("matches an in-tree disk with its CSI twin", () => {
    const inTree = withFields(released("shop/old"), {
      spec: { csi: undefined, awsElasticBlockStore: { volumeID: "aws://us-east-1a/vol-1" } },
    });
    expect(
      holders(worldOf([inTree, bound("shop/data", { driver: "ebs.csi.aws.com", handle: "vol-1" })]), "pv-old"),
    ).toEqual(["PV pv-data"]);
  });

  test("is an orphan when never claimed, unless it is spare, pooled or reserved", () => {
    expect(worldOf([available()]).verdicts()).toEqual(["orphan never-claimed-pv spare"]);
    const pool = storageClass("pool", { driver: "kubernetes.io/no-provisioner" });
    expect(holders(worldOf([available({ affinity: { "kubernetes.io/hostname": "n1" } })]), "spare")).toEqual([
      "The pool of spare capacity",
    ]);
    expect(holders(worldOf([available({ storageClass: "pool" }), pool]), "spare")).toEqual([
      "The pool of spare capacity",
    ]);
    expect(holders(worldOf([available({ claim: "shop/soon" })]), "spare")).toEqual(["PVC shop/soon"]);
  });

  test("is unknown when it says Bound and its claim is not in sight", () => {
    expect(worldOf([dataPv]).verdicts()).toEqual(["unknown claimless-pv pv-data"]);
  });
});
