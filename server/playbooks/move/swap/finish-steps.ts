// The steps that take one stopped swap to its end. Its state is known when they are planned, so they name their objects.
import type { Inventory } from "@/server/inventory/inventory";
import { boundClaim, boundPv } from "@/server/inventory/links";
import type { SwapState } from "@/server/inventory/swap-state";
import type { Edit } from "@/server/model/act";
import { PersistentVolumes, type Claim, type PersistentVolume } from "@/server/model/kubernetes/storage";
import { QUARANTINE_ANNOTATION } from "@/server/model/marks";
import { describeRef, refOf } from "@/server/model/ref";
import { hasFields } from "../../parts/checks";
import { createClaimStep, nameIsFree } from "../../parts/saved-claim";
import { deleteStep, patchStep, phaseIs, policyIs, type StepDetails } from "../../parts/steps";
import type { StepDraft } from "../../playbook";
import { claimFor } from "../../repairs/rebind-volume";
import { kubectlCommand } from "../../shell/kubectl";
import { asSeen, movingInMark, onlyIf, pointAt, type Swap } from "./marks";
import { createAgainStep, creationOf, settleStep } from "./new-claim";
import { noPodNames } from "./old-claim";
import { binEdits, putsOldPvBack } from "./old-pv";
import { livingOwners } from "./successor";

export function swapOf({ name, mark, claim, stage, old }: SwapState): Swap {
  const pv = old ? refOf(old) : { source: name.source, kind: PersistentVolumes.kind, ...mark.from };
  return { claim: { ...name, uid: stage === "on-old" ? claim.uid : mark.claimUid }, pv, token: mark.move };
}

/** Nothing, if the PV points there already. */
function pointStep(
  pv: PersistentVolume,
  to: { namespace?: string; name: string; uid?: string },
  details: StepDetails & { title: string },
): StepDraft[] {
  const { name, uid } = pv.spec.claimRef ?? {};
  if (name === to.name && (uid === undefined) === (to.uid === undefined)) return [];
  return [patchStep(pv, { expect: [policyIs("Retain"), ...asSeen(pv)], edits: pointAt(to), done: [], ...details })];
}

function reserve(pv: PersistentVolume, { name }: SwapState): StepDraft[] {
  const reason = "Only a PVC of that name can then take it.";
  return pointStep(
    pv,
    { namespace: name.namespace, name: name.name },
    { title: `Reserve PV ${pv.name} for ${describeRef(name)}`, reason },
  );
}

function unreserve(pv: PersistentVolume, former: { namespace?: string; name: string; uid: string }): StepDraft[] {
  if (pv.spec.claimRef?.uid) return [];
  const reason = "Only one PV may wait for the PVC's name.";
  return pointStep(pv, former, { title: `Take the reservation off PV ${pv.name}`, reason });
}

function dropTemporaryClaim({ pv, mark }: SwapState, inventory: Inventory): StepDraft[] {
  const claim = boundClaim(inventory.at(pv), pv);
  if (claim?.uid !== mark.formerClaim.uid) return [];
  const preconditions = [hasFields({ target: pv, expect: [policyIs("Retain")] })];
  return [deleteStep(claim, { reason: "It only held the new PV, which is set to Retain.", preconditions })];
}

/** Whatever was written to it is kept too. */
function displace(claim: Claim, inventory: Inventory): StepDraft[] {
  const pv = boundPv(inventory.at(claim), claim);
  const bin =
    pv &&
    patchStep(pv, {
      title: `Set PV ${pv.name} to Retain, and mark it for the recycle bin`,
      reason: "It belongs to the PVC that something else made, and a pod may have written to it.",
      expect: asSeen(pv),
      edits: binEdits(pv, claim, inventory),
    });
  const remove = deleteStep(claim, {
    title: `Delete the ${describeRef(claim)} that something else made`,
    reason: "It has the name, and not the data.",
    preconditions: [noPodNames({ target: claim })],
    expect: [{ path: ["spec", "volumeName"], value: claim.spec.volumeName ?? null }],
    commits: true,
  });
  return [...(bin ? [bin] : []), remove];
}

function freeName(state: SwapState, inventory: Inventory): StepDraft[] {
  return state.stage === "taken" ? displace(state.claim, inventory) : [];
}

function asPlanned(steps: StepDraft[], { stage, name }: SwapState): StepDraft[] {
  return onlyIf(stage === "no-claim" ? [nameIsFree({ target: name })] : [], steps);
}

/** The new PV is known here, so a script can make the claim too. */
function claimOnNewStep(state: SwapState, inventory: Inventory): StepDraft {
  const step = createAgainStep(swapOf(state));
  if (state.stage === "on-new") return step;
  return { ...step, command: kubectlCommand(creationOf(state, state.name, inventory), inventory) };
}

export function ontoNewSteps(state: SwapState, inventory: Inventory): StepDraft[] {
  const { pv, mark, old } = state;
  const swap = swapOf(state);
  const isBound = state.claim !== undefined && pv.spec.claimRef?.uid === state.claim.uid;
  const steps = [
    ...(old ? unreserve(old, { ...state.name, uid: mark.claimUid }) : []),
    ...dropTemporaryClaim(state, inventory),
    ...(isBound ? [] : reserve(pv, state)),
    ...freeName(state, inventory),
    ...(isBound && pv.status.phase === "Bound" ? [] : [claimOnNewStep(state, inventory)]),
    settleStep(swap),
  ];
  return asPlanned(steps, state);
}

/** The mark comes off last, so that the finding stays until all else is done. */
function shelveStep({ pv, mark }: SwapState, inventory: Inventory): StepDraft {
  const bin: Edit[] = QUARANTINE_ANNOTATION in pv.annotations ? [] : binEdits(pv, undefined, inventory);
  return patchStep(pv, {
    title: `Put PV ${pv.name} in the recycle bin`,
    reason: "The PVC is not going there after all. Nothing is destroyed until it is purged.",
    expect: [
      policyIs("Retain"),
      { path: ["spec", "claimRef", "uid"], value: pv.spec.claimRef?.uid ?? mark.formerClaim.uid },
    ],
    edits: [...bin, movingInMark(null)],
  });
}

function claimOnOldStep({ mark, name, pv }: SwapState, old: PersistentVolume, inventory: Inventory): StepDraft {
  const { spec } = claimFor(old, mark.claim.namespace, mark.claim.name);
  const ownerReferences = livingOwners(mark.owners, name, inventory);
  const claim = { ...mark.claim, spec, ...(ownerReferences.length > 0 && { ownerReferences }) };
  const reason = `It names PV ${old.name}, which has all that was ever written, and not PV ${pv.name}.`;
  return createClaimStep(name.source, claim, { volumeName: old.name }, { reason });
}

export function ontoOldSteps(state: SwapState, old: PersistentVolume, inventory: Inventory): StepDraft[] {
  const { pv, mark, name, stage } = state;
  const bound = hasFields({
    target: name,
    expect: [phaseIs("Bound"), { path: ["spec", "volumeName"], value: old.name }],
  });
  const unmark: StepDraft = {
    title: `Take PV ${old.name} out of the recycle bin`,
    reason: "It gets its reclaim policy back only while it is bound.",
    target: swapOf(state).pv,
    meanwhile: [bound],
    select: putsOldPvBack({ ...swapOf(state), claim: name }),
  };
  const steps = [
    ...unreserve(pv, mark.formerClaim),
    ...dropTemporaryClaim(state, inventory),
    ...(stage === "on-old"
      ? []
      : [...reserve(old, state), ...freeName(state, inventory), claimOnOldStep(state, old, inventory)]),
    ...(stage !== "on-old" || QUARANTINE_ANNOTATION in old.annotations ? [unmark] : []),
    shelveStep(state, inventory),
  ];
  return onlyIf(stage === "on-old" ? [bound] : [], asPlanned(steps, state));
}

export function unmarkStep({ pv }: SwapState): StepDraft {
  const reason = "Something else has changed its claimRef, so there is no swap to finish.";
  return patchStep(pv, {
    title: `Take the move's mark off PV ${pv.name}`,
    reason,
    expect: asSeen(pv),
    edits: [movingInMark(null)],
  });
}
