import { z } from "zod";
import type { Inventory } from "@/server/inventory/inventory";
import { movedOn, type Moved } from "@/server/inventory/moves";
import type { Edit } from "@/server/model/act";
import {
  Claims,
  PersistentVolumes,
  reclaimPolicyOf,
  type Claim,
  type PersistentVolume,
} from "@/server/model/kubernetes/storage";
import {
  MOVED_ANNOTATION,
  QUARANTINE_ANNOTATION,
  SAVED_CLAIM_ANNOTATION,
  SAVED_POLICY_ANNOTATION,
} from "@/server/model/marks";
import type { Check } from "@/server/model/plan";
import { describeRef } from "@/server/model/ref";
import { capitalize, MINUTE, SECOND } from "@/server/model/words";
import { annotation } from "../../bin/quarantine";
import { unmarksIfStillBound } from "../../bin/take-back";
import { defineCheck, defineSelection, failed, goneOrReplaced, met } from "../../check";
import { saveClaim } from "../../parts/saved-claim";
import { phaseIs } from "../../parts/steps";
import type { StepDraft } from "../../playbook";
import { movingInMark, patchAsSeen, setPolicy, swapArgs, type Swap } from "./marks";
import { incomingOf } from "./new-pv";
import { protectionOf, successorOf } from "./successor";

/** Long enough for a restart, and too short for much to have come and gone unseen. */
const TIME_TO_RELEASE_MS = 2 * MINUTE;
const TIME_FOR_EACH_OTHER_MS = 20 * SECOND;

/** What puts a PV in the recycle bin, with the claim that restoring brings back if it has one. */
export function binEdits(pv: PersistentVolume, claim: Claim | undefined, inventory: Inventory): Edit[] {
  const until = Math.ceil((inventory.now + inventory.settings.quarantineMs) / SECOND) * SECOND;
  const saved = claim && [
    annotation(SAVED_CLAIM_ANNOTATION, JSON.stringify(saveClaim(claim, pv))),
    annotation(SAVED_POLICY_ANNOTATION, reclaimPolicyOf(pv)),
  ];
  return [setPolicy("Retain"), annotation(QUARANTINE_ANNOTATION, new Date(until).toISOString()), ...(saved ?? [])];
}

export const binsOldPv = defineSelection({
  type: "bin-old-pv",
  /** `others` is how many more claims are swapped in the same stop. */
  args: swapArgs.extend({ others: z.number() }),
  text: ({ pv, claim }) =>
    `${capitalize(describeRef(pv))} is set to Retain and marked for the recycle bin, and the labels, annotations and ownerReferences of ${describeRef(claim)} are noted on the new PV.`,
  select({ others, ...swap }, inventory) {
    const [claim, old] = [inventory.resolve(swap.claim, Claims), inventory.resolve(swap.pv, PersistentVolumes)];
    const incoming = incomingOf(swap, inventory);
    if (!claim || !old || !incoming) return [];
    const [{ pv, mark }, at] = [incoming, inventory.now];
    const { storageClassName = "", capacity } = pv.spec;
    const moved: Moved = {
      batch: mark.batch,
      at,
      releaseBy: at + TIME_TO_RELEASE_MS + others * TIME_FOR_EACH_OTHER_MS,
      others,
      to: { name: pv.name, uid: pv.uid, storageClass: storageClassName, size: capacity?.storage ?? "" },
    };
    const current = movingInMark({
      ...mark,
      at,
      claim: successorOf(claim, mark.claim.spec, pv.spec),
      owners: [...claim.owners],
      policy: protectionOf(claim, old, inventory) ? "Retain" : mark.policy,
    });
    return [
      patchAsSeen(pv, [current]),
      patchAsSeen(
        old,
        [...binEdits(old, claim, inventory), annotation(MOVED_ANNOTATION, JSON.stringify(moved))],
        [phaseIs("Bound")],
      ),
    ];
  },
});

export const oldPvIsKept = defineCheck({
  type: "old-pv-kept",
  args: swapArgs,
  text: ({ pv }) => `${capitalize(describeRef(pv))} is set to Retain, and marked for the recycle bin.`,
  judge({ pv: ref }, inventory) {
    const pv = inventory.resolve(ref, PersistentVolumes);
    if (!pv) return goneOrReplaced(ref);
    if (pv.deletedAt !== null) return failed(`PV ${pv.name} is being deleted.`);
    if (reclaimPolicyOf(pv) !== "Retain") return failed(`PV ${pv.name} is set to ${reclaimPolicyOf(pv)}.`);
    return movedOn(pv) && QUARANTINE_ANNOTATION in pv.annotations
      ? met()
      : failed(`PV ${pv.name} is not marked for the recycle bin.`);
  },
});

export const putsOldPvBack = defineSelection({
  type: "put-old-pv-back",
  args: swapArgs,
  text: ({ pv, claim }) =>
    `If ${describeRef(claim)} is still there and not being deleted, ${describeRef(pv)} loses its marks and gets its reclaim policy back.`,
  select({ pv, claim: ref }, inventory) {
    const [old, claim] = [inventory.resolve(pv, PersistentVolumes), inventory.resolve(ref, Claims)];
    const policy = movedOn(old) && old?.annotations[SAVED_POLICY_ANNOTATION];
    return policy && claim ? unmarksIfStillBound.select({ pv, claim, policy }, inventory) : [];
  },
});

export function binStep(swap: Swap, others: number, preconditions: Check[]): StepDraft {
  const { pv } = swap;
  return {
    title: `Set ${describeRef(pv)} to Retain, and mark it for the recycle bin`,
    reason: "With Retain, the old data stays when its PVC is deleted.",
    target: pv,
    preconditions,
    select: binsOldPv({ ...swap, others }),
    done: [oldPvIsKept(swap)],
    waitsFor: "the change to be confirmed",
    deadlineSeconds: 60,
    undo: [{ title: `Put ${describeRef(pv)} back as it was`, target: pv, select: putsOldPvBack(swap) }],
  };
}
