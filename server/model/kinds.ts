import { DiskCopies, Disks, Machines, ManagedClusters } from "./cloud";
import type { Kind } from "./fact";
import { AttributesClasses, Quotas } from "./kubernetes/classes";
import { Namespaces, Nodes, OwnerProbes, Warnings } from "./kubernetes/cluster";
import { ClaimSearches } from "./kubernetes/search";
import { SnapshotClasses, SnapshotContents, Snapshots } from "./kubernetes/snapshots";
import { Attachments, Claims, CsiDrivers, PersistentVolumes, StorageClasses } from "./kubernetes/storage";
import {
  CronJobs,
  DaemonSets,
  Deployments,
  Jobs,
  Pods,
  ReplicaSets,
  ReplicationControllers,
  StatefulSets,
} from "./kubernetes/workloads";

/** The kinds that we always read. Each operator brings its own. */
export const builtInKinds: readonly Kind[] = [
  PersistentVolumes,
  Claims,
  Pods,
  Nodes,
  Attachments,
  Namespaces,
  StorageClasses,
  AttributesClasses,
  Quotas,
  CsiDrivers,
  Warnings,
  OwnerProbes,
  StatefulSets,
  Deployments,
  ReplicaSets,
  DaemonSets,
  Jobs,
  CronJobs,
  ReplicationControllers,
  Snapshots,
  SnapshotContents,
  SnapshotClasses,
  ClaimSearches,
  Disks,
  Machines,
  ManagedClusters,
  DiskCopies,
];
