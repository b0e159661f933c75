import type { Backend } from "@/server/extension-points/backend";
import { blockerOfBackend, pvsOfBackendVolume } from "@/server/inventory/backends";
import { volumeOf } from "@/server/inventory/chains";
import type { Inventory } from "@/server/inventory/inventory";
import type { Remedy } from "@/server/model/finding";
import type { KubeObject } from "@/server/model/kubernetes/object";
import { describeRef, refOf } from "@/server/model/ref";
import { formatBytes } from "@/server/model/words";
import type { Deleter, DeleteRequest } from "../core/deleter";
import { reviewHolders } from "../core/holder-review";
import type { Unblocker } from "../core/unblocker";
import { dropBackendRecord, snapshotGuards, snapshotWarnings } from "../parts/backends";
import { typedName } from "../parts/confirmations";
import { NOT_KEPT } from "../parts/disposal";
import { overrulesOf } from "../parts/overrules";
import { deleteStep } from "../parts/steps";
import { isUnwanted } from "../parts/volume-checks";
import { refusal, type PlanDraft } from "../playbook";

const NO_UNDO = { possible: false, text: "This cannot be undone: no copy of this volume would outlive it." };

function refuseForPv(title: string, object: KubeObject, inventory: Inventory): PlanDraft {
  const [pv] = pvsOfBackendVolume(inventory.at(object), object);
  const remedy: Remedy | undefined = pv && {
    playbook: "delete-orphan",
    target: refOf(pv),
    title: "Delete the PV instead",
  };
  return refusal(title, {
    message: `PV ${pv?.name} uses it, and would lose its data whatever its policy.`,
    remedy,
  });
}

function planDelete(object: KubeObject, { options }: DeleteRequest, inventory: Inventory): PlanDraft {
  const title = `Delete ${describeRef(object)}`;
  const volume = volumeOf(object, inventory);
  if (!volume) return refuseForPv(title, object, inventory);
  if (object.deletedAt !== null)
    return refusal(title, {
      message: "It is already being deleted.",
      remedy: { playbook: "unblock-delete", target: refOf(object), title: "Unblock the delete" },
    });
  if (options.keepDisk)
    return refusal(title, {
      message: "Deleting this object destroys its data. The data cannot be kept without it.",
    });

  const { overruled, ...holderReview } = reviewHolders(volume, options, inventory);
  const blocker = blockerOfBackend(object, inventory.at(object));
  const last = blocker?.forGood && object.finalizers.length > 0 ? dropBackendRecord(object, inventory) : undefined;
  const step = deleteStep(object, {
    reason: last
      ? "This asks for the delete, which no agent is left to carry out."
      : "Its storage system destroys the data, and only then removes the object.",
    preconditions: [isUnwanted({ target: object, ...overrulesOf(overruled) }), ...snapshotGuards(volume, inventory)],
    expect: [NOT_KEPT],
    deadlineSeconds: 600,
    ...(last && { done: [] }),
  });
  return {
    ...holderReview,
    title,
    summary: blocker?.forGood
      ? `Deletes the object, but cannot destroy its data. ${blocker.text}`
      : `Destroys a volume that no PV names${volume.bytes ? ` (${formatBytes(volume.bytes)})` : ""}.`,
    undo: NO_UNDO,
    steps: last ? [step, last.step] : [step],
    blockers: [
      ...holderReview.blockers,
      ...(blocker && !blocker.forGood ? [{ message: `The delete would hang. ${blocker.text}` }] : []),
    ],
    warnings: [...snapshotWarnings(volume, inventory), ...holderReview.warnings],
    confirmations: [typedName(object), ...(last ? [last.confirmation] : [])],
    frees: blocker ? [] : [{ links: [refOf(object)], bytes: volume.bytes ?? 0, monthlyCost: null }],
  };
}

function planUnblock(object: KubeObject, _request: unknown, inventory: Inventory): PlanDraft {
  const title = `Unblock the delete of ${describeRef(object)}`;
  const blocker = blockerOfBackend(object, inventory.at(object));
  if (!blocker?.forGood)
    return refusal(title, {
      message: `${blocker?.text ?? "Its agent is still at work, or failing."} Removing the finalizer would leave the data behind with no record.`,
    });
  if (!volumeOf(object, inventory)) return refuseForPv(title, object, inventory);
  const { step, confirmation } = dropBackendRecord(object, inventory);
  return {
    title,
    summary: `Deletes the object, but cannot destroy its data. ${blocker.text}`,
    undo: NO_UNDO,
    steps: [step],
    confirmations: [typedName(object, "The object will be deleted, and its data left behind."), confirmation],
  };
}

export function backendDeleter({ volumes }: Backend): Deleter<KubeObject> {
  return { kind: volumes, plan: planDelete };
}

export function backendUnblocker({ volumes }: Backend): Unblocker<KubeObject> {
  return { kind: volumes, plan: planUnblock };
}
