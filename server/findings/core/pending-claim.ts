import { podsNaming } from "@/server/inventory/links";
import { SELECTED_NODE } from "@/server/model/kubernetes/binding";
import { PersistentVolumes } from "@/server/model/kubernetes/storage";
import { isFinished } from "@/server/model/kubernetes/workloads";
import { qualifiedName, refKey, refOf } from "@/server/model/ref";
import { formatDuration } from "@/server/model/words";
import type { VolumeRule } from "../rule";
import { pendingCauseOf } from "./pending-causes";

export const pendingClaim: VolumeRule = {
  id: "pending-claim",
  title: "PVC stuck Pending",
  check({ claim }, usage, inventory) {
    if (claim?.status.phase !== "Pending" || claim.deletedAt !== null) return null;
    const pods = inventory.optional(() => podsNaming(inventory.at(claim), claim)).filter((pod) => !isFinished(pod));
    // A claim that waits for its first pod starts trying only when that pod comes.
    const since =
      SELECTED_NODE in claim.annotations
        ? Math.max(claim.createdAt ?? 0, ...pods.map(({ createdAt }) => createdAt ?? 0))
        : claim.createdAt;
    const cause = inventory.isOverdue(since) ? pendingCauseOf(claim, pods, inventory) : null;
    if (!cause) return null;
    const blockedPv = cause.ref?.kind === PersistentVolumes.kind ? cause.ref : undefined;
    const released = blockedPv && inventory.resolve(blockedPv, PersistentVolumes)?.status.phase === "Released";
    return {
      verdict: "stuck",
      consequence: `No pod can use it. ${cause.brief ?? cause.text}`,
      summary: `No pod can use PVC ${qualifiedName(claim)}, which ${since ? `has been Pending for ${formatDuration(inventory.now - since)}` : "is Pending"}. ${cause.text}`,
      nextStep: cause.nextStep,
      evidence: [
        { text: cause.text, ref: cause.ref },
        ...pods.map((pod) => ({ text: `Pod ${pod.name} is waiting for it.`, ref: pod })),
      ],
      related: [...(cause.ref ? [cause.ref] : []), ...pods],
      ...(released && { volumeIds: [refKey(claim), refKey(blockedPv)] }),
      remedies: released
        ? [
            {
              playbook: "rebind-volume",
              target: blockedPv,
              title: "Rebind the PV to this PVC",
              options: { claim: qualifiedName(claim) },
            },
          ]
        : usage.state === "unwanted"
          ? [{ playbook: "delete-orphan", target: refOf(claim), title: "Delete the PVC" }]
          : [],
      since,
    };
  },
};
