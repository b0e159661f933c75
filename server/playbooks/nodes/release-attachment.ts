import { z } from "zod";
import { attachmentContextOf, reclaimIsPending, type AttachmentContext } from "@/server/findings/nodes/attachments";
import { volumeOfPv } from "@/server/inventory/chains/kubernetes";
import { freedBy } from "@/server/inventory/cost";
import { claimDeleteBlockers } from "@/server/inventory/delete-blockers";
import type { Inventory, Scope } from "@/server/inventory/inventory";
import { attachmentsOf } from "@/server/inventory/links";
import { isMountedOn, isOutOfService } from "@/server/inventory/nodes";
import type { Remedy } from "@/server/model/finding";
import { Attachments, type Attachment } from "@/server/model/kubernetes/storage";
import type { Blocker, Check } from "@/server/model/plan";
import { describeRef, refOf } from "@/server/model/ref";
import { chainOf } from "@/server/model/volume";
import { storedRef } from "../arguments";
import { defineCheck, failed, met } from "../check";
import { pendingDeleteOf } from "../core/pending-delete";
import { unblockOptions, type Unblocker, type UnblockRequest } from "../core/unblocker";
import { typedName } from "../parts/confirmations";
import { reclaimGuards } from "../parts/reasons-to-keep";
import { definePlaybook, refusal, targetOf, type PlanDraft, type StepDraft } from "../playbook";
import { releaseOf } from "./release-steps";

/** Why the attachment is a live one, or null. */
function liveUse({ attachment, node, nodeState, pv, users: [user] }: AttachmentContext): Blocker | null {
  if (!node && user?.deletedAt === null)
    return {
      message: `Pod ${user.name} is still bound to the deleted node. Kubernetes removes such a pod within minutes.`,
    };
  if (!node) return null;
  if (user && nodeState === "down" && !isOutOfService(node)) {
    const remedy: Remedy = { playbook: "fence-node", target: refOf(node), title: "Mark the node out of service" };
    return {
      message: `Pod ${user.name} is still bound to node ${node.name}, which is down, so Kubernetes would attach the volume again.`,
      remedy,
    };
  }
  if (user)
    return {
      message: `Pod ${user.name} on node ${node.name} is using this volume. A live attachment is never broken.`,
    };
  const mounted = nodeState === "up" && isMountedOn(node, attachment, pv);
  return mounted
    ? { message: `The kubelet on node ${node.name} still has this volume mounted. A live attachment is never broken.` }
    : null;
}

export const attachmentIsIdle = defineCheck({
  type: "attachment-idle",
  args: z.object({ target: storedRef, nodeState: z.string(), mayDestroy: z.boolean() }),
  text: ({ target, nodeState }) => `Nothing uses ${describeRef(target)}, and its node is still ${nodeState}.`,
  judge({ target, nodeState, mayDestroy }, inventory) {
    const attachment = inventory.resolve(target, Attachments);
    if (!attachment) return met();
    const context = attachmentContextOf(attachment, inventory.at(attachment));
    if (context.nodeState !== nodeState) return failed(`Node ${attachment.spec.nodeName} is now ${context.nodeState}.`);
    if (!mayDestroy && reclaimIsPending(context))
      return failed("Its PVC has been deleted, so a detach would now let the provisioner destroy the disk.");
    if (mayDestroy && !reclaimIsPending(context)) return failed("Its disk is no longer due to be destroyed.");
    const use = liveUse(context);
    return use ? failed(use.message) : met();
  },
});

/** What else the reclaim waits for, which this detach does not remove. */
function reclaimHeldUp({ attachment, pv, claim }: AttachmentContext, cluster: Scope): string | null {
  const other = pv && attachmentsOf(cluster, pv.name).find(({ uid }) => uid !== attachment.uid);
  if (other) return `it is also attached to node ${other.spec.nodeName}`;
  const held = claim && claimDeleteBlockers(cluster, claim).some(({ type }) => type !== "spent");
  return held ? `the delete of ${describeRef(claim)} is still held up` : null;
}

function askingFirst(checks: Check[], step: StepDraft): StepDraft {
  return { ...step, preconditions: [...checks, ...(step.preconditions ?? [])] };
}

function planFor(attachment: Attachment, request: UnblockRequest, inventory: Inventory): PlanDraft {
  const cluster = inventory.at(attachment);
  const context = attachmentContextOf(attachment, cluster);
  const { pv, nodeState } = context;
  const title = `Release ${pv ? describeRef(pv) : "the attachment"} from node ${attachment.spec.nodeName}`;
  const use = liveUse(context);
  if (use) return refusal(title, use);

  const pending =
    pv && reclaimIsPending(context)
      ? pendingDeleteOf(volumeOfPv(pv, inventory), attachment, request, inventory, reclaimHeldUp(context, cluster))
      : undefined;
  const doomed = pv && pending?.destroys ? { pv, volume: pending.volume } : undefined;
  const idle = attachmentIsIdle({ target: attachment, nodeState, mayDestroy: doomed !== undefined });
  const release = releaseOf(context, idle, request.options.removeFinalizers, inventory);
  // Once a cloud has detached the disk, the controllers may finish by themselves, so these guards do not need the PV.
  const guards = doomed ? reclaimGuards(doomed.volume, doomed.pv, inventory) : [];
  return {
    title,
    summary: `${release.summary}${doomed ? ` Its PVC was deleted. ${pending?.outcome}` : ""}`,
    undo: pending?.undo ?? {
      possible: true,
      text: "No data is destroyed. The volume is attached again wherever a pod needs it.",
    },
    steps: [
      ...(pending?.before ?? []).map((step, i) => (doomed && i === 0 ? askingFirst([idle], step) : step)),
      ...release.steps.map((step) =>
        doomed && step.act ? { ...askingFirst(guards, step), destroysData: true } : step,
      ),
      ...(pending?.after ?? []),
    ],
    blockers: [...release.blockers, ...(pending?.blockers ?? [])],
    warnings: pending?.warnings ?? [],
    confirmations: [...(doomed ? [typedName(doomed.pv)] : []), ...release.confirmations],
    choices: [...(pending?.choices ?? []), ...release.choices],
    locks: doomed ? chainOf(doomed.volume) : pv ? [pv] : [],
    frees: freedBy(pending?.frees ? [pending.volume] : [], inventory),
  };
}

export const releaseAttachment = definePlaybook({
  id: "release-attachment",
  options: unblockOptions,
  plan: (request, inventory) => planFor(targetOf(inventory, request.target, Attachments), request, inventory),
});

export const attachmentUnblocker: Unblocker<Attachment> = { kind: Attachments, plan: planFor };
