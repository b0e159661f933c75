import { z } from "zod";
import { isRetired } from "@/server/inventory/peers";
import type { Inventory } from "@/server/inventory/inventory";
import {
  claimSavedOn,
  asSafetyCopy,
  CopyOrigins,
  type SafetyCopy,
  type SavedClaim,
} from "@/server/inventory/safety-copies";
import { DiskCopies, type DiskCopy } from "@/server/model/cloud";
import { Fault } from "@/server/model/fault";
import { valueAt } from "@/server/model/json";
import { AttributesClasses } from "@/server/model/kubernetes/classes";
import { SnapshotContents, Snapshots, type Snapshot } from "@/server/model/kubernetes/snapshots";
import { PersistentVolumes, StorageClasses, type StorageClass } from "@/server/model/kubernetes/storage";
import { parseQuantity } from "@/server/model/quantity";
import { describeRef, type Ref } from "@/server/model/ref";
import { hasFields } from "../parts/checks";
import { claimNameChoice, createClaimStep, obstaclesTo } from "../parts/saved-claim";
import { tokenOf } from "../parts/token";
import { definePlaybook, refusal, targetOf, type PlanDraft, type PlanRequest, type StepDraft } from "../playbook";
import { restoreOptions } from "./restore";
import { createsRestoredPv, diskIsRestored, restoreDiskStep } from "./restored-disk";

const options = restoreOptions.extend({ diskOnly: z.boolean().default(false) });

type Request = PlanRequest<z.output<typeof options>>;

const UNDO = { possible: true, text: "Nothing that exists is changed, and the copy stays." };

/** A restore that is planned again goes on with the disk that it made, unless that has failed or gone. */
function restoreKey({ source }: DiskCopy, { planId, stopped }: Request, inventory: Inventory): string {
  const step = stopped?.plan.steps.find(({ act }) => act?.type === "restore-disk");
  if (step?.act?.type !== "restore-disk") return planId;
  const { state } = diskIsRestored.judge({ source, key: step.act.key }, inventory);
  return state === "met" || (state === "pending" && stopped?.unfinished.includes(step)) ? step.act.key : planId;
}

function fromCloud(copy: DiskCopy, request: Request, inventory: Inventory): Omit<PlanDraft, "title"> {
  const { options } = request;
  const origin = inventory.recall(CopyOrigins, copy.key ?? "");
  const restored = { source: copy.source, key: restoreKey(copy, request, inventory) };
  const diskStep = restoreDiskStep(copy, origin, restored);
  const cluster = origin?.pv && inventory.source(origin.pv.source);
  const reachable =
    cluster?.live && (cluster.identity ?? null) === origin?.pv?.identity && !isRetired(cluster.id, inventory);
  const diskOnly = options.diskOnly || !reachable;
  const choices = reachable
    ? [{ type: "toggle" as const, option: "diskOnly", label: "Restore only the disk", value: options.diskOnly }]
    : [];
  if (!origin?.pv || diskOnly) {
    const warnings =
      origin?.pv && !reachable
        ? [`Its cluster, ${origin.pv.source}, is no longer connected, so no PV or claim is made.`]
        : [];
    return { summary: "Makes a new disk from the copy.", undo: UNDO, steps: [diskStep], warnings, choices };
  }

  const {
    source,
    labels,
    annotations,
    spec: { claimRef, ...spec },
  } = origin.pv;
  const claim = origin.claim && { ...origin.claim, name: options.claimName ?? origin.claim.name };
  const target = { source, kind: PersistentVolumes.kind, name: `restored-${tokenOf(restored.key)}` };
  // With no claimRef, any claim could take the data.
  const { namespace, name } = claim ?? ((claimRef ?? {}) as { namespace?: string; name?: string });
  const reserved = {
    ...spec,
    ...(name && { claimRef: { namespace: namespace ?? "", name } }),
    ...(!claim && { persistentVolumeReclaimPolicy: "Retain" }),
  };
  const pvStep: StepDraft = {
    title: `Create ${describeRef(target)}`,
    reason: name
      ? `It is reserved for claim ${namespace}/${name}, so that no other can take the data.`
      : "It is the old PV, on the new disk.",
    target,
    select: createsRestoredPv({
      ...restored,
      target,
      metadata: { name: target.name, labels, annotations },
      spec: reserved,
    }),
    done: [hasFields({ target, expect: [] })],
  };
  const claimSteps = claim
    ? [
        createClaimStep(
          source,
          claim,
          { volumeName: target.name },
          { reason: "It names the new PV, so it can bind to no other." },
        ),
      ]
    : [];
  return {
    summary: `Makes a new disk from the copy, and a PV${claim ? " and the claim" : ""} in ${source}.`,
    undo: UNDO,
    steps: [diskStep, pvStep, ...claimSteps],
    blockers: claim ? obstaclesTo(source, claim, inventory) : [],
    choices: [...(claim ? [claimNameChoice(claim)] : []), ...choices],
  };
}

function whyNotProvisioned(
  snapshot: Snapshot,
  { spec }: SavedClaim,
  storageClass: StorageClass | undefined,
  inventory: Inventory,
): string[] {
  if (!storageClass) return ["Its storage class is gone, so nothing could provision the new disk."];
  const { name, provisioner } = storageClass;
  const cluster = inventory.at(snapshot);
  const content = snapshot.status.boundVolumeSnapshotContentName ?? "";
  const driver = inventory.optional(() => cluster.get(SnapshotContents, content))?.spec.driver ?? provisioner;
  // Kubernetes hands the work of its built-in provisioners to a CSI driver of another name.
  if (driver !== provisioner && !provisioner.startsWith("kubernetes.io/"))
    return [`Storage class ${name} now uses ${provisioner}, which cannot read a snapshot of ${driver}.`];
  const attributes = spec.volumeAttributesClassName;
  return typeof attributes === "string" && attributes && !cluster.get(AttributesClasses, attributes)
    ? [`Its VolumeAttributesClass ${attributes} is gone, and the provisioner would wait for it. Create it again first.`]
    : [];
}

function fromSnapshot(snapshot: Snapshot, { options }: Request, inventory: Inventory): Omit<PlanDraft, "title"> {
  const saved = claimSavedOn(snapshot);
  if (!saved)
    return refusal("", {
      message: "The snapshot no longer holds its claim's manifest. Create a claim from it by hand.",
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
  const storageClass = inventory.at(snapshot).get(StorageClasses, saved.spec.storageClassName as string);
  const waitsForPod = storageClass?.volumeBindingMode === "WaitForFirstConsumer";
  const dataSource = { apiGroup: Snapshots.group ?? "", kind: Snapshots.kind, name: snapshot.name };
  const step = createClaimStep(
    snapshot.source,
    claim,
    { dataSource },
    { reason: "The provisioner makes a new disk from the snapshot.", deadlineSeconds: 3600 },
  );
  return {
    summary: "Creates the claim again, on a new disk made from the snapshot.",
    undo: UNDO,
    steps: [waitsForPod ? { ...step, done: [hasFields({ target: step.target, expect: [] })] } : step],
    blockers: [
      ...obstaclesTo(snapshot.source, claim, inventory),
      ...whyNotProvisioned(snapshot, saved, storageClass, inventory).map((message) => ({ message })),
    ],
    warnings: [
      ...(grown
        ? [`The claim asked for ${asked}. The new one asks for ${grown}, which is the size of the snapshot.`]
        : []),
      ...(waitsForPod
        ? ["Its class waits for a pod, so the claim stays Pending until one uses it. Keep the snapshot until then."]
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
  options,
  plan(request, inventory) {
    const { fact, of, state } = safetyCopyAt(request.target, inventory);
    const title = `Restore ${of} from its safety copy`;
    if (state !== "usable") return refusal(title, { message: `The copy is not usable: its state is ${state}.` });
    return {
      ...(fact.kind === DiskCopies.kind
        ? fromCloud(fact as DiskCopy, request, inventory)
        : fromSnapshot(fact as Snapshot, request, inventory)),
      title,
    };
  },
});
