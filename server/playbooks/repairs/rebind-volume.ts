import { z } from "zod";
import type { Inventory, Scope } from "@/server/inventory/inventory";
import { claimsNaming, pvsSharingDisk } from "@/server/inventory/links";
import { movedOn } from "@/server/inventory/moves";
import type { SavedClaim } from "@/server/inventory/safety-copies";
import type { JsonObject } from "@/server/model/json";
import { Claims, PersistentVolumes, type Claim, type PersistentVolume } from "@/server/model/kubernetes/storage";
import { QUARANTINE_ANNOTATION } from "@/server/model/marks";
import type { Check } from "@/server/model/plan";
import { parseQuantity } from "@/server/model/quantity";
import { qualifiedName, refOf } from "@/server/model/ref";
import { storable } from "../check";
import { hasFields } from "../parts/checks";
import { retainStep } from "../parts/disposal";
import { claimRefFor, createClaimStep, nameIsFree, obstaclesTo } from "../parts/saved-claim";
import { patchStep, phaseIs, policyIs, type StepDetails } from "../parts/steps";
import { unfinishedSwapOf } from "../parts/unfinished-swap";
import { commonOptions, definePlaybook, refusal, targetOf, type StepDraft } from "../playbook";

const CLAIM_KEY = /^([a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?)\/([a-z0-9](?:[-a-z0-9.]{0,251}[a-z0-9])?)$/;
const CLAIM_REF = ["spec", "claimRef"];

/** The name stays and only the UID goes. With no claimRef at all, any claim could take the data. */
export function reserveStep(
  pv: PersistentVolume,
  { namespace, name }: SavedClaim,
  details: Partial<StepDetails>,
): StepDraft {
  return patchStep(pv, {
    title: `Reserve PV ${pv.name} for PVC ${namespace}/${name}`,
    reason: "Only the old PVC's UID is cleared. A PV with no PVC reference at all is offered to anyone.",
    expect: [policyIs("Retain"), { path: [...CLAIM_REF, "uid"], value: pv.spec.claimRef?.uid ?? null }],
    edits: [
      { op: "set", path: [...CLAIM_REF, "namespace"], value: namespace },
      { op: "set", path: [...CLAIM_REF, "name"], value: name },
      { op: "unset", path: [...CLAIM_REF, "uid"] },
      { op: "unset", path: [...CLAIM_REF, "resourceVersion"] },
    ],
    done: [],
    ...details,
  });
}

/** A claim that was bound before is bound again only by a PV that has its UID. */
function reunionStep(pv: PersistentVolume, claim: Claim, details: Partial<StepDetails>): StepDraft {
  const { namespace = "", name, uid } = claim;
  return patchStep(pv, {
    title: `Point PV ${pv.name} at PVC ${qualifiedName(claim)}`,
    reason: "The PVC is Lost, and the PV controller binds such a PVC by its UID alone.",
    expect: [policyIs("Retain"), { path: [...CLAIM_REF, "uid"], value: pv.spec.claimRef?.uid ?? null }],
    edits: [
      ...Object.entries({ namespace, name, uid }).map(([key, value]) => ({
        op: "set" as const,
        path: [...CLAIM_REF, key],
        value,
      })),
      { op: "unset", path: [...CLAIM_REF, "resourceVersion"] },
    ],
    done: [],
    ...details,
  });
}

export function claimFor({ spec }: PersistentVolume, namespace: string, name: string): SavedClaim {
  const { accessModes, volumeMode, storageClassName = "", volumeAttributesClassName, capacity } = spec;
  const request = storable({
    accessModes,
    volumeMode,
    storageClassName,
    volumeAttributesClassName,
    resources: { requests: capacity },
  });
  return { namespace, name, labels: {}, annotations: {}, spec: request as JsonObject };
}

/** Why a claim that exists could not bind to the PV. A claim's spec cannot be changed. */
function mismatchOf({ spec, status, deletedAt }: Claim, pv: PersistentVolume): string | null {
  if (deletedAt !== null) return "is being deleted";
  if (status.phase === "Bound" || (spec.volumeName && spec.volumeName !== pv.name)) return `has PV ${spec.volumeName}`;
  if ((spec.volumeMode ?? "Filesystem") !== (pv.spec.volumeMode ?? "Filesystem")) return "asks for another volume mode";
  // The controller compares nothing more for a claim that was bound before.
  if (status.phase === "Lost") return spec.volumeName ? null : "is Lost, and names no PV";
  if ((spec.storageClassName ?? "") !== (pv.spec.storageClassName ?? ""))
    return `asks for another StorageClass than ${pv.spec.storageClassName || "none"}`;
  if (spec.accessModes?.some((mode) => !pv.spec.accessModes?.includes(mode)))
    return "asks for an access mode that the PV lacks";
  return (parseQuantity(spec.resources?.requests?.storage) ?? 0) > (parseQuantity(pv.spec.capacity?.storage) ?? 0)
    ? "asks for more than the PV's size"
    : null;
}

function usualClaimOf(pv: PersistentVolume, cluster: Scope): string {
  const waiting = claimsNaming(cluster, pv).find(({ status }) => status.phase !== "Bound");
  const { namespace, name = "" } = waiting ?? pv.spec.claimRef ?? {};
  return qualifiedName({ namespace, name });
}

function bindingSteps(pv: PersistentVolume, wanted: SavedClaim, existing: Claim | undefined): StepDraft[] {
  const ready: Check = existing
    ? hasFields({
        target: existing,
        expect: [{ path: ["spec", "volumeName"], value: existing.spec.volumeName ?? null }],
      })
    : nameIsFree({ target: claimRefFor(pv.source, wanted) });
  const bound = (target: Claim): StepDraft => ({
    title: `Wait until PVC ${qualifiedName(target)} is bound`,
    reason: "The PV controller binds the two.",
    target: refOf(target),
    done: [hasFields({ target, expect: [phaseIs("Bound"), { path: ["spec", "volumeName"], value: pv.name }] })],
    waitsFor: `PVC ${qualifiedName(target)} to be bound`,
  });
  const reason = "It names the PV, so no new volume is provisioned for it.";
  const details = { preconditions: [ready], group: "bind" };
  return [
    ...retainStep(pv),
    existing?.status.phase === "Lost" ? reunionStep(pv, existing, details) : reserveStep(pv, wanted, details),
    existing ? bound(existing) : createClaimStep(pv.source, wanted, { volumeName: pv.name }, { reason, group: "bind" }),
  ];
}

export function sameStorageWarnings(pv: PersistentVolume, inventory: Inventory): string[] {
  return pvsSharingDisk(inventory, pv).map(
    (sharer) => `PV ${sharer.name} uses the same disk. Two writers can corrupt it.`,
  );
}

export const rebindVolume = definePlaybook({
  id: "rebind-volume",
  options: commonOptions.extend({ claim: z.string().trim().default("") }),
  plan({ target, options }, inventory) {
    const pv = targetOf(inventory, target, PersistentVolumes);
    const [cluster, title] = [inventory.at(pv), `Rebind PV ${pv.name}`];
    if (pv.deletedAt !== null) return refusal(title, { message: "It is being deleted, and no PVC can bind to it." });
    const unfinished = unfinishedSwapOf(pv, inventory);
    if (unfinished) return refusal(title, unfinished);
    if (movedOn(pv) && QUARANTINE_ANNOTATION in pv.annotations && pv.status.phase !== "Bound")
      return refusal(title, {
        message: "A move left it in the recycle bin. Move its PVC back, or restore it under another name.",
        remedy: { playbook: "restore-volume", target: refOf(pv), title: "Restore it" },
      });
    if (QUARANTINE_ANNOTATION in pv.annotations)
      return refusal(title, {
        message: "It is in the recycle bin. Restore it from there, which brings back its PVC as it was.",
      });
    if (pv.status.phase === "Bound")
      return refusal(title, { message: "It is Bound. Only a PV that has no PVC can be given one." });

    const key = options.claim || usualClaimOf(pv, cluster);
    const choices = [
      {
        type: "text" as const,
        option: "claim",
        label: "PVC, as namespace/name",
        help: "It is created if it does not exist.",
        value: key,
      },
    ];
    const [, namespace, name] = CLAIM_KEY.exec(key) ?? [];
    if (!namespace || !name)
      return { ...refusal(title, { message: 'Name the PVC as namespace/name, such as "shop/data".' }), choices };

    const [wanted, existing] = [claimFor(pv, namespace, name), cluster.get(Claims, name, namespace)];
    const mismatch = existing && mismatchOf(existing, pv);
    const former = pv.spec.claimRef?.namespace;
    return {
      title: `${title} to PVC ${key}`,
      summary: `${existing ? "The waiting PVC" : "A new PVC"} gets this volume, with its data.`,
      undo: {
        possible: true,
        text: "No data is touched. The PV stays Retain, so deleting the PVC releases it again.",
      },
      steps: bindingSteps(pv, wanted, existing),
      blockers: existing
        ? mismatch
          ? [{ message: `PVC ${key} ${mismatch}. Name another PVC.` }]
          : []
        : obstaclesTo(pv.source, wanted, inventory),
      warnings: [
        ...(former && former !== namespace
          ? [`This gives data from namespace ${former} to namespace ${namespace}.`]
          : []),
        ...sameStorageWarnings(pv, inventory),
      ],
      choices,
    };
  },
});
