import { pvsOfDisk } from "@/server/inventory/disks/clusters";
import { historyOf } from "@/server/inventory/disks/history";
import { defineIndex } from "@/server/inventory/fact-index";
import type { Inventory } from "@/server/inventory/inventory";
import type { SavedClaim } from "@/server/inventory/safety-copies";
import { Disks, type Disk, type DiskCopy } from "@/server/model/cloud";
import type { PersistentVolume } from "@/server/model/kubernetes/storage";
import { QUARANTINE_TAG, RESTORE_KEY_TAG } from "@/server/model/marks";
import { tokenOf } from "../parts/token";
import type { StoppedRun } from "../playbook";
import { diskIsRestored } from "./restored-disk";

/** For a restore that is to end in a PV. It names the copy, so that a later plan finds the disk if the run stops. */
export function resumableKey(copy: DiskCopy, planId: string): string {
  return `${tokenOf(copy.uid)}:${planId}`;
}

/** A run that is planned again keeps its key, and so the disk that it made, unless that has failed or gone. */
export function keyOfStoppedRun(
  { source }: DiskCopy,
  stopped: StoppedRun | undefined,
  inventory: Inventory,
): string | undefined {
  const step = stopped?.plan.steps.find(({ act }) => act?.type === "restore-disk");
  if (step?.act?.type !== "restore-disk") return undefined;
  const { state } = diskIsRestored.judge({ source, key: step.act.key }, inventory);
  return state === "met" || (state === "pending" && stopped?.unfinished.includes(step)) ? step.act.key : undefined;
}

const disksByCopy = defineIndex(Disks, ({ tags }) => /^(\w+):/.exec(tags?.[RESTORE_KEY_TAG] ?? "")?.slice(1) ?? []);

/** What an earlier restore made before it stopped. */
export interface StoppedRestore {
  key: string;
  disk: Disk;
  pv?: PersistentVolume;
}

function isReservedFor({ spec: { claimRef }, status, deletedAt }: PersistentVolume, claim: SavedClaim): boolean {
  const isUnbound = status.phase === "Available" && !claimRef?.uid && deletedAt === null;
  return isUnbound && claimRef?.namespace === claim.namespace && claimRef.name === claim.name;
}

/** Safety rule 12. Only a disk that nothing is known to have used will do, as any other may hold other data by now. */
export function stoppedRestoreOf(
  copy: DiskCopy,
  cluster: string,
  claim: SavedClaim | null,
  inventory: Inventory,
): StoppedRestore | undefined {
  const unused = (disk: Disk): StoppedRestore[] => {
    const { state, attachments, tags } = disk;
    if (!["available", "busy"].includes(state) || attachments.length > 0 || tags?.[QUARANTINE_TAG]) return [];
    const key = tags?.[RESTORE_KEY_TAG] ?? "";
    const [pv, other] = pvsOfDisk(disk, inventory);
    if (!pv) return historyOf(disk, inventory)?.pv ? [] : [{ key, disk }];
    return claim && !other && pv.source === cluster && isReservedFor(pv, claim) ? [{ key, disk, pv }] : [];
  };
  const { value, gaps } = inventory.probe(() =>
    inventory.at(copy).find(disksByCopy, tokenOf(copy.uid)).flatMap(unused),
  );
  return gaps.length === 0 ? value[0] : undefined;
}
