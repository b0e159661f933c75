import { claim, cronJob, job, manifest, namespace, pod, pv, storageClass, volumeSnapshot } from "@/lab/manifests";
import { ABC, classClaim } from "@/testing/class-states";
import { bound, LONG_AGO, released, withFields, type worldOf } from "@/testing/world";
import { attachmentOf, liveNode, ownerOf, podOn } from "@/testing/world-parts";

/** A cluster that is lopsided in one way, at any size. */
export interface Shape {
  /** What `size` counts. */
  name: string;
  size: number;
  objects(size: number): any[];
  /** A plan whose cost counts too. */
  plan?: (world: ReturnType<typeof worldOf>, objects: any[]) => unknown;
}

const times = (count: number, make: (i: number) => any): any[] =>
  Array.from({ length: count }, (_, i) => make(i)).flat();

const nfs = (path: string) => ({ nfs: { server: "nas", path } });
const SHARE = nfs("/export/shared");
const EBS = { driver: "ebs.csi.aws.com", handle: "vol-0123456789abcdef0" };
const ONE_DISK = { csi: { driver: EBS.driver, volumeHandle: EBS.handle } };

const on = (volume: any, source: object) => withFields(volume, { spec: { csi: undefined, ...source } });
const naming = (source: object) => ({ podSpec: { volumes: [{ name: "data", ...source }] } });
const mounting = (key: string, source: object, phase = "Running") =>
  withFields(pod(key, naming(source)), { spec: { nodeName: "n1" }, status: { phase } });

function claimOn(i: number, source: object, policy = "Retain") {
  const [pvc, volume] = bound(`team-${i}/data-${i}`, { policy });
  return [pvc, on(volume, source)];
}
const usedOn = (i: number, source: object, policy?: string) => [
  ...claimOn(i, source, policy),
  podOn(`team-${i}/app`, "n1", [`data-${i}`]),
];
const leftOn = (i: number, source: object) => on(released(`team-${i}/data-${i}`), source);
const available = (i: number, options: object = {}) =>
  withFields(pv(`pv-${i}`, { storageClass: "manual", ...options }), {
    status: { phase: "Available", lastPhaseTransitionTime: LONG_AGO },
  });
const pending = (i: number, size = "1Gi") =>
  withFields(claim(`shop/data-${i}`, { storageClass: "manual", size }), { status: { phase: "Pending" } });
const pinnedTo = (node: string) => ({ affinity: { "kubernetes.io/hostname": node } });

const content = (i: number, snapshotHandle: string) =>
  manifest("snapshot.storage.k8s.io/v1", "VolumeSnapshotContent", `content-${i}`, {
    spec: {
      driver: EBS.driver,
      deletionPolicy: "Retain",
      source: { snapshotHandle },
      volumeSnapshotRef: { namespace: "shop", name: `gone-${i}`, uid: `uid-gone-${i}` },
    },
  });

function ownerChain(length: number) {
  const set = (i: number, owner?: any) =>
    manifest("apps/v1", "ReplicaSet", `shop/set-${i}`, { spec: {} }, { ownerReferences: owner && ownerOf(owner) });
  return times(length, (i) => [
    set(i, i > 0 ? set(i - 1) : undefined),
    ...bound(`shop/data-${i}`),
    podOn(`shop/app-${i}`, "n1", [`data-${i}`], { owner: set(i) }),
  ]);
}

const batchOf =
  (playbook: string, options = {}): Shape["plan"] =>
  (world, objects) => {
    const items = objects
      .filter(({ kind }) => kind === "PersistentVolume")
      .map(({ kind, metadata: { name } }) => ({ playbook, target: { source: "lab", kind, name }, options }));
    return world.plan("batch", items[0].target, { items });
  };

const shape = (name: string, size: number, objects: Shape["objects"], plan?: Shape["plan"]): Shape => ({
  name,
  size,
  objects: (n) => [liveNode("n1"), storageClass("manual"), ...objects(n)],
  plan,
});
const crowd = (name: string, make: (i: number) => any, plan?: Shape["plan"]) =>
  shape(name, 2000, (n) => times(n, make), plan);

export const SHAPES: Shape[] = [
  shape("folders in a pod's inline NFS path", 40_000, (n) => [
    mounting("shop/deep", nfs("/a".repeat(n))),
    leftOn(0, nfs("/a")),
  ]),
  shape("PVs above one with ten times as many folders in its path", 2000, (n) => [
    leftOn(n, nfs("/a".repeat(10 * n))),
    ...times(n, (i) => claimOn(i, nfs("/a"), "Delete")),
  ]),
  crowd("PVs in use on one NFS folder", (i) => usedOn(i, SHARE)),
  crowd("PVs of unused PVCs on one NFS folder", (i) => claimOn(i, SHARE)),
  crowd("Released PVs on one NFS folder", (i) => leftOn(i, SHARE)),
  crowd("PVs with policy Delete on one NFS folder", (i) => claimOn(i, SHARE, "Delete")),
  shape("PVs on an NFS export, and as many in its folders", 2000, (n) =>
    times(2 * n, (i) => claimOn(i, nfs(i < n ? `/export/${i}` : "/export"), "Delete")),
  ),
  shape("Released PVs and CronJobs on one NFS folder", 500, (n) =>
    times(n, (i) => [leftOn(i, SHARE), cronJob(`ops/job-${i}`, naming(SHARE))]),
  ),
  crowd("PVs of unused PVCs on one cloud disk", (i) => claimOn(i, ONE_DISK)),
  crowd("Released PVs on one cloud disk", (i) => leftOn(i, ONE_DISK)),
  shape("Released PVs and finished pods on one cloud disk", 500, (n) =>
    times(n, (i) => [
      leftOn(i, ONE_DISK),
      mounting(`ops/done-${i}`, { awsElasticBlockStore: { volumeID: EBS.handle } }, "Succeeded"),
    ]),
  ),
  crowd("Released PVs whose disks have one name", (i) =>
    leftOn(i, { csi: { driver: "pd.csi.storage.gke.io", volumeHandle: `projects/team-${i}/zones/a/disks/data` } }),
  ),
  crowd("Released PVs on one host path", (i) => leftOn(i, { hostPath: { path: "/mnt/data" } })),
  shape("Available PVs, and as many Pending PVCs of their class", 1500, (n) =>
    times(n, (i) => [available(i), pending(i)]),
  ),
  crowd("Available PVs, and as many Pending PVCs too large for them", (i) => [available(i), pending(i, `${i + 2}Gi`)]),
  crowd("Available PVs of nodes that have left, and as many nodes", (i) => [
    available(i, pinnedTo(`gone-${i}`)),
    liveNode(`node-${i}`),
  ]),
  crowd("PVs reserved in namespaces that are gone, and as many namespaces", (i) => [
    available(i, { claim: `gone-${i}/data` }),
    namespace(`team-${i}`),
  ]),
  shape(
    "finished pods on one PVC",
    5000,
    (n) => [...bound("shop/data"), ...times(n, (i) => podOn(`shop/job-${i}`, "n1", ["data"], { phase: "Succeeded" }))],
    (world, [, , pvc]) => {
      const [{ values }]: any[] = world.plan("delete-orphan", pvc).choices;
      return world.plan("delete-orphan", pvc, { overrule: values.map(({ value }) => value), overruleReason: "Done" });
    },
  ),
  shape("pods waiting for one PVC that is attached elsewhere", 2000, (n) => [
    ...bound("shop/data"),
    liveNode("n2"),
    attachmentOf("pv-data", "n1"),
    podOn("shop/first", "n1", ["data"]),
    ...times(n, (i) => podOn(`shop/app-${i}`, "n2", ["data"], { phase: "Pending" })),
  ]),
  shape("nodes with a pod on one PVC", 2000, (n) => [
    ...bound("shop/data").map((each) => withFields(each, { spec: { accessModes: ["ReadWriteMany"] } })),
    ...times(n, (i) => [
      liveNode(`node-${i}`),
      attachmentOf("pv-data", `node-${i}`),
      podOn(`shop/app-${i}`, `node-${i}`, ["data"]),
    ]),
  ]),
  crowd("Released PVs of one PVC name, and as many pods, Jobs and snapshots that name it", (i) => [
    withFields(released(`shop/data-${i}`), {
      spec: { claimRef: { namespace: "shop", name: "data", uid: `uid-${i}` } },
    }),
    podOn(`shop/app-${i}`, undefined, ["data"]),
    job(`shop/job-${i}`, { claims: ["data"] }),
    volumeSnapshot(`shop/snapshot-${i}`, "data"),
  ]),
  shape("snapshots of one PVC", 5000, (n) => [
    ...bound("shop/data"),
    ...times(n, (i) => volumeSnapshot(`shop/snapshot-${i}`, "data")),
  ]),
  crowd("snapshot contents of one stored snapshot", (i) => content(i, "snap-1")),
  shape("links in a chain of owners", 2000, ownerChain),
  crowd("Released PVs in a plan to quarantine", (i) => released(`shop/data-${i}`), batchOf("quarantine")),
  crowd(
    "Released PVs in a plan to delete",
    (i) => released(`shop/data-${i}`),
    batchOf("delete-orphan", { keepDisk: true }),
  ),
  crowd("Released PVs on one NFS folder in a plan to quarantine", (i) => leftOn(i, SHARE), batchOf("quarantine")),
  crowd("Released PVs on one cloud disk in a plan to quarantine", (i) => leftOn(i, ONE_DISK), batchOf("quarantine")),
  crowd(
    "Available PVs in a plan to delete, and as many Pending PVCs",
    (i) => [available(i), pending(i)],
    batchOf("delete-orphan"),
  ),
  crowd(
    "PVs in a plan to change their reclaim policy",
    (i) => bound(`shop/data-${i}`, { policy: "Retain" }),
    (world) => world.plan("set-reclaim-policy", namespace("shop"), { policy: "Delete" }),
  ),
  shape(
    "PVCs in a plan to change their class",
    500,
    (n) => [...ABC, ...times(n, (i) => classClaim(`shop/data-${i}`, { spec: "a", current: "a" }))],
    (world) => world.plan("change-classes", ABC[1], { from: "a" }),
  ),
  shape(
    "PVCs in use, in a plan to tear their cluster down",
    1000,
    (n) => [
      namespace("kube-system"),
      ...times(n, (i) => [...bound(`shop/data-${i}`), podOn(`shop/app-${i}`, "n1", [`data-${i}`])]),
    ],
    (world) => world.plan("teardown-cluster", namespace("kube-system")),
  ),
];

/** What Unberth does with a cluster: reads it, judges it, plans, and judges it again once every object has changed. */
export function exercise(world: ReturnType<typeof worldOf>, { plan }: Shape, objects: any[]) {
  for (const object of objects) world.put(object);
  world.findings();
  const planned = plan?.(world, objects);
  for (const object of objects) world.put({ ...object, metadata: { ...object.metadata, resourceVersion: "2" } });
  return { findings: world.findings(), volumes: world.findingsCache.volumes(), planned };
}
