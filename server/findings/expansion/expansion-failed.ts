import { expansionOf, isOnNode, isRefused, type Expansion } from "@/server/inventory/expansion";
import type { Inventory } from "@/server/inventory/inventory";
import { probeScope } from "@/server/inventory/scope";
import { excerptOf } from "@/server/model/kubernetes/driver-error";
import type { Claim } from "@/server/model/kubernetes/storage";
import { describeRef } from "@/server/model/ref";
import { count, formatBytes, sentences } from "@/server/model/words";
import type { VolumeRule } from "../rule";
import { namePods, nextStepAfterError, podsMounting } from "./next-step";

function failedExpansionOf(claim: Claim, inventory: Inventory): Expansion | null {
  // The claim's own status shows the failure. Its PV only tells how far the request could be lowered.
  const expansion = claim.deletedAt === null ? probeScope(inventory, () => expansionOf(claim, inventory)).value : null;
  if (!expansion) return null;
  const { phase, error, since } = expansion;
  // Growing a large disk can take hours, so only an error makes it stuck.
  const failing =
    ["failing", "running", "undetermined", "node-failing"].includes(phase) &&
    error !== null &&
    inventory.isOverdue(since);
  return isRefused(expansion) || failing ? expansion : null;
}

/** Whether this rule's finding on the claim names its Pending pods. */
export function failsOnNode(claim: Claim, inventory: Inventory): boolean {
  const expansion = failedExpansionOf(claim, inventory);
  return expansion !== null && isOnNode(expansion);
}

export const expansionFailed: VolumeRule = {
  id: "expansion-failed",
  title: "Expansion cannot finish",
  check({ claim }, _usage, inventory) {
    const expansion = claim && failedExpansionOf(claim, inventory);
    if (!claim || !expansion) return null;
    const { error, since, whyNot, caveat } = expansion;
    // The kubelet grows a file system as part of mounting it, so the error fails the mount.
    const waiting = isOnNode(expansion)
      ? podsMounting(claim, inventory).filter(({ status }) => status.phase === "Pending")
      : [];
    const heldBack = waiting.length > 0 ? `That keeps ${namePods(waiting)} from starting.` : undefined;
    return {
      verdict: "stuck",
      consequence: `${waiting.length > 0 ? `${count(waiting.length, "pod")} cannot start.` : "It cannot be expanded."} ${expansion.summary}`,
      summary: sentences(`${describeRef(claim)} cannot be expanded.`, expansion.summary, heldBack),
      related: waiting,
      evidence: [
        {
          text: `It has ${formatBytes(expansion.capacity)} and requests ${formatBytes(expansion.requested)}.`,
          ref: claim,
        },
        ...(error ? [{ text: `The last error: ${excerptOf(error)}` }] : []),
        { text: whyNot ?? caveat ?? "Quota charges the larger size until the resizer takes up a lower request." },
      ],
      nextStep: nextStepAfterError(claim, expansion, inventory),
      remedies: whyNot ? [] : [{ playbook: "recover-expansion", target: claim, title: "Lower the request" }],
      since,
    };
  },
};
