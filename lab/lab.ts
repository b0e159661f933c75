import { AuditLog } from "./control-plane/audit-log";
import { backdate, type Ages } from "./control-plane/backdate";
import { startControlPlane, type ControlPlane, type ControlPlaneOptions } from "./control-plane/control-plane";
import { addUser, type Grant, type LabUser } from "./control-plane/users";
import { startAttacher } from "./csi/attacher";
import type { Driver } from "./csi/backend";
import { MemoryDisks } from "./csi/memory-disks";
import { startProvisioner, type Provisioner } from "./csi/provisioner";
import { SNAPSHOT_CRDS, snapshotClass } from "./csi/snapshot-kinds";
import { startSnapshotter } from "./csi/snapshotter";
import { isReady } from "./kube/objects";
import type { Claim, Manifest, Pod, Pv } from "./kube/types";
import { ATTACH_LIMIT } from "./kubelet/drivers";
import { startKubelet, type KubeletTiming } from "./kubelet/kubelet";
import { setPower } from "./kubelet/power";
import { LAB_DRIVER, manifest, node, storageClass } from "./manifests";

/** A further stand-in. Its definitions go in before the controllers start, so garbage collection knows them at once. */
export type Addon = { crds?: Manifest[]; start(lab: Lab): Promise<void> };

export type LabOptions = ControlPlaneOptions & {
  /** False gives etcd and the API server alone: no controllers, stand-ins, nodes or classes. */
  controllers?: boolean;
  /** Names or manifests; by default `node-1` to `node-3`. */
  nodes?: (string | Manifest)[];
  /** By default `standard` (the default class), `retain`, and `late`, which waits for a consumer. */
  classes?: Manifest[];
  /** True installs the snapshot definitions, their controller and a default class for the lab's driver. */
  snapshots?: boolean;
  addons?: Addon[];
};

export type Lab = ControlPlane & {
  audit: AuditLog;
  /** The disks of `LAB_DRIVER`. */
  disks: MemoryDisks;
  kubelet: KubeletTiming;
  addDriver(driver: Driver): Promise<{ provisioner: Provisioner }>;
  addUser(name: string, grant?: Grant): Promise<LabUser>;
  /** Makes an object older than the API server would let it be. */
  backdate(kind: string, key: string, ages: Ages): Promise<void>;
  powerOff(node: string, agoMs?: number): Promise<void>;
  powerOn(node: string): Promise<void>;
  untilBound(claimKey: string): Promise<{ claim: Claim; pv: Pv; handle: string }>;
  untilReady(podKey: string): Promise<Pod>;
};

const DEFAULT_CLASSES = [
  storageClass("standard", { isDefault: true }),
  storageClass("retain", { policy: "Retain" }),
  storageClass("late", { waitForConsumer: true }),
];

function equip(plane: ControlPlane, drivers: Map<string, Driver>): Lab {
  const { kube } = plane;
  return {
    ...plane,
    audit: new AuditLog(plane.dir),
    disks: new MemoryDisks(),
    kubelet: { startMs: 200, stopMs: 100 },
    async addDriver(driver) {
      const attachRequired = driver.attaches ?? true;
      drivers.set(driver.name, driver);
      const metadata = driver.attachLimit ? { annotations: { [ATTACH_LIMIT]: String(driver.attachLimit) } } : {};
      await kube.apply(manifest("storage.k8s.io/v1", "CSIDriver", driver.name, { spec: { attachRequired } }, metadata));
      const provisioner = await startProvisioner(kube, driver);
      if (attachRequired) await startAttacher(kube, driver);
      return { provisioner };
    },
    addUser: (name, grant) => addUser(plane, name, grant),
    backdate: (kind, key, ages) => backdate(plane.etcd, kind, key, ages),
    powerOff: (name, agoMs) => setPower(kube, name, false, agoMs),
    powerOn: (name) => setPower(kube, name, true),
    async untilBound(key) {
      const claim = await kube.until("PersistentVolumeClaim", key, ({ status }) => status?.phase === "Bound");
      const pv = await kube.until("PersistentVolume", claim.spec.volumeName ?? "");
      return { claim, pv, handle: pv.spec.csi?.volumeHandle ?? "" };
    },
    untilReady: (key) => kube.until("Pod", key, isReady),
  };
}

async function populate(lab: Lab, drivers: Map<string, Driver>, options: LabOptions): Promise<void> {
  const { nodes = ["node-1", "node-2", "node-3"], classes = DEFAULT_CLASSES, snapshots, addons = [] } = options;
  const crds = [...(snapshots ? SNAPSHOT_CRDS : []), ...addons.flatMap((addon) => addon.crds ?? [])];
  await lab.kube.apply(crds);
  for (const { spec } of await lab.kube.list("CustomResourceDefinition")) {
    await lab.kube.list(`${spec.names.kind}.${spec.group}`);
  }
  if (options.controllers !== false) {
    await lab.startControllers();
    await lab.kube.apply(classes);
    for (const each of nodes) await lab.kube.create(typeof each === "string" ? node(each) : each);
    await startKubelet(lab.kube, lab.kubelet);
    await lab.addDriver({ name: LAB_DRIVER, backend: lab.disks });
    if (snapshots) {
      await lab.kube.apply(snapshotClass("snapshots", LAB_DRIVER));
      await startSnapshotter(lab.kube, drivers);
    }
  }
  for (const addon of addons) await addon.start(lab);
}

/** Builds a lab on a control plane that is new or was just wiped. */
export async function buildLab(plane: ControlPlane, options: LabOptions): Promise<Lab> {
  const drivers = new Map<string, Driver>();
  const lab = equip(plane, drivers);
  try {
    await populate(lab, drivers, options);
    return lab;
  } catch (error) {
    await lab.stop();
    throw error;
  }
}

/** A real control plane with stand-ins for the kubelet and a CSI driver. Stop it with `stop()`. */
export async function startLab(options: LabOptions = {}): Promise<Lab> {
  return buildLab(await startControlPlane(options), options);
}
