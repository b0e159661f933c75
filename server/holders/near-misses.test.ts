import { V1PersistentVolumeSpec, V1Volume } from "@kubernetes/client-node";
import { describe, expect, test } from "vitest";
import { claim, cronJob, manifest, pod } from "@/lab/manifests";
import { DAY } from "@/server/model/words";
import { uuid } from "@/testing/cloud-world";
import { bound, NOW, released, withFields, worldOf } from "@/testing/world";
import { liveNode, localOn, ownerOf, podOn, zfsVolume } from "@/testing/world-parts";

const n1 = liveNode("n1");
const HELM_KEEP = { annotations: { "helm.sh/resource-policy": "keep" } };
const MARKS = [
  ["Helm's keep", HELM_KEEP],
  ["Argo CD's Delete=false", { annotations: { "argocd.argoproj.io/sync-options": "Delete=false" } }],
  ["Flux's prune: disabled", { labels: { "kustomize.toolkit.fluxcd.io/prune": "disabled" } }],
  ["a foreign finalizer", { finalizers: ["backup.example.test/hold"] }],
  ["an owner", { ownerReferences: ownerOf(manifest("backup.example.test/v1", "Vault", "vault", {})) }],
] as const;

const SNAPSHOTS = "snapshot.storage.k8s.io/v1";
const content = manifest(
  SNAPSHOTS,
  "VolumeSnapshotContent",
  "content",
  { spec: { driver: "d", volumeSnapshotRef: { namespace: "a", name: "snap", uid: "uid-VolumeSnapshot-a-snap" } } },
  { finalizers: ["snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection"] },
);

function withActor(world, driver: string, handle: string | null, uid = "actor") {
  world.addSource("substrate", "substrate");
  const volumes = [{ name: "data", driver, handle }];
  const actor = { source: "substrate", kind: "Actor", namespace: "team", name: "sleeper", uid, createdAt: NOW };
  world.store.put({ ...actor, state: "SUSPENDED", worker: null, node: null, volumes });
}

describe.each([
  ["the PV of an unused PVC", bound("a/data")],
  ["a backend volume with no PV", [n1, zfsVolume("left", "n1")]],
  ["a snapshot content with no snapshot", [content]],
])("%s", (_what, objects) => {
  test.each(MARKS)("is held by %s", (_mark, metadata) => {
    const world = worldOf(objects);
    expect(world.findings()).toMatchObject([{ verdict: "orphan" }]);
    world.put(withFields(objects.at(-1), { metadata }));
    expect(world.verdicts()).toEqual([]);
  });
});

describe("a backend volume with no PV", () => {
  test("is held for a Lost claim that names a PV of its name", () => {
    const lost = withFields(claim("db/data", { volumeName: "pvc-old" }), { status: { phase: "Lost" } });
    const world = worldOf([n1, zfsVolume("pvc-old", "n1"), lost, podOn("db/p", "n1", ["data"])]);
    expect(world.volume("pvc-old").usage).toMatchObject({ state: "held", holders: [{ overrulable: false }] });
  });

  test("is held for a claim whose PV, of any name, we saw on it", () => {
    const [pvc, pv, backend] = localOn("db/data", "n1");
    const world = worldOf([n1, pvc, pv, backend]);
    world.findings();
    world.remove(pv);
    world.findings();
    world.now += 2 * DAY;
    expect(world.volume("zv-data").verdict).toBe("held");
  });

  test("is held by an actor that names it, or that it was made for", () => {
    const made = `substrate-${uuid(1)}-data`;
    const world = worldOf([n1, zfsVolume("lent", "n1"), zfsVolume(made, "n1")]);
    expect(world.verdicts().sort()).toEqual([
      "orphan leftover-backend-object lent",
      `unknown leftover-backend-object ${made}`,
    ]);
    withActor(world, "zfs.csi.openebs.io", "lent", uuid(1));
    expect(world.verdicts()).toEqual([]);
  });

  test("waits out the grace period from when its claim and PV went", () => {
    const [pvc, pv, backend] = localOn("db/data", "n1");
    const user = podOn("db/p", "n1", ["data"]);
    const world = worldOf([n1, pvc, pv, backend, user]);
    world.findings();
    for (const object of [user, pvc, pv]) world.remove(object);
    expect(world.verdicts()).toEqual([]);
    world.now += DAY;
    expect(world.findings()).toMatchObject([{ verdict: "orphan", idle: { since: NOW, known: true } }]);
  });
});

test("a snapshot content waits out the grace period from when its snapshot went", () => {
  const status = { readyToUse: true, boundVolumeSnapshotContentName: "content" };
  const snapshot = manifest(SNAPSHOTS, "VolumeSnapshot", "a/snap", { spec: { source: {} }, status });
  const world = worldOf([snapshot, content]);
  world.findings();
  world.remove(snapshot);
  expect(world.verdicts()).toEqual([]);
  expect(world.plan("delete-orphan", content).blockers).toMatchObject([{ message: expect.stringContaining("grace") }]);
  world.now += DAY;
  expect(world.findings()).toMatchObject([{ verdict: "orphan", idle: { since: NOW, known: true } }]);
});

describe("a Released PV", () => {
  const on = (source: object) => withFields(released("a/old"), { spec: { csi: undefined, ...source } });
  const share = (path: string) => ({ nfs: { server: "nas", path } });
  const flex = (options: object) => ({ flexVolume: { driver: "example/cifs", options } });
  const naming = (source: object) => ({ podSpec: { volumes: [{ name: "v", ...source }] } });
  const running = (source: object) =>
    withFields(pod("a/p", naming(source)), { spec: { nodeName: "n1" }, status: { phase: "Running" } });
  const usedPvOn = (source: object) => {
    const [pvc, pv] = bound("a/twin");
    return [pvc, withFields(pv, { spec: { csi: undefined, ...source } }), podOn("a/user", "n1", ["twin"])];
  };

  test.each([
    [share("/export/old"), { nfs: { server: "NAS", path: "/export//old" } }, "in-use"],
    [share("/export/old"), { nfs: { server: "other", path: "/export/old" } }, "orphan"],
    [
      { azureFile: { secretName: "a", shareName: "old" } },
      { azureFile: { secretName: "b", shareName: "old" } },
      "in-use",
    ],
    [{ cephfs: { monitors: ["m", "n"], path: "/old" } }, { cephfs: { monitors: ["m"], path: "/old" } }, "in-use"],
    [share("/export/old"), share("/export/old/"), "in-use"],
    [share("/export/old"), share("/export/old/logs"), "in-use"],
    [share("/export/old"), share("/export/older"), "orphan"],
    // A provisioner mounts the root of its export, and wants none of the folders in it.
    [share("/export/old"), share("/export"), "orphan"],
    [{ iscsi: { iqn: "iqn.a", lun: 1 } }, { iscsi: { iqn: "iqn.a", lun: 1 } }, "in-use"],
    [{ iscsi: { iqn: "iqn.a", lun: 1 } }, { iscsi: { iqn: "iqn.a", lun: 2 } }, "orphan"],
    [{ rbd: { image: "old" } }, { rbd: { image: "old", pool: "rbd" } }, "in-use"],
    [{ cephfs: { monitors: ["m"], path: "/old" } }, { cephfs: { monitors: ["m"], path: "/old/x" } }, "in-use"],
    [{ glusterfs: { endpoints: "a", path: "old" } }, { glusterfs: { endpoints: "b", path: "/old/x" } }, "in-use"],
    [flex({ share: "old", host: "nas" }), flex({ host: "nas", share: "old" }), "in-use"],
  ])("on %j, with a pod that mounts %j directly or through a PV, is %s", (stored, mounted, verdict) => {
    expect(worldOf([n1, on(stored), running(mounted)]).volume("pv-old").verdict).toBe(verdict);
    const templated = worldOf([on(stored), cronJob("a/nightly", naming(mounted))]).volume("pv-old").verdict;
    expect(templated).toBe(verdict === "in-use" ? "held" : "orphan");
    expect(worldOf([n1, on(stored), ...usedPvOn(mounted)]).volume("pv-old").verdict).toBe(templated);
  });

  test.each([
    ["/mnt/old/logs", "n1", "held"],
    ["/mnt/old/logs", "n2", "orphan"],
    ["/mnt/older", "n1", "orphan"],
  ])("on a node's folder, with a used PV on %s of %s, is %s", (path, node, verdict) => {
    const local = (at: string, name: string) => ({
      local: { path: at },
      nodeAffinity: localOn("a/x", name)[1].spec.nodeAffinity,
    });
    const world = worldOf([n1, liveNode("n2"), on(local("/mnt/old", "n1")), ...usedPvOn(local(path, node))]);
    expect(world.volume("pv-old").verdict).toBe(verdict);
  });

  const KINDS: Record<string, (id: string) => object> = {
    awsElasticBlockStore: (id) => ({ volumeID: `vol-${id}` }),
    azureDisk: (id) => ({ diskURI: `https://account.example.test/vhds/${id}.vhd` }),
    azureFile: (id) => ({ secretName: "account", shareName: id }),
    cephfs: (id) => ({ monitors: ["m"], path: `/${id}` }),
    cinder: (id) => ({ volumeID: id }),
    fc: (id) => ({ wwids: [id] }),
    flexVolume: (id) => ({ driver: "example/cifs", options: { share: id } }),
    flocker: (id) => ({ datasetName: id }),
    gcePersistentDisk: (id) => ({ pdName: id }),
    glusterfs: (id) => ({ endpoints: "gluster", path: id }),
    iscsi: (id) => ({ iqn: `iqn.${id}`, lun: 0 }),
    nfs: (id) => ({ server: "nas", path: `/${id}` }),
    photonPersistentDisk: (id) => ({ pdID: id }),
    portworxVolume: (id) => ({ volumeID: id }),
    quobyte: (id) => ({ registry: "registry:7861", volume: id }),
    rbd: (id) => ({ image: id }),
    scaleIO: (id) => ({ system: "main", volumeName: id }),
    storageos: (id) => ({ volumeName: id }),
    vsphereVolume: (id) => ({ volumePath: `[store] ${id}.vmdk` }),
  };

  test("is tried below on every kind of storage that the API lets both a pod and a PV name", () => {
    const fieldsOf = ({ attributeTypeMap }) => attributeTypeMap.map(({ baseName }) => baseName);
    const common = fieldsOf(V1Volume).filter((field) => fieldsOf(V1PersistentVolumeSpec).includes(field));
    expect([...Object.keys(KINDS), "csi", "hostPath"].toSorted()).toEqual(common.toSorted());
  });

  test.each(Object.keys(KINDS))("on %s is wanted by a pod or a bound PV on the same storage, and no other", (kind) => {
    const at = (id: string) => ({ [kind]: KINDS[kind](id) });
    const verdictWith = (...others) => worldOf([n1, on(at("0a")), ...others]).volume("pv-old").verdict;
    expect([verdictWith(running(at("0a"))), verdictWith(running(at("0b")))]).toEqual(["in-use", "orphan"]);
    expect([verdictWith(usedPvOn(at("0a"))), verdictWith(usedPvOn(at("0b")))]).toEqual(["held", "orphan"]);
  });

  test("of any CSI driver is held by an actor with its handle", () => {
    const world = worldOf([released("a/old", { driver: "nfs.csi.k8s.io", handle: "nas#old" })]);
    withActor(world, "nfs.csi.k8s.io", "nas#old");
    expect(world.volume("pv-old").verdict).toBe("held");
  });
});

test("with Kubeflow installed, a claim is unknown while its namespace is unread", () => {
  const world = worldOf(bound("a/data"), { unread: ["Namespace"] });
  expect(world.verdicts()).toEqual(["orphan unused-claim data"]);
  world.put(manifest("kubeflow.org/v1", "Notebook", "b/other", {}));
  expect(world.verdicts()).toEqual(["unknown unused-claim data"]);
});
