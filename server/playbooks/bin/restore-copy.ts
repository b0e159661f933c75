import type { z } from "zod";
import type { Inventory } from "@/server/inventory/inventory";
import { claimSavedOn, asSafetyCopy, type SafetyCopy, type SavedClaim } from "@/server/inventory/safety-copies";
import { isOutOfSight } from "@/server/inventory/scope";
import { DiskCopies, type DiskCopy } from "@/server/model/cloud";
import { Fault } from "@/server/model/fault";
import { valueAt } from "@/server/model/json";
import { AttributesClasses } from "@/server/model/kubernetes/classes";
import { SnapshotContents, Snapshots, type Snapshot } from "@/server/model/kubernetes/snapshots";
import { StorageClasses, type StorageClass } from "@/server/model/kubernetes/storage";
import { parseQuantity } from "@/server/model/quantity";
import { describeRef, type Ref } from "@/server/model/ref";
import { hasFields } from "../parts/checks";
import { claimNameChoice, createClaimStep, obstaclesTo } from "../parts/saved-claim";
import { definePlaybook, refusal, targetOf, type PlanDraft, type PlanRequest } from "../playbook";
import { fromCloud, restoreCopyOptions } from "./restore-from-cloud";

type Request = PlanRequest<z.output<typeof restoreCopyOptions>>;

const UNDO = { possible: true, text: "Nothing that exists is changed, and the copy stays." };

function whyNotProvisioned(
  snapshot: Snapshot,
  { spec }: SavedClaim,
  storageClass: StorageClass | undefined,
  inventory: Inventory,
): string[] {
  if (!storageClass) return ["Its StorageClass is gone, so nothing could provision the new disk."];
  const { name, provisioner } = storageClass;
  const cluster = inventory.at(snapshot);
  const content = snapshot.status.boundVolumeSnapshotContentName ?? "";
  const driver = inventory.optional(() => cluster.get(SnapshotContents, content))?.spec.driver ?? provisioner;
  // Kubernetes hands the work of its built-in provisioners to a CSI driver of another name.
  if (driver !== provisioner && !provisioner.startsWith("kubernetes.io/"))
    return [`StorageClass ${name} now uses ${provisioner}, which cannot read a snapshot of ${driver}.`];
  const attributes = spec.volumeAttributesClassName;
  return typeof attributes === "string" && attributes && !cluster.get(AttributesClasses, attributes)
    ? [`Its VolumeAttributesClass ${attributes} is gone, and the provisioner would wait for it. Create it again first.`]
    : [];
}

function fromSnapshot(snapshot: Snapshot, { options }: Request, inventory: Inventory): Omit<PlanDraft, "title"> {
  const saved = claimSavedOn(snapshot);
  if (!saved)
    return refusal("", {
      message: "The snapshot no longer holds its PVC's manifest. Create a PVC from it by hand.",
    });
  const { restoreSize } = snapshot.status;
  const asked = valueAt(saved.spec, ["resources", "requests", "storage"]) as string | undefined;
  // A PV may be larger than its claim asked for, and the provisioner refuses less than the snapshot's size.
  const grown = restoreSize && (parseQuantity(restoreSize) ?? 0) > (parseQuantity(asked) ?? 0) ? restoreSize : null;
  const claim = {
    ...saved,
    namespace: snapshot.namespace ?? "",
    name: options.claimName ?? saved.name,
    spec: grown ? { ...saved.spec, resources: { requests: { storage: grown } } } : saved.spec,
  };
  const cluster = inventory.at(snapshot);
  const isUnseen = isOutOfSight(cluster, StorageClasses);
  const storageClass = isUnseen ? undefined : cluster.get(StorageClasses, saved.spec.storageClassName as string);
  const waitsForPod = storageClass?.volumeBindingMode === "WaitForFirstConsumer";
  const dataSource = { apiGroup: Snapshots.group ?? "", kind: Snapshots.kind, name: snapshot.name };
  const step = createClaimStep(
    snapshot.source,
    claim,
    { dataSource },
    { reason: "The provisioner makes a new disk from the snapshot.", deadlineSeconds: 3600 },
  );
  return {
    summary: "Creates the PVC again, on a new disk made from the snapshot.",
    undo: UNDO,
    steps: [waitsForPod || isUnseen ? { ...step, done: [hasFields({ target: step.target, expect: [] })] } : step],
    blockers: [
      ...obstaclesTo(snapshot.source, claim, inventory),
      ...(isUnseen ? [] : whyNotProvisioned(snapshot, saved, storageClass, inventory)).map((message) => ({ message })),
    ],
    warnings: [
      ...(grown
        ? [`The PVC asked for ${asked}. The new one asks for ${grown}, which is the size of the snapshot.`]
        : []),
      ...(waitsForPod
        ? [
            "Its StorageClass waits for a pod, so the PVC stays Pending until one uses it. Keep the snapshot until then.",
          ]
        : []),
      ...(isUnseen
        ? [
            "Unberth cannot read its StorageClass, which may wait for a pod. So the run ends once the PVC is made. Keep the snapshot until the PVC is Bound.",
          ]
        : []),
    ],
    choices: [claimNameChoice(claim)],
  };
}

export function safetyCopyAt(target: Ref, inventory: Inventory): SafetyCopy {
  const copy = asSafetyCopy(targetOf(inventory, target), inventory);
  if (!copy) throw new Fault("bad-input", `${describeRef(target)} is not a safety copy that Unberth made.`);
  return copy;
}

/** Brings back what was deleted with a safety copy: the disk, and its PV and claim where it had them. */
export const restoreCopy = definePlaybook({
  id: "restore-copy",
  options: restoreCopyOptions,
  plan(request, inventory) {
    const { fact, of, state } = safetyCopyAt(request.target, inventory);
    const title = `Restore ${of} from its safety copy`;
    if (state !== "usable") return refusal(title, { message: `The copy is not usable: its state is ${state}.` });
    return {
      ...(fact.kind === DiskCopies.kind
        ? { ...fromCloud(fact as DiskCopy, request, inventory), undo: UNDO }
        : fromSnapshot(fact as Snapshot, request, inventory)),
      title,
    };
  },
});
