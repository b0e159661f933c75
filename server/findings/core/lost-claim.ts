import { missingPvOf } from "@/server/inventory/kept-records";
import type { Remedy } from "@/server/model/finding";
import { PersistentVolumes, type Claim, type PersistentVolume } from "@/server/model/kubernetes/storage";
import { describeRef, qualifiedName, refOf } from "@/server/model/ref";
import type { Draft, VolumeRule } from "../rule";
import { saying } from "../wording";

function isReservedFor({ namespace, name }: Claim, { spec: { claimRef }, deletedAt }: PersistentVolume): boolean {
  return deletedAt === null && claimRef?.namespace === namespace && claimRef?.name === name;
}

/** The controller binds a claim that was bound before by its UID alone, so the name is not enough. */
function reserved(claim: Claim, pv: PersistentVolume): Draft {
  const { uid } = pv.spec.claimRef ?? {};
  const cause = uid
    ? "The PV's claimRef has the UID of an earlier PVC of this name, as it does after a restore."
    : "The PV's claimRef has no UID. If a GitOps sync removed it, take claimRef out of the PV's manifest, or the next sync will remove it again.";
  return {
    verdict: "stuck",
    ...saying(
      describeRef(claim),
      "is Lost, so no new pod can mount it. Its PV is still there.",
      `PV ${pv.name} is reserved for it by name.`,
    ),
    evidence: [
      uid === claim.uid
        ? { text: "The PV's claimRef has this PVC's UID again, so the PV controller is about to bind them.", ref: pv }
        : { text: cause, ref: pv },
    ],
    remedies:
      uid === claim.uid
        ? []
        : [{ playbook: "rebind-volume", target: refOf(pv), title: "Rebind", options: { claim: qualifiedName(claim) } }],
  };
}

function volumeOutcomeOf(pv: PersistentVolume | undefined, unread: boolean): string {
  if (!pv) return unread ? "is gone or bound to another PVC" : "no longer exists";
  if (pv.deletedAt !== null) return "is being deleted";
  return pv.spec.claimRef ? "is bound to another PVC" : "has yet to be bound to it again";
}

export const lostClaim: VolumeRule = {
  id: "lost-claim",
  title: "Lost PVC",
  check({ claim, users }, usage, inventory) {
    if (claim?.status.phase !== "Lost" || claim.deletedAt !== null) return null;
    const { value: pv, gaps } = inventory.probe(() =>
      inventory.at(claim).get(PersistentVolumes, claim.spec.volumeName ?? ""),
    );
    const related = [...(pv ? [pv] : []), ...users.map(({ ref }) => ref)];
    if (pv && isReservedFor(claim, pv)) return { ...reserved(claim, pv), related };
    const kept = gaps.length === 0 && missingPvOf(claim, inventory);
    const wanted =
      usage.state === "in-use" || (usage.state === "held" && usage.holders.some(({ overrulable }) => !overrulable));
    return {
      verdict: "stuck",
      ...saying(
        describeRef(claim),
        `is Lost, so no new pod can mount it. Its PV ${volumeOutcomeOf(pv, gaps.length > 0)}.`,
      ),
      evidence: [
        { text: `It was bound to PV ${claim.spec.volumeName}.` },
        { text: "If the disk still exists, a new PV with that name and handle binds the PVC again." },
        ...(kept ? [{ text: "Unberth saw that PV being deleted, and kept its manifest." }] : []),
      ],
      related,
      remedies: [
        ...(kept
          ? [{ playbook: "rescue-volume", target: refOf(claim), title: "Re-create its PV" } satisfies Remedy]
          : []),
        ...(wanted
          ? []
          : [{ playbook: "delete-orphan", target: refOf(claim), title: "Delete the PVC" } satisfies Remedy]),
      ],
    };
  },
};
