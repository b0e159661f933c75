import { volumeOfClaim, volumeOfPv } from "@/server/inventory/chains/kubernetes";
import { freedBy } from "@/server/inventory/cost";
import { describeBlocker, isOnlyAFinalizer, type DeleteBlocker } from "@/server/inventory/delete-blockers";
import type { Inventory } from "@/server/inventory/inventory";
import type { KubeObject } from "@/server/model/kubernetes/object";
import { Claims, PersistentVolumes, type Claim, type PersistentVolume } from "@/server/model/kubernetes/storage";
import { uniqueBy } from "@/server/model/lists";
import { describeRef } from "@/server/model/ref";
import { chainOf, type Volume } from "@/server/model/volume";
import { capitalize, listOf } from "@/server/model/words";
import { typedName } from "../parts/confirmations";
import { finalizerChoice } from "../parts/last-resort";
import { claimsGoingWith, isScratchOf, takesOnlyClaims } from "../parts/pod-effects";
import { awaitGoneStep } from "../parts/steps";
import type { PlanDraft, StepDraft } from "../playbook";
import { pendingDeleteOf, type PendingDelete } from "./pending-delete";
import { awaitOtherFinalizers } from "./unblock-finalizers";
import { blockersOfVolumeObject, moveFor } from "./unblock-moves";
import { NOTHING_DESTROYED, type Unblocker, type UnblockRequest } from "./unblocker";

/** A pod can hold up the deletes of other claims too, and removing it lets them all through. */
function companionsOf(
  blocker: DeleteBlocker,
  object: KubeObject,
  request: UnblockRequest,
  inventory: Inventory,
): PendingDelete[] {
  if (blocker.type !== "pod") return [];
  return claimsGoingWith(blocker.object, inventory.at(object))
    .filter((claim) => claim.uid !== object.uid && !isScratchOf(blocker.object, claim))
    .map((claim) => pendingDeleteOf(volumeOfClaim(claim, inventory), claim, request, inventory));
}

/** Whichever blocker goes last lets the delete through, and another may go by itself at any time. */
function guarded(step: StepDraft, blocker: DeleteBlocker, deletes: readonly PendingDelete[]): StepDraft {
  const known = deletes.map(({ object }) => object.uid);
  return {
    ...step,
    destroysData: deletes.some(({ destroys }) => destroys),
    preconditions: [
      ...deletes.flatMap(({ guards }) => guards),
      ...(blocker.type === "pod" ? [takesOnlyClaims({ target: blocker.object, known })] : []),
      ...(step.preconditions ?? []),
    ],
  };
}

function planFor(volume: Volume, object: KubeObject, request: UnblockRequest, inventory: Inventory): PlanDraft {
  const { removeFinalizers } = request.options;
  const own = pendingDeleteOf(volume, object, request, inventory);
  const blockers = blockersOfVolumeObject(object, inventory);
  const moves = blockers.map((blocker) => {
    const { step, ...move } = moveFor(object, blocker, removeFinalizers, inventory);
    const companions = step ? companionsOf(blocker, object, request, inventory) : [];
    const stripped = step && isOnlyAFinalizer(blocker) ? blocker.finalizer : undefined;
    return { ...move, companions, stripped, step: step && guarded(step, blocker, [own, ...companions]) };
  });
  const removals = moves.flatMap(({ step, stripped }) => (step && !stripped ? step : []));
  const strips = moves.flatMap(({ step, stripped }) => (step && stripped ? step : []));
  const others = uniqueBy(
    moves.flatMap(({ companions }) => companions),
    (each) => each.object.uid,
  );
  const all = [own, ...others];
  const doomed = all.filter(({ destroys }) => destroys);
  const undos = doomed.flatMap(({ undo }) => undo ?? []);
  const reclaim = blockers.find(({ type }) => type === "reclaim");
  const onlyReclaim = own.destroys && reclaim && removals.length === 0 && moves.every(({ blocker }) => !blocker);
  const choices = new Map(all.flatMap((each) => each.choices).map((choice) => [choice.option, choice]));
  const removable = blockers.filter(isOnlyAFinalizer).map((each) => ({ ...each, text: describeBlocker(each) }));
  const lost = listOf(
    doomed.map((each) => describeRef(each.object)),
    8,
  );

  return {
    title: `Unblock the delete of ${describeRef(object)}`,
    summary: `${blockers.map(describeBlocker)[0] ?? "Nothing blocks it."} ${own.outcome}`,
    undo: undos.find(({ possible }) => !possible) ?? undos[0] ?? NOTHING_DESTROYED,
    steps: [
      ...all.flatMap(({ before }) => before),
      ...removals,
      ...awaitOtherFinalizers(
        object,
        moves.flatMap(({ stripped }) => stripped ?? []),
      ),
      ...strips,
      awaitGoneStep(object, { reason: "With the blockers gone, its controllers finish the delete." }),
      ...own.after,
    ],
    blockers: [
      ...moves.flatMap(({ blocker }) => blocker ?? []),
      ...all.flatMap((each) => each.blockers),
      ...(onlyReclaim
        ? [
            {
              message: `${describeBlocker(reclaim)} Fix that, or choose to keep the disk, which lets the PV's delete finish.`,
            },
          ]
        : []),
    ],
    warnings: [
      ...others.map((each) => `${capitalize(describeRef(each.object))} is deleted with the same pod. ${each.outcome}`),
      ...all.flatMap(({ warnings }) => warnings),
    ],
    confirmations: [
      ...(doomed.length > 0 ? [typedName(object, `The data of ${lost} will be destroyed.`)] : []),
      ...moves.flatMap(({ confirmation }) => confirmation ?? []),
    ],
    choices: [...choices.values(), ...finalizerChoice(removable, removeFinalizers)],
    locks: all.flatMap((each) => chainOf(each.volume)),
    frees: freedBy(own.frees ? [volume] : [], inventory),
  };
}

export const claimUnblocker: Unblocker<Claim> = {
  kind: Claims,
  plan: (claim, request, inventory) => planFor(volumeOfClaim(claim, inventory), claim, request, inventory),
};

export const pvUnblocker: Unblocker<PersistentVolume> = {
  kind: PersistentVolumes,
  plan(pv, request, inventory) {
    const volume = volumeOfPv(pv, inventory);
    // The claim is what holds the PV, so if it is being deleted too, its blocker is the real one.
    return planFor(volume, volume.claim?.deletedAt != null ? volume.claim : pv, request, inventory);
  },
};
