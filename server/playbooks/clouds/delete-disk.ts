import { z } from "zod";
import { actorSystemOf } from "@/server/inventory/actor-systems";
import { volumeOfDisk } from "@/server/inventory/chains/disk";
import { volumeOfPv } from "@/server/inventory/chains/kubernetes";
import { monthlyCostOf } from "@/server/inventory/cost";
import { pvsOfDisk } from "@/server/inventory/disks/clusters";
import { ownershipOf, type Ownership } from "@/server/inventory/disks/ownership";
import { defineIndex } from "@/server/inventory/fact-index";
import type { Inventory } from "@/server/inventory/inventory";
import { DiskCopies, Disks, type Disk, type DiskCopy } from "@/server/model/cloud";
import type { Remedy } from "@/server/model/finding";
import type { Blocker, Check, Confirmation } from "@/server/model/plan";
import { describeRef, refOf } from "@/server/model/ref";
import { capitalize, count, formatBytes, listOf } from "@/server/model/words";
import { storedRef } from "../arguments";
import { defineCheck, failed, met } from "../check";
import type { Deleter, DeleteRequest } from "../core/deleter";
import { reviewHolders } from "../core/holder-review";
import { typedName } from "../parts/confirmations";
import { detachEverywhere } from "../parts/detach";
import { deleteDiskStep, describeDisk, diskIsFree } from "../parts/disks";
import { overrulesOf } from "../parts/overrules";
import { safetyCopyOf } from "../parts/safety-copy";
import { awaitGoneStep } from "../parts/steps";
import { isUnwanted } from "../parts/volume-checks";
import { refusal, type PlanDraft } from "../playbook";

export const OWNER_CONSENT = "owner";

const dependentCopies = defineIndex(DiskCopies, ({ disk, outlivesDisk }) => (disk && !outlivesDisk ? [disk] : []));

export const ownerIsStill = defineCheck({
  type: "disk-owner",
  args: z.object({ target: storedRef, name: z.string().nullable() }),
  text: ({ target, name }) => `${capitalize(describeRef(target))} is still shown to belong to ${name}.`,
  judge({ target, name }, inventory) {
    const disk = inventory.resolve(target, Disks);
    if (!disk) return failed(`${capitalize(describeRef(target))} is gone, or another disk has its name.`);
    const now = ownershipOf(disk, inventory);
    if (now.state === "unknown")
      return failed(`It is no longer clear what it belongs to. ${now.evidence.map(({ text }) => text).join(" ")}`);
    return now.name === name ? met() : failed(`It now looks to belong to ${now.name}.`);
  },
});

export function ownerConsent({ inferred, name }: Ownership): Confirmation[] {
  const prompt = `The disk seems to have belonged to ${name}. That was inferred from marks on it, which can be stale. Type the name to confirm it.`;
  return inferred && name ? [{ id: OWNER_CONSENT, prompt, expected: name, about: name }] : [];
}

/** What only a person can say of whose a disk was. */
export function ownerConsentFor(disk: Disk, inventory: Inventory): Confirmation[] {
  return actorSystemOf(disk, inventory)?.ownerConsent(disk, inventory) ?? ownerConsent(ownershipOf(disk, inventory));
}

/** The snapshots that block a disk's delete, or would go with it. */
export function snapshotsOn(disk: Disk, inventory: Inventory): readonly DiskCopy[] {
  return inventory.source(disk.source)?.live ? inventory.at(disk).find(dependentCopies, disk.name) : [];
}

/**
 * Detach, copy, delete, and see it gone, for a disk that no PV names. `proof` is why it may go, and is asked again
 * before each act.
 */
export function diskDeletion(
  disk: Disk,
  { options, planId, stopped }: DeleteRequest,
  proof: Check[],
  inventory: Inventory,
): PlanDraft {
  const volume = actorSystemOf(disk, inventory)?.volumeOfDisk(disk, inventory) ?? volumeOfDisk(disk, inventory);
  const { overruled, ...holderReview } = reviewHolders(volume, options, inventory);
  const preconditions = [isUnwanted({ target: disk, ...overrulesOf(overruled) }), ...proof];
  const detach = detachEverywhere(
    disk,
    { reason: "No cloud deletes a disk that is attached.", preconditions },
    inventory,
  );
  const snapshots = snapshotsOn(disk, inventory);
  const copying = { wanted: options.safetyCopy, planId, stopped, preconditions, blockers: snapshots };
  const copy = safetyCopyOf(volume, copying, inventory);
  const snapshotSteps = snapshots.map((snapshot) =>
    awaitGoneStep(snapshot, {
      title: `Delete snapshot ${snapshot.name}`,
      reason: "It depends on the disk, and blocks its delete. The safety copy does not include it.",
      // Safety rule 12: it goes only when the disk can follow.
      preconditions: [...preconditions, diskIsFree({ target: disk })],
      act: { type: "delete-copy", target: refOf(snapshot) },
    }),
  );
  const blockers: Blocker[] = [
    ...holderReview.blockers,
    ...detach.blockers,
    ...(options.keepDisk
      ? [
          {
            message: "This disk has no PV that could be deleted in its place. To keep the disk, put a keep mark on it.",
          },
        ]
      : []),
    ...(disk.state === "busy" || disk.state === "deleting"
      ? [{ message: `The cloud is working on it: it is ${disk.providerState}.` }]
      : []),
    ...(snapshots.length > 0 && !options.deleteSnapshots
      ? [
          {
            message: `It has ${count(snapshots.length, "snapshot")}, which cannot outlive it. Choose to delete those too, or leave the disk.`,
          },
        ]
      : []),
  ];
  return {
    title: `Delete ${describeDisk(disk)}`,
    summary: `Destroys ${describeRef(disk)}${disk.bytes ? ` (${formatBytes(disk.bytes)})` : ""} in ${disk.source}.`,
    undo: copy.undo,
    steps: [
      ...detach.steps,
      ...copy.steps,
      ...(options.deleteSnapshots ? snapshotSteps : []),
      deleteDiskStep(disk, {
        reason: "No PV names it, so no controller will ever delete it.",
        preconditions,
      }),
    ],
    blockers,
    warnings: holderReview.warnings,
    confirmations: [typedName(disk), ...detach.confirmations],
    choices: [
      ...holderReview.choices,
      ...copy.choices,
      ...(snapshots.length > 0
        ? [
            {
              type: "toggle" as const,
              option: "deleteSnapshots",
              label: "Delete its snapshots too",
              help: listOf(snapshots.map(({ name }) => name)),
              value: options.deleteSnapshots,
            },
          ]
        : []),
    ],
    frees: [{ links: [refOf(disk)], bytes: disk.bytes ?? 0, monthlyCost: monthlyCostOf(volume, inventory) }],
  };
}

export const diskDeleter: Deleter<Disk> = {
  kind: Disks,
  plan(disk, request, inventory) {
    const title = `Delete ${describeDisk(disk)}`;
    const [pv] = pvsOfDisk(disk, inventory);
    if (pv) {
      const remedy: Remedy = {
        playbook: "delete-orphan",
        target: refOf(volumeOfPv(pv, inventory).head),
        title: "Delete its PVC or PV instead",
      };
      return refusal(title, { message: `PV ${pv.name} in ${pv.source} names it.`, remedy });
    }
    if (actorSystemOf(disk, inventory)) {
      const draft = diskDeletion(disk, request, [], inventory);
      return { ...draft, confirmations: [...(draft.confirmations ?? []), ...ownerConsentFor(disk, inventory)] };
    }

    const { state, name, evidence } = ownershipOf(disk, inventory);
    const draft = diskDeletion(disk, request, [ownerIsStill({ target: disk, name })], inventory);
    const doubt: Blocker = {
      message: `Unberth cannot tell whose it is. ${evidence.map(({ text }) => text).join(" ")}`,
      remedy: { playbook: "settle-owner", target: refOf(disk), title: "Say whose it is" },
    };
    return {
      ...draft,
      blockers: [...(draft.blockers ?? []), ...(state === "unknown" ? [doubt] : [])],
      confirmations: [...(draft.confirmations ?? []), ...ownerConsentFor(disk, inventory)],
    };
  },
};
