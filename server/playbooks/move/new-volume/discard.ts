// Gives the new volume up. One that was made for the move goes with its disk, and one that was borrowed goes back.
import { z } from "zod";
import type { Inventory } from "@/server/inventory/inventory";
import { disksFor, pvsSharingDisk, warningsAbout } from "@/server/inventory/links";
import { hasFinished, measurementOf, NewVolumes, type NewVolume } from "@/server/inventory/move-notes";
import { movingInOn } from "@/server/inventory/moves";
import type { Act, Edit } from "@/server/model/act";
import { reclaimPolicyOf, type Claim, type PersistentVolume } from "@/server/model/kubernetes/storage";
import { KEEP_ANNOTATION } from "@/server/model/marks";
import type { Judgement, Undo } from "@/server/model/plan";
import { describeRef, refOf } from "@/server/model/ref";
import { capitalize, MINUTE } from "@/server/model/words";
import { annotation } from "../../bin/quarantine";
import { defineCheck, defineSelection, failed, met, pending } from "../../check";
import { backendIsGone } from "../../parts/backends";
import { isGone } from "../../parts/checks";
import { phaseIs } from "../../parts/steps";
import { patchAsSeen, setPolicy } from "../swap/marks";
import {
  BOUND_BY_CONTROLLER,
  isHeldFor,
  newPvOf,
  newVolumeArgs,
  noteActs,
  temporaryClaimOf,
  type NewVolumeArgs,
} from "./record";

const DISCARD_SECONDS = 600;
const PROVISIONING_MS = 2 * MINUTE;

/** Both volumes are measured just before the copy, which begins only if the new one is empty. */
export function mayHoldCopy(token: string, inventory: Inventory): boolean {
  const mayHaveBegun =
    measurementOf(token, "source", inventory) !== undefined && !measurementOf(token, "target", inventory)?.files;
  return mayHaveBegun && !hasFinished(token, "empty-target", inventory);
}

/** A provisioner with a path pattern hands out whatever folder has that name. A name with a part of ours is new. */
function mayBeOldFolder({ spec }: PersistentVolume, token: string): boolean {
  const [, subfolder] =
    Object.entries(spec.csi?.volumeAttributes ?? {}).find(([key]) => /^sub(dir|path)$/i.test(key)) ?? [];
  const folder = (spec.local ?? spec.hostPath ?? spec.nfs)?.path ?? subfolder;
  return folder !== undefined && ![token, spec.claimRef?.uid ?? token].some((ours) => folder.includes(ours));
}

/** Why the PV must stay as it is, Released and with Retain, for a person to look at. */
function whyLeft(pv: PersistentVolume, note: NewVolume, { token }: NewVolumeArgs, inventory: Inventory): string | null {
  if (!note.provisioned) return mayHoldCopy(token, inventory) ? "it could not be emptied of the copy" : null;
  if (KEEP_ANNOTATION in pv.annotations) return "it is marked to be kept";
  const measured = measurementOf(token, "target", inventory);
  if (measured?.files) return "it came with files on it";
  const [sharer] = pvsSharingDisk(inventory, pv);
  if (sharer) return `PV ${sharer.name} uses the same storage`;
  return !measured && mayBeOldFolder(pv, token) ? "its folder may have been there before, with files in it" : null;
}

interface State {
  claim?: Claim;
  /** Absent once it has gone, or if another claim or the swap has it. */
  pv?: PersistentVolume;
  note?: NewVolume;
  left: string | null;
}

function stateOf(args: NewVolumeArgs, inventory: Inventory): State {
  const [found, note] = [newPvOf(args, inventory), inventory.recall(NewVolumes, args.token)];
  const pv = found && (!found.spec.claimRef || isHeldFor(found, args)) && !movingInOn(found) ? found : undefined;
  const left = pv && note ? whyLeft(pv, note, args, inventory) : null;
  return { claim: temporaryClaimOf(args, inventory), pv, note, left };
}

/**
 * A provisioner looks only at the phase and the policy. So a borrowed PV is Retain from before its claim goes until
 * it is seen to be Available.
 */
function nextFor(pv: PersistentVolume, note: NewVolume, { claim, left }: State): Act | null {
  const policy = reclaimPolicyOf(pv);
  const patch = (...edits: Edit[]): Act => patchAsSeen(pv, edits, [phaseIs(pv.status.phase ?? "")]);
  if (note.provisioned && !left) return policy === "Delete" ? null : patch(setPolicy("Delete"));
  if ((claim ?? pv.spec.claimRef) && policy !== "Retain") return patch(setPolicy("Retain"));
  if (claim ?? left) return null;
  if (pv.spec.claimRef)
    return patch({ op: "unset", path: ["spec", "claimRef"] }, annotation(BOUND_BY_CONTROLLER, null));
  return policy !== note.policy && pv.status.phase === "Available" ? patch(setPolicy(note.policy)) : null;
}

/** A provisioner finishes what it has begun, and a PV that came after its claim had gone would be left behind. */
function mayYetGetVolume(claim: Claim, inventory: Inventory): boolean {
  const hasFailed = warningsAbout(inventory, claim).some(({ reason }) => reason === "ProvisioningFailed");
  return claim.status.phase !== "Bound" && !hasFailed && !inventory.isOlderThan(claim.createdAt, PROVISIONING_MS);
}

export const discardsNewVolume = defineSelection({
  type: "discard-new-volume",
  /** Controllers act between its moves, so all but the note are left to the wait, which looks again after each. */
  args: newVolumeArgs.extend({ onlyNote: z.boolean() }),
  text: ({ temporary, spare }) =>
    spare
      ? `Set PV ${spare.name} to Retain, and delete ${describeRef(temporary)}. If the PV has nothing of the copy on it, make it Available, and then give it its reclaim policy back.`
      : `Delete ${describeRef(temporary)}, with the PV and the disk that were made for it.`,
  select({ onlyNote, ...args }, inventory) {
    const noting = noteActs(args, () => false, inventory);
    if (onlyNote || noting.length > 0) return noting;
    const state = stateOf(args, inventory);
    const { claim, pv, note } = state;
    const next = pv && note && nextFor(pv, note, state);
    if (next) return [next];
    if (claim?.deletedAt !== null || (!pv && !args.spare && mayYetGetVolume(claim, inventory))) return [];
    const expect = [{ path: ["spec", "volumeName"], value: claim.spec.volumeName ?? null }];
    return [{ type: "delete", target: refOf(claim), expect }];
  },
});

/** Safety rule 6: a vanished PV does not prove that the storage is gone. */
function judgeStorage({ pv, backend, handle, at }: NewVolume, inventory: Inventory): Judgement {
  const answers = [
    isGone.judge({ target: pv, reclaimedAfter: at }, inventory),
    ...(backend ? [backendIsGone.judge({ target: backend }, inventory)] : []),
  ];
  const waiting = answers.find(({ state }) => state !== "met");
  const [disk] = handle && !waiting ? disksFor(inventory, pv, handle) : [];
  return (
    waiting ?? (disk ? pending(`${capitalize(describeRef(disk))} is still there.`) : met(`PV ${pv.name} is gone.`))
  );
}

export const newVolumeIsDiscarded = defineCheck({
  type: "new-volume-discarded",
  args: newVolumeArgs,
  text: ({ temporary, spare }) =>
    `${capitalize(describeRef(temporary))} is gone, and ${spare ? `PV ${spare.name} is Available again` : "so are its PV and its disk"}.`,
  judge(args, inventory) {
    const { claim, pv, note, left } = stateOf(args, inventory);
    if (claim) return isGone.judge({ target: claim }, inventory);
    if (!note) return pv ? pending(`PV ${pv.name} has just been made.`) : met();
    const found = newPvOf(args, inventory);
    if (found && movingInOn(found)) return failed(`PV ${found.name} is still marked for the swap, so it was kept.`);
    if (pv && left)
      return reclaimPolicyOf(pv) === "Retain"
        ? failed(`PV ${pv.name} was left Released, with Retain, since ${left}. Look inside it before you delete it.`)
        : pending(`PV ${pv.name} is not set to Retain yet.`);
    if (found && !pv) return met(`Another PVC has PV ${found.name} now.`);
    if (note.provisioned) return judgeStorage(note, inventory);
    if (!pv) return met(`PV ${note.pv.name} is gone.`);
    const isBack = !pv.spec.claimRef && pv.status.phase === "Available" && reclaimPolicyOf(pv) === note.policy;
    return isBack ? met(`PV ${pv.name} is Available again.`) : pending(`PV ${pv.name} is still ${pv.status.phase}.`);
  },
});

export function discardUndo(args: NewVolumeArgs): Undo {
  return {
    title: args.spare ? `Make PV ${args.spare.name} Available again` : "Delete the new volume",
    target: args.temporary,
    select: discardsNewVolume({ ...args, onlyNote: true }),
    repair: discardsNewVolume({ ...args, onlyNote: false }),
    done: [newVolumeIsDiscarded(args)],
    waitsFor: args.spare ? `PV ${args.spare.name} to be Available` : "the new volume to be deleted",
    deadlineSeconds: DISCARD_SECONDS,
  };
}
