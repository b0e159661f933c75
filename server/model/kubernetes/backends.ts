import type { Kind } from "../fact";
import { kindId } from "../ref";
import { kubeKind, type KubeObject } from "./object";

/** A storage system's own object for a volume. The first fields are OpenEBS's, the rest Longhorn's. */
export type BackendVolume = KubeObject<
  {
    ownerNodeID?: string;
    capacity?: string;
    snapname?: string;
    size?: string;
    dataSource?: string;
    cloneMode?: string;
    Standby?: boolean;
  },
  {
    state?: string;
    currentNodeID?: string;
    isStandby?: boolean;
    restoreRequired?: boolean;
    cloneStatus?: { state?: string };
    kubernetesStatus?: {
      namespace?: string;
      pvName?: string;
      pvcName?: string;
      lastPVCRefAt?: string;
      lastPodRefAt?: string;
    };
  }
>;

export type BackendSnapshot = KubeObject<{ volume?: string }, { userCreated?: boolean }>;

export interface Backend {
  title: string;
  driver: string;
  volumes: Kind<BackendVolume>;
  /** They live inside their volume, and go with it. */
  snapshots: Kind<BackendSnapshot>;
  /** Dropped by the system once the data is destroyed. */
  finalizer: string;
  /** True when it keeps copies on several nodes, and moves them itself. */
  replicated: boolean;
}

const OPENEBS_FIELDS = ["spec.ownerNodeID", "spec.capacity", "spec.snapname", "status.state"];
const zfs = { group: "zfs.openebs.io" };
const lvm = { group: "local.openebs.io", versions: ["v1alpha1"] };
const longhorn = { group: "longhorn.io", versions: ["v1beta2"] };

export const Zfs: Backend = {
  title: "ZFS LocalPV",
  driver: "zfs.csi.openebs.io",
  volumes: kubeKind({ ...zfs, kind: "ZFSVolume", plural: "zfsvolumes", keep: OPENEBS_FIELDS }),
  snapshots: kubeKind({ ...zfs, kind: "ZFSSnapshot", plural: "zfssnapshots" }),
  finalizer: "zfs.openebs.io/finalizer",
  replicated: false,
};

export const Lvm: Backend = {
  title: "LVM LocalPV",
  driver: "local.csi.openebs.io",
  volumes: kubeKind({ ...lvm, kind: "LVMVolume", plural: "lvmvolumes", keep: OPENEBS_FIELDS }),
  snapshots: kubeKind({ ...lvm, kind: "LVMSnapshot", plural: "lvmsnapshots" }),
  finalizer: "lvm.openebs.io/finalizer",
  replicated: false,
};

export const Longhorn: Backend = {
  title: "Longhorn",
  driver: "driver.longhorn.io",
  volumes: kubeKind({
    ...longhorn,
    kind: "Volume",
    plural: "volumes",
    keep: [
      "spec.size",
      "spec.dataSource",
      "spec.cloneMode",
      "spec.Standby",
      "status.state",
      "status.currentNodeID",
      "status.isStandby",
      "status.restoreRequired",
      "status.cloneStatus.state",
      "status.kubernetesStatus.namespace",
      "status.kubernetesStatus.pvName",
      "status.kubernetesStatus.pvcName",
      "status.kubernetesStatus.lastPVCRefAt",
      "status.kubernetesStatus.lastPodRefAt",
    ],
  }),
  snapshots: kubeKind({
    ...longhorn,
    kind: "Snapshot",
    plural: "snapshots",
    keep: ["spec.volume", "status.userCreated"],
  }),
  finalizer: "longhorn.io",
  replicated: true,
};

export const backends: readonly Backend[] = [Zfs, Lvm, Longhorn];

export function backendOfDriver(driver: string | undefined): Backend | undefined {
  return backends.find((backend) => backend.driver === driver);
}

/** The system that an object is a volume of. */
export function backendOfObject(object: { kind: string; group?: string }): Backend | undefined {
  const id = kindId(object);
  return backends.find(({ volumes }) => volumes.id === id);
}

export function isBackendVolume<T extends { kind: string; group?: string }>(object: T): object is T & BackendVolume {
  return backendOfObject(object) !== undefined;
}

/** Newer OpenEBS drivers put a delete off until the volume's last snapshot goes. Both spellings are in use. */
export function isDeleteDeferred({ annotations }: BackendVolume): boolean {
  return [annotations["openebs.io/marked-for-deletion"], annotations["openebs.io/mark-for-deletion"]].includes("true");
}
