import { handleOfPv } from "@/server/inventory/disk-handles";
import type { Inventory } from "@/server/inventory/inventory";
import { pvsSharingDisk } from "@/server/inventory/links";
import type { Expectation } from "@/server/model/act";
import {
  PROVISIONED_BY,
  reclaimPolicyOf,
  type PersistentVolume,
  type ReclaimPolicy,
} from "@/server/model/kubernetes/storage";
import { KEEP_ANNOTATION } from "@/server/model/marks";
import type { Check } from "@/server/model/plan";
import { describeRef, refOf } from "@/server/model/ref";
import type { Volume } from "@/server/model/volume";
import type { StepDraft } from "../playbook";
import { backendIsGone, snapshotGuards, whyOutOfReach } from "./backends";
import { isGone } from "./checks";
import { deleteDiskStep, diskIsFree, liveDiskOf } from "./disks";
import { awaitGoneStep, deleteStep, patchStep, phaseIs, policyIs, setPolicyStep } from "./steps";
import { ownsItsDisk } from "./volume-checks";

/** Who can free the storage behind a PV. With `nobody`, only the record can be dropped. */
export type ReclaimMethod = { by: "provisioner" } | { by: "cloud" } | { by: "nobody"; why: string; stuck?: boolean };

export const NOT_KEPT: Expectation = { path: ["metadata", "annotations", KEEP_ANNOTATION], value: null };

const RECLAIM_DEADLINE_SECONDS = 600;

export function hasProvisioner({ annotations, spec }: PersistentVolume): boolean {
  return PROVISIONED_BY in annotations || spec.csi !== undefined;
}

export function reclaimMethodOf(volume: Volume, pv: PersistentVolume, inventory: Inventory): ReclaimMethod {
  const sharer = pvsSharingDisk(inventory, pv)[0];
  if (sharer) return { by: "nobody", why: `PV ${sharer.name} uses the same disk, and would lose its data.` };
  const outOfReach = whyOutOfReach(volume, pv, inventory);
  if (outOfReach) return { by: "nobody", why: outOfReach };
  const { phase, message } = pv.status;
  const provisioned = PROVISIONED_BY in pv.annotations;
  const gaveUp = phase === "Failed" || (phase === "Released" && reclaimPolicyOf(pv) === "Delete");
  // A provisioner is sure to act only on what it made, and has had its chance at a PV that is already set to Delete.
  if (liveDiskOf(volume, inventory) && (gaveUp || !provisioned)) return { by: "cloud" };
  if (phase === "Failed" && (hasProvisioner(pv) || handleOfPv(pv, inventory.registry)))
    return {
      by: "nobody",
      why: `Reclaiming it has failed${message ? ` (${message})` : ""}, and its disk is in no connected cloud.`,
      stuck: true,
    };
  if (hasProvisioner(pv)) return { by: "provisioner" };
  return { by: "nobody", why: "It was made by hand, and no provisioner or connected cloud manages its storage." };
}

/** Safety rule 6: a vanished PV does not prove that the storage is gone. */
export function awaitStorageGone(volume: Volume, inventory: Inventory): StepDraft[] {
  const storage = [volume.backend, liveDiskOf(volume, inventory)].filter((fact) => fact !== undefined);
  return storage.map((fact) =>
    awaitGoneStep(fact, {
      reason: "A PV can be deleted while its storage stays, so the storage is checked too.",
      ...(fact === volume.backend && { done: [backendIsGone({ target: fact })] }),
      deadlineSeconds: RECLAIM_DEADLINE_SECONDS,
    }),
  );
}

export function awaitReclaimed(volume: Volume, pv: PersistentVolume, inventory: Inventory): StepDraft[] {
  const reason = "The provisioner deletes the disk, then the PV. Deleting the PV directly could leave the disk behind.";
  return [
    awaitGoneStep(pv, {
      reason,
      done: [isGone({ target: pv, reclaimedAfter: inventory.now })],
      waitsFor: `the provisioner to delete ${describeRef(pv)}`,
      deadlineSeconds: RECLAIM_DEADLINE_SECONDS,
    }),
    ...awaitStorageGone(volume, inventory),
  ];
}

export function retainStep(pv: PersistentVolume, preconditions: Check[] = []): StepDraft[] {
  const from = reclaimPolicyOf(pv);
  const reason = "With Retain, the disk stays when the PVC or the PV is deleted.";
  return from === "Retain" ? [] : [setPolicyStep(pv, { from, to: "Retain", reason, preconditions })];
}

/** A PV with no claim, as it will stand when these steps begin. */
export interface UnclaimedPv {
  volume: Volume;
  pv: PersistentVolume;
  phase: string;
  policy: ReclaimPolicy;
  /** Asked before each act. */
  preconditions: Check[];
}

/** Takes a PV whose policy is Retain by then. */
export function dropRecordStep(
  { pv, phase, preconditions }: UnclaimedPv,
  reason = "Its policy is Retain, so this deletes only the PV and leaves the disk.",
): StepDraft {
  return deleteStep(pv, { reason, preconditions, expect: [policyIs("Retain"), phaseIs(phase), NOT_KEPT] });
}

function throughProvisioner(
  { volume, pv, phase, policy, preconditions }: UnclaimedPv,
  inventory: Inventory,
): StepDraft[] {
  const disk = liveDiskOf(volume, inventory);
  const guards = [
    ...preconditions,
    ownsItsDisk({ target: pv }),
    ...snapshotGuards(volume, inventory),
    ...(disk ? [diskIsFree({ target: disk })] : []),
  ];
  const waits = awaitReclaimed(volume, pv, inventory);
  if (phase === "Released" && policy === "Delete")
    return waits.map((step, i) => (i === 0 ? { ...step, destroysData: true, preconditions: guards } : step));

  // A provisioner acts only on a Released PV. Naming a claim that cannot exist releases it, and keeps any real one off.
  const claimRef = {
    kind: "PersistentVolumeClaim",
    namespace: "kube-system",
    name: "released-by-unberth",
    uid: pv.uid,
  };
  const release = phase === "Released" ? [] : [{ op: "set" as const, path: ["spec", "claimRef"], value: claimRef }];
  const step = patchStep(pv, {
    title: `${release.length > 0 ? "Release" : "Set"} ${describeRef(pv)} ${release.length > 0 ? "with policy" : "to"} Delete`,
    reason: "This lets the provisioner destroy the disk. Deleting the PV instead would leave the disk behind.",
    preconditions: guards,
    expect: [
      policyIs(policy),
      phaseIs(phase),
      { path: ["spec", "claimRef", "uid"], value: pv.spec.claimRef?.uid ?? null },
      NOT_KEPT,
    ],
    edits: [...release, { op: "set", ...policyIs("Delete") }],
    done: [],
  });
  return [step, ...waits];
}

/** Destroys the storage behind a PV that has no claim, and sees both go. The caller puts the safety copy first. */
export function destroyPvSteps(unclaimed: UnclaimedPv, by: "provisioner" | "cloud", inventory: Inventory): StepDraft[] {
  const { volume, pv, preconditions } = unclaimed;
  const disk = liveDiskOf(volume, inventory);
  if (by === "provisioner" || !disk) return throughProvisioner(unclaimed, inventory);
  return [
    deleteDiskStep(disk, {
      reason: "No provisioner will do it. The disk is deleted before its PV, so that a failure leaks nothing.",
      preconditions: [...preconditions, ownsItsDisk({ target: refOf(pv) })],
    }),
    dropRecordStep(unclaimed, "Its disk is gone, so only the PV is left."),
  ];
}
