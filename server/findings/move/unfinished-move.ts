import type { Inventory } from "@/server/inventory/inventory";
import { podsNaming } from "@/server/inventory/links";
import { hasDamagedMark, movingInOn } from "@/server/inventory/moves";
import { isInHandsOfRun } from "@/server/inventory/runs-under-way";
import { swapStateOf, type SwapState } from "@/server/inventory/swap-state";
import type { Remedy } from "@/server/model/finding";
import { PersistentVolumes, type PersistentVolume } from "@/server/model/kubernetes/storage";
import { isActive } from "@/server/model/kubernetes/workloads";
import { MOVING_IN_ANNOTATION } from "@/server/model/marks";
import { describeRef, refOf } from "@/server/model/ref";
import { capitalize } from "@/server/model/words";
import type { Draft, VolumeRule } from "../rule";
import { saying } from "../wording";
import { finishRemedy } from "./remedies";

type Words = Pick<Draft, "verdict" | "consequence" | "summary" | "remedies" | "nextStep"> & { cause: string };

/** With no claim on either PV, the old one has all that was ever written. */
function waysOn({ pv, old, doubt }: SwapState): Remedy[] {
  const onto = (side: string, title: string): Remedy => ({
    playbook: "finish-move",
    target: refOf(pv),
    title,
    options: { onto: side },
  });
  const [finish, back] = [onto("new", "Finish the move"), onto("old", "Put the PVC back on its old PV")];
  if (!old) return [finish];
  return doubt
    ? [back, { ...finish, caution: "What was written after the copy stays behind on the old PV." }]
    : [finish, back];
}

function whileGoing(state: SwapState & { stage: "going" }, inventory: Inventory): Words {
  const { claim, pv } = state;
  const isHeld = podsNaming(inventory.at(claim), claim).some(isActive);
  return {
    verdict: "stuck",
    ...saying(describeRef(claim), `is being deleted${isHeld ? " while a pod uses it" : ""}. A move stopped half-way.`),
    cause: "Once it has gone, no new pod can start until it is made again.",
    nextStep: isHeld
      ? "Rescue the PVC, which keeps the pod running. Then end the move."
      : "Wait until the PVC is deleted. Then finish the move.",
    remedies: isHeld
      ? [{ playbook: "rescue-volume", target: refOf(claim), title: "Rescue the PVC" }]
      : [finishRemedy(pv)],
  };
}

function wordsFor(state: SwapState, inventory: Inventory): Words {
  const { pv, mark, doubt } = state;
  const name = describeRef(state.name);
  switch (state.stage) {
    case "no-claim":
      return {
        verdict: "stuck",
        consequence: "No pod can use it. A move deleted its PVC, and stopped before making it again. Its data is safe.",
        summary: `${capitalize(name)} is missing: a move deleted it, and stopped before making it again. Its data is safe.`,
        cause: "No pod can start until the PVC is back. A StatefulSet could make it anew, on an empty volume.",
        remedies: waysOn(state),
      };
    case "taken":
      return {
        verdict: "stuck",
        consequence: "The PVC does not have its data. Something else made it again in the middle of a move.",
        summary: `${capitalize(name)} does not have its data: something else made it again in the middle of a move.`,
        cause: `The data is safe on PV ${pv.name}. A pod that starts on the PVC now finds none of it.`,
        nextStep: "Pause whatever made the PVC, such as a GitOps tool, or it will make it again.",
        remedies: waysOn(state),
      };
    case "going":
      return whileGoing(state, inventory);
    case "on-new":
      return {
        verdict: "at-risk",
        ...saying(
          name,
          doubt
            ? "is on its new PV, which may lack its latest data."
            : "is on its new PV, but its move stopped before the last step.",
        ),
        cause: `PV ${pv.name} still has the move's mark, and not its own reclaim policy.`,
        remedies: [finishRemedy(pv)],
      };
    case "on-old":
      return {
        verdict: "at-risk",
        consequence: "If its PVC is made again, it may get this out-of-date copy. A move stopped half-way.",
        summary: `${capitalize(name)} may get an out-of-date copy if it is made again. A move stopped before its swap, and left PV ${pv.name} waiting for it.`,
        cause: `The PVC is still on PV ${mark.from.name}. If it is deleted and made again, it may get the other, which is out of date.`,
        remedies: [finishRemedy(pv, "Cancel the move")],
      };
    case "abandoned":
      return {
        verdict: "at-risk",
        consequence: "It cannot be cleaned up. Its PV still has the mark of a move that was given up.",
        summary: `The PVs of ${name} cannot be cleaned up. PV ${pv.name} no longer waits for it, but still has the mark of a move.`,
        cause: "Its claimRef was changed by something else. The mark keeps both PVs from being cleaned up.",
        remedies: [finishRemedy(pv, "Remove the mark")],
      };
  }
}

function damagedMark({ name }: PersistentVolume, isBound: boolean): Draft {
  return {
    verdict: isBound ? "at-risk" : "stuck",
    ...saying(`PV ${name}`, "may not have the current data. A move has not ended, and its mark cannot be read."),
    evidence: [
      { text: `Its annotation ${MOVING_IN_ANNOTATION} is not as Unberth writes it, so no plan can finish the swap.` },
      { text: "This PV or the one that the PVC left may have the only current data, so both are held." },
    ],
    nextStep: `See that the PVC is on a PV that has its data, and rebind or restore one if it is not. Then remove the annotation: kubectl annotate pv ${name} ${MOVING_IN_ANNOTATION}-`,
  };
}

/** Safety rule 12. The subject is the new PV, which has its mark from before the swap begins until it has ended. */
export const unfinishedMove: VolumeRule = {
  id: "unfinished-move",
  title: "Move stopped half-way",
  check({ claim, pv }, _usage, inventory) {
    if (pv && hasDamagedMark(pv)) return damagedMark(pv, claim !== undefined);
    const mark = movingInOn(pv);
    if (!pv || !mark) return null;
    const from = { source: pv.source, kind: PersistentVolumes.kind, ...mark.from };
    if (isInHandsOfRun(from, inventory) || isInHandsOfRun(pv, inventory)) return null;
    const state = swapStateOf({ pv, mark }, inventory);
    const { cause, ...words } = wordsFor(state, inventory);
    const doubt = ["on-old", "going", "abandoned"].includes(state.stage) && !mark.outdatedBy ? null : state.doubt;
    return {
      ...words,
      evidence: [
        { text: cause },
        ...(doubt ? [{ text: doubt }] : []),
        state.old
          ? { text: `The old PV, ${from.name}, is still there.`, ref: from }
          : { text: `The old PV, ${from.name}, is gone or going.` },
      ],
      related: [state.claim ?? state.name, from],
      since: mark.at,
    };
  },
};
