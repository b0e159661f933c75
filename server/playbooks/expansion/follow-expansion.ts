import { z } from "zod";
import { nextStepAfterError } from "@/server/findings/expansion/next-step";
import { stallOf } from "@/server/findings/expansion/stall";
import {
  expansionOf,
  hasResizeStatus,
  isOnNode,
  isRefused,
  requestedBytes,
  type Expansion,
} from "@/server/inventory/expansion";
import type { Inventory } from "@/server/inventory/inventory";
import { podsNaming } from "@/server/inventory/links";
import type { Claim } from "@/server/model/kubernetes/storage";
import { isActive } from "@/server/model/kubernetes/workloads";
import type { Judgement } from "@/server/model/plan";
import { describeRef, refOf } from "@/server/model/ref";
import { formatBytes, sentences } from "@/server/model/words";
import { storedRef } from "../arguments";
import { defineCheck, failed, met, pending } from "../check";
import type { StepDraft } from "../playbook";
import { FOLLOW_SECONDS, onClaim } from "./request-size";

const goalArgs = z.object({ claim: storedRef, bytes: z.number(), part: z.enum(["disk", "file-system"]) });
type Goal = z.infer<typeof goalArgs>;

function progress({ summary, error }: Expansion): string {
  return sentences(summary, error ? `The last error: ${error}` : undefined);
}

/** The size that the node was handed, where the request has been raised again since. */
function earlierSize(expansion: Expansion): number | null {
  const { attempted, floor, capacity, requested } = expansion;
  const handedOver = attempted ?? (floor > capacity ? floor : requested);
  return isOnNode(expansion) && handedOver < requested ? handedOver : null;
}

function outcome(claim: Claim, { bytes, part }: Goal, inventory: Inventory): Judgement {
  if (requestedBytes(claim) !== bytes) return failed("Someone has since requested another size.");
  // The PV matters only to lowering a request, so the claim can be followed without it.
  const expansion = inventory.probe(() => expansionOf(claim, inventory)).value;
  if (!expansion)
    return part === "file-system" && hasResizeStatus(claim)
      ? pending("The resizer has not yet cleared its status.")
      : met(`Grown: the volume has ${claim.status.capacity?.storage}.`);
  const earlier = earlierSize(expansion);
  if (isOnNode(expansion) && !earlier && part === "disk")
    return met("The resizer has done its part, and the rest is the node's.");
  if (isRefused(expansion)) return failed(progress(expansion));
  if (earlier)
    return pending(
      `The disk has grown only to ${formatBytes(earlier)}, for an earlier request. The resizer may wait until a pod has mounted it and that expansion has ended.`,
    );
  if (expansion.phase === "on-node" && !podsNaming(inventory.at(claim), claim).some(isActive))
    return met(
      "No pod mounts the volume. Its file system will grow when one does, and the PVC shows the old size until then.",
    );
  const stall = inventory.probe(() => stallOf(claim, expansion, inventory)).value;
  if (stall) return pending(`${stall.text} ${stall.nextStep}`);
  return pending(sentences(progress(expansion), nextStepAfterError(claim, expansion, inventory)));
}

export const volumeExpanded = defineCheck({
  type: "volume-expanded",
  args: goalArgs,
  text: ({ claim, bytes, part }) =>
    part === "disk"
      ? `The disk of ${describeRef(claim)} has grown to ${formatBytes(bytes)}.`
      : `The file system of ${describeRef(claim)} has grown to ${formatBytes(bytes)}, or no pod mounts it.`,
  judge: (goal, inventory) => onClaim(goal.claim, inventory, (claim) => outcome(claim, goal, inventory)),
});

export function followSteps(claim: Claim, bytes: number): StepDraft[] {
  const step = { target: refOf(claim), deadlineSeconds: FOLLOW_SECONDS };
  return [
    {
      ...step,
      title: `Wait until the disk has grown to ${formatBytes(bytes)}`,
      reason: "The patch only asks. The resizer and the driver decide, and a refusal ends the run at once.",
      done: [volumeExpanded({ claim, bytes, part: "disk" })],
      waitsFor: "the resizer to grow the disk",
    },
    {
      ...step,
      title: "Wait until pods can use the new room",
      reason: "The kubelet grows the file system of a mounted volume. One that no pod mounts grows at its next mount.",
      done: [volumeExpanded({ claim, bytes, part: "file-system" })],
      waitsFor: "the node to grow the file system",
    },
  ];
}
