import type { Registry } from "@/server/extension-points/registry";
import { volumeOfPv } from "@/server/inventory/chains/kubernetes";
import { freedBy } from "@/server/inventory/cost";
import { outrunsItsReclaim } from "@/server/inventory/delete-blockers";
import { handleOfPv } from "@/server/inventory/disk-handles";
import type { Inventory } from "@/server/inventory/inventory";
import { quarantineOf } from "@/server/inventory/quarantine";
import { hasUnseenPv } from "@/server/inventory/scope";
import type { Remedy } from "@/server/model/finding";
import {
  PersistentVolumes,
  PROVISIONED_BY,
  reclaimPolicyOf,
  type Claim,
  type PersistentVolume,
} from "@/server/model/kubernetes/storage";
import { Pods } from "@/server/model/kubernetes/workloads";
import type { Check, Choice } from "@/server/model/plan";
import { describeRef, refOf } from "@/server/model/ref";
import { chainOf, type Holder, type Volume } from "@/server/model/volume";
import { formatBytes } from "@/server/model/words";
import { snapshotGuards, snapshotWarnings } from "../parts/backends";
import { hasFields, isGone } from "../parts/checks";
import { typedName } from "../parts/confirmations";
import { diskIsFree, liveDiskOf } from "../parts/disks";
import {
  awaitReclaimed,
  destroyPvSteps,
  dropRecordStep,
  reclaimMethodOf,
  NOT_KEPT,
  retainStep,
  type ReclaimMethod,
} from "../parts/disposal";
import { overrulesOf } from "../parts/overrules";
import { takesOnlyClaims } from "../parts/pod-effects";
import { noClaimHasReturned, returnConsent, returnedClaimOf } from "../parts/returned-claim";
import { safetyCopyOf } from "../parts/safety-copy";
import { deleteStep, phaseIs, policyIs, type StepDetails } from "../parts/steps";
import { isUnwanted, ownsItsDisk } from "../parts/volume-checks";
import { refusal, type PlanDraft, type StepDraft } from "../playbook";
import type { Deleter, DeleteRequest } from "./deleter";
import { reviewHolders } from "./holder-review";

/**
 * Finished pods go first: each would hold the claim in Terminating. A pod that owns the claim takes it along, so all
 * are one group, and the claim's checks come before the first of them.
 */
export function deleteClaimSteps(
  claim: Claim,
  overruled: Holder[],
  unwanted: Check,
  details: StepDetails,
): StepDraft[] {
  const pods = overruled.flatMap(({ ref }) => (ref?.kind === Pods.kind ? ref : []));
  const expect = [
    { path: ["spec", "volumeName"], value: claim.spec.volumeName ?? null },
    { path: ["status", "phase"], value: claim.status.phase ?? null },
    NOT_KEPT,
  ];
  const preconditions = [
    unwanted,
    ...(details.preconditions ?? []),
    ...pods.map((pod) => takesOnlyClaims({ target: pod, known: [claim.uid] })),
  ];
  if (pods.length === 0) return [deleteStep(claim, { ...details, expect, preconditions })];
  const group = `release-${claim.uid}`;
  return [
    ...pods.map((pod, i) =>
      deleteStep(pod, {
        reason: "A finished pod keeps its PVC from being deleted.",
        preconditions: i === 0 ? [...preconditions, hasFields({ target: claim, expect })] : [],
        group,
      }),
    ),
    deleteStep(claim, { ...details, preconditions: [], group }),
  ];
}

function removalSteps(
  volume: Volume,
  pv: PersistentVolume,
  by: ReclaimMethod["by"],
  overruled: Holder[],
  guards: Check[],
  inventory: Inventory,
): StepDraft[] {
  const { claim, head } = volume;
  const unwanted = isUnwanted({ target: head, ...overrulesOf(overruled) });
  const policy = reclaimPolicyOf(pv);

  if (claim && by === "provisioner" && policy === "Delete") {
    const disk = liveDiskOf(volume, inventory);
    const preconditions = [
      hasFields({ target: pv, expect: [policyIs("Delete")] }),
      ownsItsDisk({ target: pv }),
      ...snapshotGuards(volume, inventory),
      ...(disk ? [diskIsFree({ target: disk })] : []),
    ];
    const reason = "Its PV has policy Delete, so this lets the provisioner destroy the disk.";
    return [
      ...deleteClaimSteps(claim, overruled, unwanted, { reason, preconditions }),
      ...awaitReclaimed(volume, pv, inventory),
    ];
  }

  const retain = claim || by !== "provisioner" ? retainStep(pv, [unwanted]) : [];
  const goesByItself = pv.deletedAt !== null;
  const release = claim
    ? deleteClaimSteps(claim, overruled, unwanted, {
        reason: "The PVC is deleted before its PV. The other order can leak the disk.",
        preconditions: [hasFields({ target: pv, expect: [policyIs("Retain")] })],
        done: [
          isGone({ target: claim }),
          goesByItself ? isGone({ target: pv }) : hasFields({ target: pv, expect: [phaseIs("Released")] }),
        ],
        waitsFor: `${describeRef(claim)} to be deleted, and its PV to be ${goesByItself ? "deleted too" : "Released"}`,
      })
    : [];
  if (goesByItself) return [...retain, ...release];
  const unclaimed = {
    volume,
    pv,
    phase: claim ? "Released" : (pv.status.phase ?? "Available"),
    policy: retain.length > 0 ? ("Retain" as const) : policy,
    preconditions: [isUnwanted({ target: pv, ...overrulesOf(overruled) }), ...guards],
  };
  return [
    ...retain,
    ...release,
    ...(by === "nobody" ? [dropRecordStep(unclaimed)] : destroyPvSteps(unclaimed, by, inventory)),
  ];
}

/** A PV that is being deleted goes with its claim, so nothing can be done to it afterwards. */
function reclaimMethodFor(volume: Volume, pv: PersistentVolume, inventory: Inventory): ReclaimMethod {
  const reclaimMethod = reclaimMethodOf(volume, pv, inventory);
  if (pv.deletedAt === null || reclaimMethod.by === "nobody") return reclaimMethod;
  if (reclaimPolicyOf(pv) === "Delete" && !outrunsItsReclaim(pv)) return { by: "provisioner" };
  const why = `PV ${pv.name} was deleted before its PVC, so it would disappear with the PVC and leave its disk behind.`;
  return { by: "nobody", why, stuck: true };
}

function storageName(pv: PersistentVolume, registry: Registry): string {
  const { csi, nfs, local, hostPath } = pv.spec;
  return (
    handleOfPv(pv, registry)?.id ??
    csi?.volumeHandle ??
    (nfs && `${nfs.server}:${nfs.path}`) ??
    (local ?? hostPath)?.path ??
    "its storage"
  );
}

function freeingWarnings(volume: Volume, pv: PersistentVolume, inventory: Inventory): string[] {
  const unread = inventory.peers(pv, "kubernetes").filter((cluster) => !cluster.hasRead(PersistentVolumes));
  return [
    ...snapshotWarnings(volume, inventory),
    ...unread.map(
      ({ source }) =>
        `The PVs of ${source} could not be read, so Unberth cannot tell whether one of them uses this disk.`,
    ),
    ...(liveDiskOf(volume, inventory) || volume.backend
      ? []
      : ["No connected source can see the disk itself. Unberth has to trust the provisioner that it was deleted."]),
    ...(PROVISIONED_BY in pv.annotations || liveDiskOf(volume, inventory)
      ? []
      : ["This PV was not made by a provisioner. Whether its driver deletes it depends on the driver."]),
  ];
}

export function planVolumeDelete(
  volume: Volume,
  { options, planId, stopped, policy }: DeleteRequest,
  inventory: Inventory,
): PlanDraft {
  const { head, claim, pv } = volume;
  const title = `Delete ${describeRef(head)}`;
  if ((claim ?? pv)?.deletedAt != null) {
    return refusal(title, {
      message: "It is already being deleted.",
      remedy: { playbook: "unblock-delete", target: refOf(head), title: "Unblock the delete" },
    });
  }
  const { overruled, ...holderReview } = reviewHolders(volume, options, inventory);
  const unwanted = isUnwanted({ target: head, ...overrulesOf(overruled) });
  const base = { ...holderReview, title, locks: chainOf(volume) };
  if (claim && hasUnseenPv(inventory.at(claim), claim)) {
    const request = { wanted: options.safetyCopy, planId, preconditions: [unwanted] };
    const copy = safetyCopyOf(volume, request, inventory);
    const reason = "If its PV has policy Delete, as most have, this lets the provisioner destroy the disk.";
    // Safety rule 6: the disk cannot be seen to go, so the plan frees nothing.
    return {
      ...base,
      summary: `Deletes the PVC. Unberth cannot read its PV, so assume that this destroys its data${volume.bytes ? ` (${formatBytes(volume.bytes)})` : ""}.`,
      undo: copy.undo,
      steps: [...copy.steps, ...deleteClaimSteps(claim, overruled, unwanted, { reason })],
      choices: [...holderReview.choices, ...copy.choices],
      warnings: [
        ...holderReview.warnings,
        `If PV ${claim.spec.volumeName} has policy Retain, it stays, with its disk and its cost, until an admin of the cluster deletes it. The run cannot see which happens, and counts no savings.`,
      ],
      confirmations: [typedName(head, "Assume that its data will be destroyed.")],
    };
  }
  if (!pv && claim?.status.phase === "Bound")
    return refusal(title, {
      message: `It says that it is bound to PV ${claim.spec.volumeName}, and Unberth sees no such binding, so it cannot tell what a delete would destroy.`,
    });
  if (!pv) {
    const steps = claim
      ? deleteClaimSteps(claim, overruled, unwanted, {
          reason: "It is bound to no volume, so only the request is removed.",
        })
      : [];
    const undo = { possible: true, text: "No data is destroyed. The PVC's manifest is kept in the audit trail." };
    return {
      ...base,
      summary: "Deletes a PVC that has no volume, so no data is lost.",
      undo,
      steps,
      confirmations: [typedName(head, "The PVC will be removed.")],
    };
  }

  const reclaimMethod = reclaimMethodFor(volume, pv, inventory);
  const by = options.keepDisk ? "nobody" : reclaimMethod.by;
  const binned = quarantineOf(volume) !== undefined;
  const returned = binned ? returnedClaimOf(pv, inventory) : undefined;
  const guards = binned ? [noClaimHasReturned({ target: pv, known: returned?.uid })] : [];
  const asked = returned ? [returnConsent(returned)] : [];
  const steps = removalSteps(volume, pv, by, overruled, guards, inventory);
  const objects = claim ? "the PVC and its PV" : "the PV";
  const keepChoice: Choice = {
    type: "toggle",
    option: "keepDisk",
    label: "Keep the disk, and delete only the Kubernetes objects",
    help: "The data stays, and so does its cost.",
    value: options.keepDisk,
  };
  const choices = [
    ...holderReview.choices,
    ...(reclaimMethod.by !== "nobody" || reclaimMethod.stuck ? [keepChoice] : []),
  ];

  if (by === "nobody") {
    const unasked = reclaimMethod.by === "nobody" && !options.keepDisk ? reclaimMethod : undefined;
    return {
      ...base,
      summary: `Deletes ${objects} from the cluster. The data stays on ${storageName(pv, inventory.registry)}.`,
      undo: { possible: true, text: "The data is not touched. The manifests are kept in the audit trail." },
      steps,
      choices,
      blockers: [
        ...holderReview.blockers,
        ...(unasked?.stuck
          ? [
              {
                message: `${unasked.why} ${pv.deletedAt === null ? "Connect that cloud" : "Rescue the PV"}, or choose to keep the disk.`,
              },
            ]
          : []),
      ],
      warnings: [
        ...(unasked && !unasked.stuck ? [`The storage is not freed. ${unasked.why}`] : []),
        ...holderReview.warnings,
      ],
      confirmations: [typedName(head, "It will be deleted from the cluster, and its data stays."), ...asked],
    };
  }

  const copy = safetyCopyOf(
    volume,
    { wanted: options.safetyCopy, planId, stopped, preconditions: [unwanted], madeAhead: policy?.snapshot },
    inventory,
  );
  return {
    ...base,
    summary: `Deletes ${objects}, and destroys ${storageName(pv, inventory.registry)}${volume.bytes ? ` (${formatBytes(volume.bytes)})` : ""} with all its data. No running pod is stopped.`,
    undo: copy.undo,
    steps: [...copy.steps, ...steps],
    choices: [...choices, ...copy.choices],
    warnings: [...holderReview.warnings, ...freeingWarnings(volume, pv, inventory)],
    confirmations: [typedName(head), ...asked],
    frees: freedBy([volume], inventory),
  };
}

export const pvDeleter: Deleter<PersistentVolume> = {
  kind: PersistentVolumes,
  plan(pv, request, inventory) {
    const volume = volumeOfPv(pv, inventory);
    if (!volume.claim) return planVolumeDelete(volume, request, inventory);
    const remedy: Remedy = { playbook: "delete-orphan", target: refOf(volume.claim), title: "Delete the PVC instead" };
    return refusal(`Delete ${describeRef(pv)}`, {
      message: `It is bound to ${describeRef(volume.claim)}. Deleting a PV before its PVC can leak the disk.`,
      remedy,
    });
  },
};
