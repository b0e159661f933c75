import { z } from "zod";
import type { Inventory } from "@/server/inventory/inventory";
import { boundClaim, boundPv } from "@/server/inventory/links";
import { incomingWithToken, type Incoming, type MovingIn } from "@/server/inventory/moves";
import type { JsonObject } from "@/server/model/json";
import {
  Claims,
  PersistentVolumes,
  reclaimPolicyOf,
  type Claim,
  type PersistentVolume,
} from "@/server/model/kubernetes/storage";
import type { Judgement, Undo } from "@/server/model/plan";
import { describeRef, refOf, type Ref } from "@/server/model/ref";
import { capitalize } from "@/server/model/words";
import { storedRef } from "../../arguments";
import { isGoing } from "../../bin/take-back";
import { defineCheck, defineSelection, failed, met, pending } from "../../check";
import { isGone } from "../../parts/checks";
import type { StepDraft } from "../../playbook";
import { movingInMark, patchAsSeen, pointAt, setPolicy, swapArgs, type Swap } from "./marks";
import { successorOf } from "./successor";

const temporaryArgs = swapArgs.extend({ temporary: storedRef });

export const NO_NEW_PV = "The new PV is gone, or has lost its mark.";

export function incomingOf({ claim, token }: Swap, inventory: Inventory): Incoming | undefined {
  return incomingWithToken(token, inventory.at(claim));
}

/** `to` is the new PV, as it stands before the swap has touched it. */
export function firstMark(
  { token, pv: from }: Swap,
  {
    claim,
    to,
    spec,
    batch,
    policy,
  }: { claim: Claim; to: PersistentVolume; spec: JsonObject; batch: string; policy: string },
  inventory: Inventory,
): MovingIn {
  const { name = "", uid = "" } = to.spec.claimRef ?? {};
  return {
    move: token,
    batch,
    at: inventory.now,
    from: { name: from.name, uid: from.uid ?? "" },
    claimUid: claim.uid,
    claim: successorOf(claim, spec, to.spec),
    owners: [...claim.owners],
    policy,
    formerClaim: { name, uid },
  };
}

export const marksNewPv = defineSelection({
  type: "mark-new-pv",
  args: temporaryArgs.extend({ spec: z.record(z.string(), z.json()), batch: z.string() }),
  text: ({ temporary, claim }) =>
    `The PV of ${describeRef(temporary)} is set to Retain, and marked as the next PV of ${describeRef(claim)}.`,
  select({ temporary: ref, spec, batch, ...swap }, inventory) {
    const [temporary, claim] = [inventory.resolve(ref, Claims), inventory.resolve(swap.claim, Claims)];
    const to = temporary && boundPv(inventory.at(temporary), temporary);
    if (!temporary || !to || !claim) return [];
    const mark = firstMark(swap, { claim, to, spec, batch, policy: reclaimPolicyOf(to) }, inventory);
    return [patchAsSeen(to, [setPolicy("Retain"), movingInMark(mark)])];
  },
});

function judgeKept(incoming: Incoming | undefined): Judgement {
  if (!incoming) return failed(NO_NEW_PV);
  const { pv } = incoming;
  if (pv.deletedAt !== null) return failed(`The new PV, ${pv.name}, is being deleted.`);
  const policy = reclaimPolicyOf(pv);
  return policy === "Retain" ? met(`It is PV ${pv.name}.`) : failed(`The new PV, ${pv.name}, is set to ${policy}.`);
}

export const newPvIsKept = defineCheck({
  type: "new-pv-kept",
  args: swapArgs,
  text: () => "The new PV has its mark, and is set to Retain.",
  judge: (swap, inventory) => judgeKept(incomingOf(swap, inventory)),
});

export const deletesTemporaryClaim = defineSelection({
  type: "delete-temporary-claim",
  args: temporaryArgs,
  text: ({ temporary }) => `${capitalize(describeRef(temporary))} is deleted, if its PV is the one that was marked.`,
  select({ temporary, ...swap }, inventory) {
    const incoming = incomingOf(swap, inventory);
    if (!incoming || judgeKept(incoming).state !== "met") return [];
    const claim = inventory.resolve({ ...temporary, uid: incoming.mark.formerClaim.uid }, Claims);
    return claim ? [{ type: "delete", target: refOf(claim) }] : [];
  },
});

export const reservesNewPv = defineSelection({
  type: "reserve-new-pv",
  args: swapArgs,
  text: ({ claim }) => `The new PV is reserved for the name of ${describeRef(claim)}.`,
  select(swap, inventory) {
    const incoming = incomingOf(swap, inventory);
    if (!incoming || judgeKept(incoming).state !== "met") return [];
    const { pv, mark } = incoming;
    const isFree = pv.spec.claimRef?.uid === mark.formerClaim.uid && !boundClaim(inventory.at(pv), pv);
    return isFree ? [patchAsSeen(pv, pointAt({ name: swap.claim.name }))] : [];
  },
});

export const newPvIsReserved = defineCheck({
  type: "new-pv-reserved",
  args: swapArgs,
  text: ({ claim }) => `The new PV is set to Retain, and reserved for the name of ${describeRef(claim)}.`,
  judge(swap, inventory) {
    const incoming = incomingOf(swap, inventory);
    const kept = judgeKept(incoming);
    if (!incoming || kept.state !== "met") return kept;
    const { name, spec, status } = incoming.pv;
    const { claimRef } = spec;
    if (claimRef?.namespace !== swap.claim.namespace || claimRef?.name !== swap.claim.name || claimRef.uid)
      return failed(`The new PV, ${name}, is not reserved for ${describeRef(swap.claim)}.`);
    return status.phase === "Available" ? met() : pending(`PV ${name} is still ${status.phase}.`);
  },
});

/** Whether the claim is on its old PV and staying there. Until it is, the new PV may be all that it has. */
export function isStillOnOldPv({ claim: ref, pv: old }: Swap, inventory: Inventory): boolean {
  const [claim, pv] = [inventory.resolve(ref, Claims), inventory.resolve(old, PersistentVolumes)];
  return (
    claim !== undefined && pv?.deletedAt === null && claim.spec.volumeName === pv.name && !isGoing(claim, inventory)
  );
}

export const givesUpNewPv = defineSelection({
  type: "give-up-new-pv",
  args: swapArgs,
  text: ({ claim }) => `If ${describeRef(claim)} still has its old PV, the new one loses its mark and its reservation.`,
  select(swap, inventory) {
    const incoming = incomingOf(swap, inventory);
    if (!incoming || !isStillOnOldPv(swap, inventory)) return [];
    const { pv, mark } = incoming;
    const isUntaken = [undefined, mark.formerClaim.uid].includes(pv.spec.claimRef?.uid);
    return isUntaken ? [patchAsSeen(pv, [...pointAt(mark.formerClaim), movingInMark(null)])] : [];
  },
});

export const newPvIsGivenUp = defineCheck({
  type: "new-pv-given-up",
  args: swapArgs,
  text: ({ claim }) => `No PV is marked as the next one of ${describeRef(claim)}.`,
  judge(swap, inventory) {
    const pv = incomingOf(swap, inventory)?.pv;
    return pv
      ? failed(`PV ${pv.name} is kept, since ${describeRef(swap.claim)} is no longer safe on its old PV.`)
      : met();
  },
});

/** The PV stays Retain. Whoever supplied it disposes of it, in an undo of their own. */
export function giveUpUndo(swap: Swap, title: string): Undo {
  return { title, target: swap.pv, select: givesUpNewPv(swap), done: [newPvIsGivenUp(swap)] };
}

export function reserveStep(swap: Swap): StepDraft {
  return {
    title: `Reserve the new PV for ${describeRef(swap.claim)}`,
    reason: "It goes from one PVC's name straight to the other's, so no other PVC can ever take it.",
    target: swap.pv,
    select: reservesNewPv(swap),
    done: [newPvIsReserved(swap)],
    waitsFor: "the new PV to be Available",
    unbroken: true,
  };
}

/** Takes the new PV from its temporary claim, and leaves it waiting for the real one. */
export function prepareSteps(swap: Swap, temporary: Ref, spec: JsonObject, batch: string): StepDraft[] {
  return [
    {
      title: `Set the new PV of ${describeRef(swap.claim)} to Retain`,
      reason:
        "With Retain, the copy stays when its temporary PVC is deleted. Its mark holds all it takes to finish the swap.",
      target: swap.pv,
      select: marksNewPv({ ...swap, temporary, spec, batch }),
      done: [newPvIsKept(swap)],
      waitsFor: "the change to be confirmed",
      deadlineSeconds: 60,
      undo: [giveUpUndo(swap, "Take the swap's mark off the new PV")],
      unbroken: true,
    },
    {
      title: `Delete the temporary ${describeRef(temporary)}`,
      reason: "A PV has one PVC at a time.",
      target: temporary,
      preconditions: [newPvIsKept(swap)],
      select: deletesTemporaryClaim({ ...swap, temporary }),
      done: [isGone({ target: temporary })],
      waitsFor: "the temporary PVC to be deleted",
      unbroken: true,
    },
    reserveStep(swap),
  ];
}
