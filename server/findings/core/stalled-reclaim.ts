import { describeBlocker } from "@/server/inventory/delete-blockers";
import { describeByClaim } from "@/server/inventory/describe-volume";
import { pvsSharingDisk, warningsAbout } from "@/server/inventory/links";
import type { Remedy } from "@/server/model/finding";
import { timeOf } from "@/server/model/kubernetes/object";
import { PROVISIONER_FINALIZER, reclaimPolicyOf } from "@/server/model/kubernetes/storage";
import { refOf } from "@/server/model/ref";
import { capitalize } from "@/server/model/words";
import type { VolumeRule } from "../rule";

export const stalledReclaim: VolumeRule = {
  id: "stalled-reclaim",
  title: "Released PV is not being deleted",
  check({ claim, pv, attachments }, usage, inventory) {
    if (claim || pv?.status.phase !== "Released" || pv.deletedAt !== null || reclaimPolicyOf(pv) !== "Delete")
      return null;
    const since = timeOf(pv.status.lastPhaseTransitionTime) ?? pv.createdAt;
    if (!inventory.isOverdue(since)) return null;
    const [attachment] = attachments;
    const finalizer = PROVISIONER_FINALIZER;
    const cause = describeBlocker(
      attachment
        ? { finalizer, type: "attachment", object: attachment }
        : { finalizer, type: "reclaim", error: warningsAbout(inventory, pv)[0]?.message },
    );
    const sharers = inventory.optional(() => pvsSharingDisk(inventory, pv));
    const target = refOf(pv);
    const save: Remedy = {
      playbook: "set-reclaim-policy",
      target,
      title: "Keep the disk",
      options: { policy: "Retain" },
    };
    const finish: Remedy = { playbook: "delete-orphan", target, title: "Finish the delete" };
    return {
      verdict: "stuck",
      consequence: `It should have been deleted with its PVC. ${attachment ? "It is still attached to a node." : "The provisioner has not deleted its disk."}`,
      summary: `${capitalize(describeByClaim(pv))} should have been deleted: PV ${pv.name} is Released with policy Delete. ${cause}`,
      evidence: [
        { text: cause, ref: attachment },
        ...sharers.map((sharer) => ({
          text: `If the reclaim goes through, it destroys the data of PV ${sharer.name} too.`,
          ref: sharer,
        })),
      ],
      related: [...attachments, ...sharers],
      remedies: usage.state === "held" || usage.state === "in-use" ? [save] : [finish, save],
      since,
    };
  },
};
