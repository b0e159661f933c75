import { reclaimPolicyOf } from "@/server/model/kubernetes/storage";
import { KEEP_ANNOTATION } from "@/server/model/marks";
import { qualifiedName } from "@/server/model/ref";
import { listOf } from "@/server/model/words";
import type { VolumeRule } from "../rule";

/** A keep mark binds only Unberth. The garbage collector does not read it. */
export const keptButCollectable: VolumeRule = {
  id: "kept-but-collectable",
  title: "Kept PVC has an ownerReference",
  check({ claim, pv }) {
    const owner = claim?.owners[0];
    if (!claim || !pv || !owner || !(KEEP_ANNOTATION in claim.annotations) || reclaimPolicyOf(pv) === "Retain")
      return null;
    const names = listOf(claim.owners.map(({ kind, name }) => `${kind} ${name}`));
    // The garbage collector waits for the last of them.
    const [inBrief, inFull] =
      claim.owners.length > 1
        ? [`all ${claim.owners.length} objects in its ownerReferences are`, `${names} are`]
        : [`its ${owner.kind} is`, `${names} is`];
    return {
      verdict: "at-risk",
      consequence: `The data will be lost if ${inBrief} deleted. The keep mark does not prevent that.`,
      summary: `The data of PVC ${qualifiedName(claim)} will be lost if ${inFull} deleted. The keep mark does not prevent that.`,
      evidence: [
        {
          text: `The PVC has an ownerReference to ${names}, so the garbage collector deletes them together.`,
        },
        { text: `PV ${pv.name} has policy ${reclaimPolicyOf(pv)}.`, ref: pv },
      ],
      remedies: [
        { playbook: "set-reclaim-policy", target: pv, title: "Set the PV to Retain", options: { policy: "Retain" } },
      ],
    };
  },
};
