import { z } from "zod";
import { volumeOfPv } from "@/server/inventory/chains/kubernetes";
import { driverTraitsOf } from "@/server/inventory/drivers";
import type { Inventory } from "@/server/inventory/inventory";
import { boundClaim, pvsSharingDisk } from "@/server/inventory/links";
import { Fault } from "@/server/model/fault";
import { Namespaces } from "@/server/model/kubernetes/cluster";
import {
  PersistentVolumes,
  reclaimPolicyOf,
  StorageClasses,
  type PersistentVolume,
} from "@/server/model/kubernetes/storage";
import type { Choice } from "@/server/model/plan";
import { describeRef, kindId, qualifiedName, type Ref } from "@/server/model/ref";
import { count } from "@/server/model/words";
import { oneTarget } from "../arguments";
import { defineCheck, failed } from "../check";
import { isMarkedToKeep, nothingKeeps } from "../parts/reasons-to-keep";
import { phaseIs, setPolicyStep } from "../parts/steps";
import { commonOptions, definePlaybook, targetOf, type StepDraft } from "../playbook";

export const policyOption = z.enum(["Retain", "Delete"]);

type Policy = z.output<typeof policyOption>;

const options = commonOptions.extend({
  policy: policyOption.default("Retain"),
  /** With a class as the target: only the PVs of this namespace's claims. */
  namespace: z.string().trim().default(""),
  /** The names of PVs to leave as they are. */
  except: z.array(z.string()).default([]),
});

/** Why Delete would destroy this PV's data at once, or someone else's later. */
export function dangerOfDelete(pv: PersistentVolume, inventory: Inventory): string | null {
  const { phase } = pv.status;
  if (phase === "Released" || phase === "Failed") return `It is ${phase}, so Delete would destroy it at once.`;
  const claim = boundClaim(inventory.at(pv), pv);
  if (pv.deletedAt !== null || claim?.deletedAt != null)
    return `${pv.deletedAt === null ? "Its PVC" : "It"} is terminating, so Delete would destroy it.`;
  if (!claim && pv.spec.claimRef?.uid) return "Its PVC is gone, so Delete would destroy it at once.";
  const [sharer] = pvsSharingDisk(inventory, pv);
  if (sharer) return `It shares its disk with PV ${sharer.name}.`;
  const manager = driverTraitsOf(pv.spec, inventory.registry)?.managedBy;
  if (manager) return `${manager} manages it.`;
  return isMarkedToKeep(volumeOfPv(pv, inventory), inventory) ? "It is marked to be kept." : null;
}

export const maySetDelete = defineCheck({
  type: "may-set-delete",
  args: oneTarget,
  text: ({ target }) =>
    `${describeRef(target)} is not Released, Failed, terminating or kept, and has its disk to itself.`,
  judge({ target }, inventory) {
    const pv = inventory.resolve(target, PersistentVolumes);
    const danger = pv ? dangerOfDelete(pv, inventory) : "It is gone, or another object has its name.";
    return danger ? failed(`${describeRef(target)}: ${danger}`) : nothingKeeps.judge({ target }, inventory);
  },
});

function pvsIn(target: Ref, inventory: Inventory): readonly PersistentVolume[] {
  if (kindId(target) === PersistentVolumes.id) return [targetOf(inventory, target, PersistentVolumes)];
  const byClass = kindId(target) === StorageClasses.id;
  if (!byClass && kindId(target) !== Namespaces.id)
    throw new Fault(
      "bad-input",
      `This playbook takes a PersistentVolume, a StorageClass or a Namespace, not a ${target.kind}.`,
    );
  // A class that has been deleted still has its PVs.
  return inventory
    .at(target)
    .list(PersistentVolumes)
    .filter(({ spec }) => (byClass ? spec.storageClassName : spec.claimRef?.namespace) === target.name);
}

function stepFor(pv: PersistentVolume, to: Policy): StepDraft {
  const common = { from: reclaimPolicyOf(pv), to, lane: pv.name };
  if (to === "Retain") return setPolicyStep(pv, { ...common, reason: "Its disk then stays when its PVC is deleted." });
  return setPolicyStep(pv, {
    ...common,
    reason: "Its disk is then destroyed when its PVC is deleted. Nothing is destroyed now.",
    preconditions: [maySetDelete({ target: pv })],
    expect: [phaseIs(pv.status.phase ?? "Pending"), { path: ["metadata", "deletionTimestamp"], value: null }],
  });
}

export function policyChoice(policy: Policy): Choice {
  const values = [
    { value: "Retain", label: "Retain", help: "The disk stays when its PVC is deleted." },
    { value: "Delete", label: "Delete", help: "The disk is destroyed with its PVC." },
  ];
  return { type: "one", option: "policy", label: "Reclaim policy", value: policy, values };
}

function claimOf({ spec: { claimRef } }: PersistentVolume): string {
  return claimRef?.name ? qualifiedName({ namespace: claimRef.namespace, name: claimRef.name }) : "";
}

/** Past this many, PVs are picked by namespace and not one by one. */
const MOST_LISTED = 200;

export const setReclaimPolicy = definePlaybook({
  id: "set-reclaim-policy",
  options,
  plan({ target, options: { policy, namespace, except } }, inventory) {
    const differing = pvsIn(target, inventory).filter(
      (pv) => reclaimPolicyOf(pv) !== policy && (!namespace || pv.spec.claimRef?.namespace === namespace),
    );
    const judged = differing.map((pv) => ({ pv, danger: policy === "Delete" ? dangerOfDelete(pv, inventory) : null }));
    const refused = judged.filter(({ danger }) => danger);
    const allowed = judged.flatMap(({ pv, danger }) => (danger ? [] : pv));
    const changing = allowed.filter(({ name }) => !except.includes(name));
    const single = kindId(target) === PersistentVolumes.id;
    const exceptions = allowed.map((pv) => ({ value: pv.name, label: claimOf(pv) || pv.name, help: `PV ${pv.name}` }));
    const choices: Choice[] = [policyChoice(policy)];
    if (kindId(target) === StorageClasses.id)
      choices.push({
        type: "text",
        option: "namespace",
        label: "Only in this namespace",
        help: "Leave it empty for all.",
        value: namespace,
      });
    if (!single && allowed.length > 0 && allowed.length <= MOST_LISTED)
      choices.push({
        type: "many",
        option: "except",
        label: "Leave these as they are",
        value: except,
        values: exceptions,
      });
    const nothing =
      refused.length > 0
        ? refused.slice(0, 5).map(({ pv, danger }) => `PV ${pv.name} is not set to Delete. ${danger}`)
        : [`No PV is left to set to ${policy}.`];
    return {
      title: single
        ? `Set PV ${target.name} to ${policy}`
        : `Set ${count(changing.length, "PV")} of ${describeRef(target)} to ${policy}`,
      summary: "Changes what happens to the disk when its PVC is deleted. No PVC, pod or disk is touched now.",
      undo: { possible: true, text: "The policy can be set back at any time before the PVC is deleted." },
      steps: changing.map((pv) => stepFor(pv, policy)),
      blockers: changing.length > 0 ? [] : nothing.map((message) => ({ message, needless: differing.length === 0 })),
      warnings:
        changing.length > 0 && refused.length > 0
          ? [`${count(refused.length, "PV")} cannot safely be set to Delete, and will be left alone.`]
          : [],
      choices,
      tables:
        single || refused.length === 0
          ? []
          : [
              {
                title: "Left alone",
                columns: ["PV", "PVC", "Why"],
                rows: refused
                  .slice(0, MOST_LISTED)
                  .map(({ pv, danger }) => ({ cells: [pv.name, claimOf(pv), danger ?? ""], tone: "warning" })),
              },
            ],
    };
  },
});
