import { z } from "zod";
import type { Inventory } from "@/server/inventory/inventory";
import { AttributesClasses } from "@/server/model/kubernetes/classes";
import { Claims, type Claim } from "@/server/model/kubernetes/storage";
import type { Judgement } from "@/server/model/plan";
import { describeRef, type Ref } from "@/server/model/ref";
import { capitalize } from "@/server/model/words";
import { oneTarget, storedRef } from "@/server/playbooks/arguments";
import { defineCheck, failed, met } from "@/server/playbooks/check";
import { testField } from "@/server/playbooks/shell/kubectl";
import { classNamed } from "../findings/lookup";
import { unsettingCancels } from "../findings/moves";
import { shareStorage } from "../findings/parameters";
import { classStateOf, hasLeftovers, type ClassState } from "../findings/state";
import { strictAllows, strictRefusal } from "../findings/strict";

/** Judges the claim that `ref` names, or fails if it is gone. */
export function onClaim(
  ref: Ref,
  inventory: Inventory,
  judge: (claim: Claim, state: ClassState) => Judgement,
): Judgement {
  const claim = inventory.resolve(ref, Claims);
  return claim ? judge(claim, classStateOf(claim)) : failed(`${capitalize(describeRef(ref))} is gone.`);
}

export const strictModeAllows = defineCheck({
  type: "strict-mode-allows",
  args: z.object({ claim: storedRef, to: z.string() }),
  text: ({ claim, to }) => `Strict mode allows ${to} for ${describeRef(claim)}.`,
  judge: ({ claim, to }, inventory) =>
    onClaim(claim, inventory, (_claim, state) => {
      const cluster = inventory.at(claim);
      const allowed =
        strictAllows(state, to) ||
        strictAllows(state, to, shareStorage(classNamed(cluster, to), classNamed(cluster, state.current)));
      return allowed ? met() : failed(strictRefusal(state, to));
    }),
});

export const classIsStaying = defineCheck({
  type: "class-staying",
  args: oneTarget,
  text: ({ target }) => `VolumeAttributesClass ${target.name} is not being deleted.`,
  judge({ target }, inventory) {
    const attributes = inventory.resolve(target, AttributesClasses);
    if (!attributes) return failed(`VolumeAttributesClass ${target.name} is gone, or another has its name.`);
    return attributes.deletedAt === null ? met() : failed(`VolumeAttributesClass ${target.name} is being deleted.`);
  },
  shell: ({ target }, kubectl) =>
    testField(kubectl(target.source), target, { path: ["metadata", "deletionTimestamp"], value: null }),
});

export const canStillCancel = defineCheck({
  type: "class-change-cancellable",
  args: z.object({ claim: storedRef }),
  text: ({ claim }) => `Unsetting the class of ${describeRef(claim)} ends its change.`,
  judge: ({ claim }, inventory) =>
    onClaim(claim, inventory, (_claim, state) =>
      // A retry of an infeasible class reads as in progress for a moment.
      unsettingCancels(state) || state.error?.kind === "infeasible"
        ? met()
        : failed(`The resizer has begun on ${state.target}, and unsetting would not stop it.`),
    ),
});

export const resizerHasGivenUp = defineCheck({
  type: "class-status-stale",
  args: z.object({ claim: storedRef }),
  text: ({ claim }) => `No resizer will act on the class status of ${describeRef(claim)} again.`,
  judge: ({ claim }, inventory) =>
    onClaim(claim, inventory, (_claim, state) =>
      hasLeftovers(state) ? met() : failed(`The class status of ${describeRef(claim)} is no longer a leftover.`),
    ),
});

export const classStatusCleared = defineCheck({
  type: "class-status-cleared",
  args: z.object({ claim: storedRef }),
  text: ({ claim }) => `${capitalize(describeRef(claim))} has no class status and no class condition.`,
  judge: ({ claim }, inventory) =>
    onClaim(claim, inventory, (_claim, { status, target, conditions }) =>
      status === null && target === null && conditions.length === 0
        ? met("Cleared: the PVC no longer names a target.")
        : failed("The status is back, so a resizer is at work on this PVC."),
    ),
});
