import type { Claim, Node, Pv, StorageClass } from "../kube/types";

export type DiskRequest = {
  /** The name of the PV to be, `pvc-<claim uid>`. Asking twice for one name must give the same disk. */
  name: string;
  bytes: number;
  claim: Claim;
  storageClass: StorageClass;
  /** The node that the scheduler chose, where the class waits for a consumer. */
  node?: Node;
  /** The handle of the snapshot or disk to copy. */
  source?: string;
};

/** `affinity` holds the node labels that the disk is tied to. */
export type CreatedDisk = {
  handle: string;
  attributes?: Record<string, string>;
  affinity?: Record<string, string>;
  /** The PV is a `local` one, whose path is the handle. */
  local?: boolean;
};

/** What stands behind a CSI driver. Every call may be repeated; one that throws is reported and retried. */
export type DiskBackend = {
  create(request: DiskRequest): Promise<CreatedDisk>;
  delete(handle: string): Promise<void>;
  attach(handle: string, nodeId: string): Promise<void>;
  detach(handle: string, nodeId: string): Promise<void>;
  /** Told once of every PV of the driver, hand-made ones included. */
  adopt?(pv: Pv): void;
  /** Gives the snapshot's handle. */
  snapshot?(handle: string, name: string): Promise<string>;
  deleteSnapshot?(handle: string): Promise<void>;
};

export type Driver<Backend extends DiskBackend = DiskBackend> = {
  name: string;
  backend: Backend;
  /** True unless set: the driver has VolumeAttachments. */
  attaches?: boolean;
  /** What each CSINode gives as its `allocatable.count`. Nothing in the lab enforces it. */
  attachLimit?: number;
  /** True unless set: PVs with policy Delete get the provisioner's finalizer. Without it, deleting the PV first leaks. */
  honoursReclaimPolicy?: boolean;
  /** What the backend calls a node; by default its name. */
  nodeId?(node: Node): string;
};

const UNITS: Record<string, number> = {
  Ki: 2 ** 10,
  Mi: 2 ** 20,
  Gi: 2 ** 30,
  Ti: 2 ** 40,
  k: 1e3,
  M: 1e6,
  G: 1e9,
  T: 1e12,
};

export function bytesOf(quantity: string | undefined = "0"): number {
  return Number.parseFloat(quantity) * (UNITS[quantity.replace(/^[\d.]+/, "")] ?? 1);
}
