import { keepMarks } from "@/server/holders/built-in/keep-marks";
import { shortName } from "@/server/inventory/disks/marks";
import { ownershipOf } from "@/server/inventory/disks/ownership";
import type { Inventory, Scope } from "@/server/inventory/inventory";
import { OWNER_KEEP_HOLDER } from "@/server/inventory/owner-questions";
import { Nodes } from "@/server/model/kubernetes/cluster";
import { reclaimPolicyOf } from "@/server/model/kubernetes/storage";
import { describeRef, qualifiedName, type Ref } from "@/server/model/ref";
import type { Volume } from "@/server/model/volume";
import { reviewHolders } from "../../core/holder-review";
import { reclaimMethodOf } from "../../parts/disposal";
import { snapshotsOn } from "../delete-disk";
import type { ClusterStorage } from "./cluster-storage";
import { storageOutcomeOf, type StorageOutcome } from "./storage-outcome";
import { outsideHostOf, pvsElsewhere } from "./takeover";

/** What a teardown will do with one volume. */
export interface VolumeOutcome {
  volume: Volume;
  /** Its name in the options: the PV's name, or the disk's id. */
  key: string;
  label: string;
  retained: boolean;
  keep: boolean;
  /** Why it is kept whatever the user chooses. */
  forced?: string;
  /** True when what uses it must run to the end. */
  staysUp: boolean;
  /** True when a machine that is not the cluster's has its disk, which will therefore never detach. */
  attachedOutside: boolean;
  storageOutcome: StorageOutcome;
}

export interface TeardownChoices {
  keep: string[];
  giveUp: string[];
}

/** These must run until the last disk is deleted, and a static pod's owner is its node. */
const MUST_STAY_UP = /(^|-)(csi|cloud-controller)(-|$)/;

function essentialUser({ users }: Volume): Ref | undefined {
  return users.find(({ workload }) => workload.kind === Nodes.kind || MUST_STAY_UP.test(workload.name))?.workload;
}

function whyKept(volume: Volume, cluster: Scope, inventory: Inventory): string | undefined {
  const { pv, disks } = volume;
  const [disk] = disks;
  const [keep] = keepMarks.holdsVolume?.(volume, inventory) ?? [];
  if (keep) return keep.id === OWNER_KEEP_HOLDER ? "Its owner has answered Keep." : "It has a keep mark.";
  if (disks.length > 1) return "Its handle could mean several disks.";
  if (disk && snapshotsOn(disk, inventory).length > 0) return "It has snapshots, which block its delete.";
  const essential = essentialUser(volume);
  if (pv && essential) return `It is used by ${describeRef(essential)}, which must stay up to the end.`;
  if (pv) {
    const reclaimMethod = reclaimMethodOf(volume, pv, inventory);
    return reclaimMethod.by === "nobody" ? reclaimMethod.why : undefined;
  }
  if (disk && ownershipOf(disk, inventory).cluster !== cluster.source)
    return "It has no PV, and is not proved to be this cluster's.";
  return reviewHolders(volume, { overrule: [], overruleReason: "" }, inventory).blockers[0]?.message;
}

/** A Retain volume is a keeper unless it is named in `giveUp`, so one that turns up later is never lost by default. */
export function volumeOutcomeOf(
  volume: Volume,
  picks: TeardownChoices,
  cluster: Scope,
  { machines, cascades }: ClusterStorage,
  inventory: Inventory,
): VolumeOutcome {
  const { head, claim, pv, disks } = volume;
  const key = pv?.name ?? head.name;
  const retained = pv !== undefined && reclaimPolicyOf(pv) === "Retain";
  const host = outsideHostOf(volume, cluster.source, machines, inventory);
  const forced = host
    ? `Its disk is attached to ${host.label}, which is not a node of this cluster.`
    : whyKept(volume, cluster, inventory);
  const keep = forced !== undefined || picks.keep.includes(key) || (retained && !picks.giveUp.includes(key));
  // A PV on the same disk is found wherever it can be. Asking again here makes an unread cluster block the plan.
  if (pv && !keep) pvsElsewhere(pv, inventory);
  const label = claim ? qualifiedName(claim) : pv || !disks[0] ? key : shortName(disks[0]);
  return {
    volume,
    key,
    label,
    retained,
    keep,
    forced,
    staysUp: essentialUser(volume) !== undefined,
    attachedOutside: host !== undefined,
    storageOutcome: storageOutcomeOf(volume, cascades, inventory.registry),
  };
}

/** A keeper whose storage is not known to outlive the cluster. */
export function isUnsafeKeeper({ keep, storageOutcome }: VolumeOutcome): boolean {
  return keep && storageOutcome.state !== "outlives";
}
