import { holdersOfCopy } from "@/server/holders/copy-usage";
import { contentOf } from "@/server/holders/snapshot-usage";
import type { Inventory } from "@/server/inventory/inventory";
import { CopyOrigins } from "@/server/inventory/safety-copies";
import { isOutOfSight, probeScope } from "@/server/inventory/scope";
import { DiskCopies, type DiskCopy } from "@/server/model/cloud";
import { SnapshotContents, Snapshots, type Snapshot } from "@/server/model/kubernetes/snapshots";
import { describeRef, refOf, type Ref } from "@/server/model/ref";
import { describeHold } from "@/server/model/volume";
import { formatBytes, formatTimeLeft } from "@/server/model/words";
import { oneTarget } from "../arguments";
import { defineCheck, failed, met } from "../check";
import type { Deleter } from "../core/deleter";
import { typedName } from "../parts/confirmations";
import { rememberStep } from "../parts/remember";
import { awaitGoneStep, deleteStep } from "../parts/steps";
import { despiteUnseen, inSight } from "../parts/unseen";
import { commonOptions, definePlaybook, type PlanDraft, type StepDraft } from "../playbook";
import { safetyCopyAt } from "./restore-copy";

const REASON = "The volume that it was taken from is gone, so this may be the last copy of the data.";

function objectionsTo(copy: DiskCopy | Snapshot, inventory: Inventory): string[] {
  return holdersOfCopy(copy, inventory).map(describeHold);
}

export const copyIsUnwanted = defineCheck({
  type: "copy-unwanted",
  args: oneTarget,
  text: ({ target }) => `Nothing uses ${describeRef(target)}, or is being restored from it.`,
  judge({ target }, inventory) {
    const copy = inventory.resolve<DiskCopy | Snapshot>(target);
    const [objection] = copy ? objectionsTo(copy, inventory) : [];
    return objection ? failed(objection) : met();
  },
});

export const copyIsUnwantedInSight = defineCheck({ type: "copy-unwanted-in-sight", ...inSight(copyIsUnwanted) });

function cloudSteps(copy: DiskCopy): StepDraft[] {
  const target = refOf(copy);
  return [
    awaitGoneStep(target, {
      title: `Delete ${copy.form} ${copy.name}`,
      reason: REASON,
      preconditions: [copyIsUnwanted({ target })],
      act: { type: "delete-copy", target },
      waitsFor: "the cloud to delete the copy",
      deadlineSeconds: 900,
    }),
    rememberStep(target, CopyOrigins, copy.key ?? "", null, {
      title: "Delete the saved settings for restoring it",
      reason: "There is nothing left to restore from.",
    }),
  ];
}

function snapshotSteps(snapshot: Snapshot, inventory: Inventory): StepDraft[] {
  const content = contentOf(snapshot, inventory.at(snapshot));
  return [
    deleteStep(snapshot, { reason: REASON, preconditions: [copyIsUnwanted({ target: snapshot })] }),
    ...(content?.spec.deletionPolicy === "Delete"
      ? [
          awaitGoneStep(content, {
            reason: "The VolumeSnapshotContent is removed only after the driver has deleted the snapshot itself.",
          }),
        ]
      : []),
  ];
}

function planFor(target: Ref, inventory: Inventory): PlanDraft {
  const { fact, form, of, bytes, monthlyCost, expiresAt } = safetyCopyAt(target, inventory);
  const left = (expiresAt ?? 0) - inventory.now;
  return {
    title: `Delete the safety copy of ${of}`,
    summary: `Destroys ${form} ${fact.name}${bytes ? ` (${formatBytes(bytes)})` : ""}.`,
    undo: { possible: false, text: "This cannot be undone: the data can no longer be restored afterwards." },
    steps: fact.kind === DiskCopies.kind ? cloudSteps(fact as DiskCopy) : snapshotSteps(fact as Snapshot, inventory),
    blockers: objectionsTo(fact, inventory).map((message) => ({ message })),
    warnings: left > 0 ? [`It was meant to be kept for another ${formatTimeLeft(left)}.`] : [],
    confirmations: [typedName(fact)],
    frees: [{ links: [refOf(fact)], bytes: bytes ?? 0, monthlyCost, savesNothing: true }],
  };
}

/** Whoever could make a snapshot with the rights of a namespace can delete it with those too. */
function planWithinScope(target: Ref, inventory: Inventory): PlanDraft {
  if (!target.namespace || isOutOfSight(inventory.at(target), Snapshots, target.namespace))
    return planFor(target, inventory);
  const { value: draft, unseen: gaps } = probeScope(inventory, () => planFor(target, inventory));
  const unseen = gaps.map(({ kind }) => kind);
  const hasUnseenContent = unseen.includes(SnapshotContents.plural);
  const unread = hasUnseenContent ? "The deletion policy and other holders" : "Other holders";
  return despiteUnseen(
    hasUnseenContent ? { ...draft, frees: [] } : draft,
    { target, unread, unseen, whole: copyIsUnwanted, narrow: copyIsUnwantedInSight },
    inventory,
  );
}

export const deleteCopy = definePlaybook({
  id: "delete-copy",
  options: commonOptions,
  plan: ({ target }, inventory) => planWithinScope(target, inventory),
});

export const copyDeleter: Deleter<DiskCopy> = {
  kind: DiskCopies,
  plan: (copy, _request, inventory) => planFor(copy, inventory),
};
