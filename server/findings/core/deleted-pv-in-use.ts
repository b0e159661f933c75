import { deletedOwnersOf } from "@/server/inventory/generated-volumes";
import { PROVISIONER_FINALIZER, reclaimPolicyOf, type PersistentVolume } from "@/server/model/kubernetes/storage";
import type { VolumeRule } from "../rule";

function outcomeOf(pv: PersistentVolume): { when: (claim: string) => string; why: string } {
  if (reclaimPolicyOf(pv) === "Retain")
    return {
      when: (claim) => `The disk will be left with no PV when ${claim} is deleted.`,
      why: "Its policy is Retain, so the data stays, but nothing in the cluster will name it.",
    };
  if (pv.finalizers.includes(PROVISIONER_FINALIZER))
    return {
      when: (claim) => `The data will be lost when ${claim} is deleted.`,
      why: "Its policy is Delete, so the provisioner then destroys the disk.",
    };
  return {
    when: (claim) => `The disk may be destroyed or leaked when ${claim} is deleted.`,
    why: "Its policy is Delete, but it lacks the provisioner's finalizer, so the PV may be gone before the disk is deleted.",
  };
}

/** The PV is waiting for its claim, as it should, so it is not stuck. */
export const deletedPvInUse: VolumeRule = {
  id: "deleted-pv-in-use",
  title: "PV deleted while bound",
  check(volume, _usage, inventory) {
    const { claim, pv } = volume;
    if (!pv || pv.deletedAt === null || claim?.deletedAt != null || !(claim || pv.status.phase === "Bound"))
      return null;
    if (deletedOwnersOf(volume, inventory).length > 0) return null;
    const { namespace, name } = pv.spec.claimRef ?? {};
    const { when, why } = outcomeOf(pv);
    return {
      verdict: "at-risk",
      consequence: `${when(claim ? "this PVC" : "its PVC")} ${claim ? "Its" : "This"} PV is already Terminating.`,
      summary: `${when(`PVC ${namespace}/${name}`)} Its PV is already Terminating.`,
      evidence: [
        {
          text: `PV ${pv.name} was deleted, and stays only as long as its PVC does. A delete cannot be cancelled.`,
          ref: pv,
        },
        { text: why },
        {
          text: "The attacher refuses new attachments for a Terminating PV, so a pod that moves to another node will not start.",
        },
      ],
      remedies: claim ? [{ playbook: "rescue-volume", target: pv, title: "Rescue the PV" }] : [],
      since: pv.deletedAt,
    };
  },
};
