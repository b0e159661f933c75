import { z } from "zod";
import { moveBackRemedy } from "@/server/findings/move/remedies";
import { volumeOf } from "@/server/inventory/chains";
import type { Inventory } from "@/server/inventory/inventory";
import { movedOn } from "@/server/inventory/moves";
import { PurgeOrders, quarantineOf } from "@/server/inventory/quarantine";
import { claimSavedOn, type SavedClaim } from "@/server/inventory/safety-copies";
import type { Fact } from "@/server/model/fact";
import { Claims, type PersistentVolume } from "@/server/model/kubernetes/storage";
import { QUARANTINE_TAG, SAVED_POLICY_ANNOTATION } from "@/server/model/marks";
import type { Blocker } from "@/server/model/plan";
import { describeRef } from "@/server/model/ref";
import { chainOf } from "@/server/model/volume";
import { hasFields } from "../parts/checks";
import { describeDisk, markDiskStep } from "../parts/disks";
import { rememberStep } from "../parts/remember";
import { claimNameChoice, claimRefFor, createClaimStep, nameIsFree, obstaclesTo } from "../parts/saved-claim";
import { patchStep, phaseIs, policyIs } from "../parts/steps";
import { unfinishedSwapOf } from "../parts/unfinished-swap";
import { commonOptions, definePlaybook, refusal, targetOf, type StepDraft } from "../playbook";
import { annotation } from "./quarantine";
import { QUARANTINE_MARKS } from "./take-back";

export const restoreOptions = commonOptions.extend({
  claimName: z
    .string()
    .max(253)
    .regex(/^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$/, "must be lower-case letters, digits, dashes and dots")
    .optional(),
});

function withdrawOrder(marked: Fact, inventory: Inventory): StepDraft[] {
  const details = {
    title: "Cancel the scheduled purge",
    reason: "This comes first, so that nothing can delete the volume if a later step fails.",
  };
  return inventory.recall(PurgeOrders, marked.uid)
    ? [rememberStep(marked, PurgeOrders, marked.uid, null, details)]
    : [];
}

/** Delete on a PV that is not bound would destroy the data, so only a bound one gets its old policy back. */
function unmarkStep(pv: PersistentVolume, bound: boolean): StepDraft {
  const toDelete = bound && pv.annotations[SAVED_POLICY_ANNOTATION] === "Delete";
  const marks = QUARANTINE_MARKS.map((key) => annotation(key, null));
  return patchStep(pv, {
    title: `Take the quarantine mark off ${describeRef(pv)}${toDelete ? ", and set it to Delete again" : ""}`,
    reason: bound
      ? "This comes last. Until the PV is bound, it stays safe in the recycle bin."
      : "It had no PVC when it was put in the bin, so there is none to bring back.",
    expect: bound ? [phaseIs("Bound")] : [],
    edits: [...marks, ...(toDelete ? [{ op: "set" as const, ...policyIs("Delete") }] : [])],
  });
}

function rebindSteps(pv: PersistentVolume, claim: SavedClaim): StepDraft[] {
  const claimRef = (field: string): string[] => ["spec", "claimRef", field];
  const free = nameIsFree({ target: claimRefFor(pv.source, claim) });
  const reserve = patchStep(pv, {
    title: `Reserve ${describeRef(pv)} for PVC ${claim.namespace}/${claim.name}`,
    reason: "The old PVC's UID is cleared and the name is kept. Clearing all of it would offer the data to any PVC.",
    preconditions: [free],
    expect: [policyIs("Retain"), { path: claimRef("uid"), value: pv.spec.claimRef?.uid ?? null }],
    edits: [
      { op: "unset", path: claimRef("uid") },
      { op: "unset", path: claimRef("resourceVersion") },
      { op: "set", path: claimRef("name"), value: claim.name },
    ],
    done: [hasFields({ target: pv, expect: [phaseIs("Available")] })],
  });
  return [
    reserve,
    createClaimStep(
      pv.source,
      claim,
      { volumeName: pv.name },
      { reason: "It names this PV, so it can bind to no other.", preconditions: [free] },
    ),
    unmarkStep(pv, true),
  ];
}

/** The claim that has the name is this PV's own, on the volume that it was moved to. */
function movedAway(pv: PersistentVolume, { namespace, name }: SavedClaim, inventory: Inventory): Blocker[] | null {
  const isOwnName = movedOn(pv) && name === pv.spec.claimRef?.name;
  if (!isOwnName || inventory.at(pv).get(Claims, name, namespace)?.status.phase !== "Bound") return null;
  const message = `PVC ${namespace}/${name} was moved from this PV to another. Move it back, or restore this PV under another name to have both.`;
  return [{ message, remedy: moveBackRemedy(pv) }];
}

/** Takes a PV or a disk out of the recycle bin. */
export const restoreVolume = definePlaybook({
  id: "restore-volume",
  options: restoreOptions,
  plan({ target, options }, inventory) {
    const volume = volumeOf(targetOf(inventory, target), inventory);
    const title = `Restore ${describeRef(target)}`;
    // A restore that stopped half-way leaves a bound PV that still has the mark.
    const marked = volume && quarantineOf({ ...volume, claim: undefined })?.marked;
    if (!volume || !marked) return refusal(title, { message: "It is not in the recycle bin." });
    const {
      pv,
      disks: [disk],
    } = volume;
    const unfinished = pv && unfinishedSwapOf(pv, inventory);
    if (unfinished) return refusal(title, unfinished);
    const base = { title, undo: { possible: true, text: "It can be put in the bin again." }, locks: chainOf(volume) };
    const withdraw = withdrawOrder(marked, inventory);
    const saved = pv && !volume.claim && claimSavedOn(pv);
    if (!saved) {
      const unmark = pv
        ? [unmarkStep(pv, volume.claim !== undefined)]
        : disk
          ? [
              markDiskStep(disk, {
                title: `Take the quarantine mark off ${describeDisk(disk)}`,
                reason: "The mark is all that quarantine changed.",
                tags: { [QUARANTINE_TAG]: null },
              }),
            ]
          : [];
      return {
        ...base,
        summary: "Takes it out of the recycle bin. If nothing wants it, it is an orphan again.",
        steps: [...withdraw, ...unmark],
      };
    }

    // The PV's own claimRef says where the data may go. The annotation is only as trusty as whoever last edited it.
    const { namespace = saved.namespace, name = saved.name } = pv.spec.claimRef ?? {};
    const claim = { ...saved, namespace, name: options.claimName ?? name };
    const unsafe =
      pv.deletedAt !== null
        ? [{ message: "Its PV is being deleted." }]
        : pv.spec.claimRef
          ? []
          : [{ message: "Its claimRef has been cleared, so any PVC can take it. Bind it by hand." }];
    return {
      ...base,
      title: `Restore PVC ${namespace}/${claim.name}`,
      summary: `Creates the PVC again with its data, bound to ${describeRef(pv)} and the same disk.`,
      steps: [...withdraw, ...rebindSteps(pv, claim)],
      blockers: [...unsafe, ...(movedAway(pv, claim, inventory) ?? obstaclesTo(pv.source, claim, inventory))],
      choices: [claimNameChoice(claim)],
    };
  },
});
