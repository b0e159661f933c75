import { reclaimPolicyOf } from "@/server/model/kubernetes/storage";
import { KEEP_ANNOTATION } from "@/server/model/marks";
import { qualifiedName } from "@/server/model/ref";
import type { VolumeRule } from "../rule";

/** A keep mark binds only Unberth. The garbage collector does not read it. */
export const keptButCollectable: VolumeRule = {
  id: "kept-but-collectable",
  title: "Kept volume goes with its owner",
  check({ claim, pv }) {
    const owner = claim?.owners[0];
    if (!claim || !pv || !owner || !(KEEP_ANNOTATION in claim.annotations) || reclaimPolicyOf(pv) === "Retain")
      return null;
    return {
      verdict: "at-risk",
      summary: `PVC ${qualifiedName(claim)} is marked to be kept, but deleting ${owner.kind} ${owner.name} would destroy its data.`,
      evidence: [
        { text: `${owner.kind} ${owner.name} owns the PVC, so the garbage collector deletes them together.` },
        { text: `PV ${pv.name} has policy ${reclaimPolicyOf(pv)}.`, ref: pv },
      ],
      remedies: [
        { playbook: "set-reclaim-policy", target: pv, title: "Set the PV to Retain", options: { policy: "Retain" } },
      ],
    };
  },
};
