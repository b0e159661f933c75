import { quote } from "shlex";
import { z } from "zod";
import type { Inventory } from "@/server/inventory/inventory";
import { savePv, type KeptClaim, type SavedPv } from "@/server/inventory/kept-records";
import { ownerRef } from "@/server/inventory/owners";
import type { Edit } from "@/server/model/act";
import type { JsonObject } from "@/server/model/json";
import type { KubeObject } from "@/server/model/kubernetes/object";
import {
  CLAIM_PROTECTION,
  Claims,
  PersistentVolumes,
  PROVISIONER_FINALIZER,
  PV_PROTECTION,
  type Claim,
} from "@/server/model/kubernetes/storage";
import { describeRef, refOf, type Ref } from "@/server/model/ref";
import { capitalize, listOf } from "@/server/model/words";
import { storedRef, strings } from "../arguments";
import { defineCheck, goneOrReplaced, met, pending, storable } from "../check";
import { hasFields, isGone } from "../parts/checks";
import { claimRefFor, createClaimStep } from "../parts/saved-claim";
import { patchStep, phaseIs, policyIs } from "../parts/steps";
import type { StepDraft } from "../playbook";
import { printField } from "../shell/kubectl";

export const group = "replace";

/** These guard the data against the record's removal, which Retain and the new record now do. */
export function guardsOf({ finalizers }: Pick<KubeObject, "finalizers">): string[] {
  return finalizers.filter(
    (each) => each === CLAIM_PROTECTION || each === PV_PROTECTION || each.startsWith("external-attacher/"),
  );
}

export const heldOnlyBy = defineCheck({
  type: "held-only-by",
  args: z.object({ target: storedRef, finalizers: strings }),
  text: ({ target, finalizers }) => `${capitalize(describeRef(target))} has no finalizer but ${listOf(finalizers)}.`,
  judge({ target, finalizers }, inventory) {
    const object = inventory.resolve<KubeObject>(target);
    if (!object) return goneOrReplaced(target);
    const others = object.finalizers.filter((each) => !finalizers.includes(each));
    const hint = others.includes(PROVISIONER_FINALIZER) ? " Its provisioner may not be running." : "";
    return others.length > 0
      ? pending(`${capitalize(describeRef(target))} still has ${listOf(others)}.${hint}`)
      : met();
  },
  shell({ target, finalizers }, kubectl) {
    const seen = printField(kubectl(target.source), target, ["metadata", "finalizers[*]"]);
    const allowed = finalizers.map((each) => `-e ${quote(each)}`).join(" ");
    return `seen=$(${seen}) && ! tr ' ' '\\n' <<< "$seen" | grep -vxF ${allowed} >/dev/null`;
  },
});

export function awaitProvisionerStep(pv: KubeObject): StepDraft {
  return {
    title: `Wait until the provisioner removes its finalizer from ${describeRef(pv)}`,
    reason:
      "It drops its finalizer once the policy is Retain. Until then the PV could not be replaced, so its other finalizers stay.",
    target: refOf(pv),
    done: [heldOnlyBy({ target: pv, finalizers: guardsOf(pv) })],
    waitsFor: "the provisioner to drop its finalizer",
  };
}

/** `create` as a dry run, for while the old object is still there. */
export function trialStep({ act, target }: StepDraft): StepDraft[] {
  if (act?.type !== "create") return [];
  const reason = "A dry run. If a role or a policy refuses it, the run stops while the old object is still there.";
  return [
    {
      title: `Check that a new ${describeRef(target)} would be accepted`,
      reason,
      target,
      act: { ...act, dryRun: true },
    },
  ];
}

export function letGoStep(object: KubeObject, finalizers: string[]): StepDraft {
  return patchStep(object, {
    title: `Let the old ${describeRef(object)} be deleted, by removing ${listOf(finalizers)}`,
    reason:
      "A delete cannot be called off, so the object is deleted and created again. The disk stays attached and mounted meanwhile.",
    group,
    preconditions: [heldOnlyBy({ target: object, finalizers })],
    edits: finalizers.map((match): Edit => ({ op: "remove-items", path: ["metadata", "finalizers"], match })),
    done: [isGone({ target: object })],
    waitsFor: `${describeRef(object)} to be deleted`,
    deadlineSeconds: 300,
  });
}

export function recreatePvStep(pv: SavedPv, claim: Claim): StepDraft {
  const { source, namespace, name, uid, deletedAt } = claim;
  const target: Ref = { source, kind: PersistentVolumes.kind, name: pv.name };
  const claimRef = { apiVersion: "v1", kind: Claims.kind, namespace, name, uid: deletedAt === null ? uid : undefined };
  const { spec, ...metadata } = { ...savePv(pv), finalizers: guardsOf(pv) };
  const manifest = {
    apiVersion: "v1",
    kind: PersistentVolumes.kind,
    metadata,
    spec: { ...spec, claimRef, persistentVolumeReclaimPolicy: "Retain" },
  };
  return {
    title: `Create PV ${pv.name} again`,
    reason: "It has the same name and the same disk, and is reserved for the same PVC.",
    target,
    group,
    act: { type: "create", target, manifest: storable(manifest) as unknown as JsonObject },
    done: [hasFields({ target, expect: [policyIs("Retain")] })],
    waitsFor: "the PV to be there",
  };
}

/** Its target is the record that outlasts the other, from which a run that stopped before it is planned again. */
export function awaitBoundStep(claim: Claim, pvName: string): StepDraft {
  const pv: Ref = { source: claim.source, kind: PersistentVolumes.kind, name: pvName };
  const staying = claim.deletedAt === null;
  return {
    title: `Wait until ${describeRef(claim)} and its PV are bound again`,
    reason: "The PV controller binds the two at its next pass.",
    target: staying ? refOf(claim) : pv,
    done: [pv, staying ? claim : refOf({ ...claim, uid: undefined })].map((target) =>
      hasFields({ target, expect: [phaseIs("Bound")] }),
    ),
    waitsFor: "the PVC to be bound again",
  };
}

/** An owner that is gone would have the new claim collected at once. */
export function recreateClaimStep(
  { claim, owners }: KeptClaim,
  pv: Pick<Ref, "source" | "name">,
  inventory: Inventory,
): StepDraft {
  const owned = claimRefFor(pv.source, claim);
  const ownerReferences = owners.filter(
    (owner) =>
      inventory.optional(() => inventory.resolve<KubeObject>(ownerRef(inventory, owned, owner)))?.deletedAt === null,
  );
  const saved = { ...claim, ...(ownerReferences.length > 0 && { ownerReferences }) };
  const reason = "It has the same name, so its pods carry on as they are.";
  return createClaimStep(pv.source, saved, { volumeName: pv.name }, { reason, group });
}
