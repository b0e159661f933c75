import { deletedOwnersOf } from "@/server/inventory/generated-volumes";
import { PROVISIONER_FINALIZER, reclaimPolicyOf, type PersistentVolume } from "@/server/model/kubernetes/storage";
import type { VolumeRule } from "../rule";

function volumeOutcomeOf(pv: PersistentVolume): string {
  if (reclaimPolicyOf(pv) === "Retain")
    return "Once the PVC goes, the PV goes too, and the disk is left with no record in the cluster.";
  if (pv.finalizers.includes(PROVISIONER_FINALIZER)) return "Once the PVC goes, the provisioner destroys the disk.";
  return "Its policy is Delete but it lacks the provisioner's finalizer, so once the PVC goes the disk may leak.";
}

/** The PV is waiting for its claim, as it should, so it is not stuck. */
export const deletedPvInUse: VolumeRule = {
  id: "deleted-pv-in-use",
  title: "Volume deleted while bound",
  check(volume, _usage, inventory) {
    const { claim, pv } = volume;
    if (!pv || pv.deletedAt === null || claim?.deletedAt != null || !(claim || pv.status.phase === "Bound"))
      return null;
    if (deletedOwnersOf(volume, inventory).length > 0) return null;
    const { namespace, name } = pv.spec.claimRef ?? {};
    return {
      verdict: "at-risk",
      summary: `PV ${pv.name} was deleted while PVC ${namespace}/${name} is still bound to it. ${volumeOutcomeOf(pv)}`,
      evidence: [
        { text: "It stays only as long as its PVC does. A delete cannot be called off.", ref: pv },
        {
          text: "The attacher refuses new attachments for a Terminating PV, so a pod that moves to another node will not start.",
        },
      ],
      remedies: claim ? [{ playbook: "rescue-volume", target: pv, title: "Rescue the PV" }] : [],
      since: pv.deletedAt,
    };
  },
};
