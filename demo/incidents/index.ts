import type { Incident } from "../incident";
import { crashedActor, sharedActorDisk } from "./actors";
import { atRisk } from "./at-risk";
import { batchClassChange, failedClassChange, failedExpansion, pinnedClassChange, stuckClass } from "./class-changes";
import { clusterToTearDown, deletedCluster, janitorThreat, leakedDisks } from "./clouds";
import { deadNode } from "./dead-node";
import { deletedRetainedPv, deletedVolume } from "./deleted-volumes";
import { missingDriver, missingPath } from "./failed-mounts";
import { heldVolumes } from "./held-volumes";
import { ignoredResize } from "./ignored-resize";
import { leftoverZfsVolume } from "./leftover-zfs-volume";
import { multiAttach } from "./multi-attach";
import { nodeReclaim } from "./node-reclaim";
import { orphanedSnapshots } from "./orphaned-snapshots";
import { orphans } from "./orphans";
import { nearlyFull, oversized } from "./space";
import { staleAttachments } from "./stale-attachments";
import { strandedPod } from "./stranded-pod";
import { stuckDataset } from "./stuck-dataset";
import { stuckClaim, stuckNamespace } from "./stuck-deletes";
import { stuckSnapshot } from "./stuck-snapshot";
import { leakyPipelines, openQuestion } from "./teams";
import { unboundClaims } from "./unbound-claims";
import { endlessWaits, quotaRefusal, zoneConflict } from "./unscheduled-pods";

/** In the order in which the overview lists them. */
export const INCIDENTS: Incident[] = [
  crashedActor,
  deletedCluster,
  nodeReclaim,
  failedClassChange,
  stuckDataset,
  pinnedClassChange,
  orphans,
  leakyPipelines,
  openQuestion,
  deletedVolume,
  deletedRetainedPv,
  clusterToTearDown,
  sharedActorDisk,
  janitorThreat,
  leakedDisks,
  heldVolumes,
  atRisk,
  nearlyFull,
  oversized,
  stuckClaim,
  stuckNamespace,
  stuckSnapshot,
  unboundClaims,
  zoneConflict,
  quotaRefusal,
  endlessWaits,
  missingDriver,
  missingPath,
  strandedPod,
  deadNode,
  staleAttachments,
  multiAttach,
  leftoverZfsVolume,
  orphanedSnapshots,
  stuckClass,
  batchClassChange,
  failedExpansion,
  ignoredResize,
];
