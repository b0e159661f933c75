import { reclaimPolicyOf } from "@/server/model/kubernetes/storage";
import { KEEP_ANNOTATION } from "@/server/model/marks";
import { qualifiedName } from "@/server/model/ref";
import type { VolumeRule } from "../rule";

/** A keep mark binds only Unberth. The garbage collector does not read it. */
export const keptButCollectable: VolumeRule = {
  id: "kept-but-collectable",
  title: "Kept PVC has an ownerReference",
  check({ claim, pv }) {
    const owner = claim?.owners[0];
    if (!claim || !pv || !owner || !(KEEP_ANNOTATION in claim.annotations) || reclaimPolicyOf(pv) === "Retain")
      return null;
    return {
      verdict: "at-risk",
      consequence: `The data will be lost if its ${owner.kind} is deleted. The keep mark does not prevent that.`,
      summary: `The data of PVC ${qualifiedName(claim)} will be lost if ${owner.kind} ${owner.name} is deleted. The keep mark does not prevent that.`,
      evidence: [
        {
          text: `The PVC has an ownerReference to ${owner.kind} ${owner.name}, so the garbage collector deletes them together.`,
        },
        { text: `PV ${pv.name} has policy ${reclaimPolicyOf(pv)}.`, ref: pv },
      ],
      remedies: [
        { playbook: "set-reclaim-policy", target: pv, title: "Set the PV to Retain", options: { policy: "Retain" } },
      ],
    };
  },
};
