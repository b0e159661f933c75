import { describeByClaim } from "@/server/inventory/describe-volume";
import type { Inventory } from "@/server/inventory/inventory";
import { nodeOfAttachment } from "@/server/inventory/nodes";
import type { Evidence } from "@/server/model/finding";
import { excerptOf, saysVolumeIsUnknown } from "@/server/model/kubernetes/driver-error";
import { Attachments, PersistentVolumes, type Attachment } from "@/server/model/kubernetes/storage";
import { parseQuantity } from "@/server/model/quantity";
import { qualifiedName } from "@/server/model/ref";
import { capitalize, count, sentences } from "@/server/model/words";
import { isDiskMissing } from "../clouds/missing-disk";
import { awaitsDriver } from "../pods/mounts/driver-not-registered";
import type { ObjectRule } from "../rule";
import { attachmentContextOf, volumeIdsOf, type AttachmentContext } from "./attachments";
import { waitingSince } from "./stranded-pod";

export type AttachmentTrouble = "pv-gone" | "node-gone" | "detach-failed" | "attach-failed";

export const CHECK_THE_HANDLE =
  "Look for the PV's volumeHandle in the storage. If it is there, the driver is using another account or region. If it was restored under a new id, make the PV again with that. If it is gone, restore the data from a backup to a new PVC.";

/** It reads only the node and the PV, since it is asked of every attachment. */
function troubleOf(attachment: Attachment, inventory: Inventory): AttachmentTrouble | null {
  const { deletedAt, createdAt, spec, status } = attachment;
  const cluster = inventory.at(attachment);
  if (!inventory.isOverdue(deletedAt ?? createdAt)) return null;
  const pvName = spec.source?.persistentVolumeName;
  if (pvName && !cluster.get(PersistentVolumes, pvName)) return "pv-gone";
  if (!nodeOfAttachment(cluster, attachment)) return "node-gone";
  if (deletedAt !== null || status.detachError) return "detach-failed";
  return !status.attached && status.attachError ? "attach-failed" : null;
}

function describeVolume({ attachment, claim, pv }: AttachmentContext): string {
  const [known, pvName] = [claim ?? pv, attachment.spec.source?.persistentVolumeName];
  if (known) return describeByClaim(known);
  return pvName ? `PV ${pvName}` : "an inline volume";
}

/** `predicate` completes "The volume …". */
function explain(trouble: AttachmentTrouble, { spec, deletedAt }: Attachment): { predicate: string; cause: string } {
  switch (trouble) {
    case "pv-gone":
      return {
        predicate: `will never detach from node ${spec.nodeName} by itself. The PV is gone.`,
        cause: "The attacher reads the PV in order to detach, so this attachment can never finish by itself.",
      };
    case "node-gone":
      return {
        predicate: `is still attached to node ${spec.nodeName}, which has been deleted.`,
        cause:
          deletedAt === null
            ? "No detach has been asked for. Kubernetes forces one six minutes after the last pod there has gone, unless that is turned off."
            : "A detach was asked for, and the driver has not finished it.",
      };
    case "detach-failed":
      return {
        predicate: `does not detach from node ${spec.nodeName}.`,
        cause: `A detach was asked for, and ${spec.attacher} has not finished it.`,
      };
    case "attach-failed":
      return {
        predicate: `does not attach to node ${spec.nodeName}.`,
        cause: `${spec.attacher} tries again by itself, and will succeed once the cause of its error is gone.`,
      };
  }
}

function failsForKnownCause({ attachment, pv, users }: AttachmentContext, inventory: Inventory): boolean {
  return (
    (pv !== undefined && isDiskMissing(pv, inventory)) ||
    users.some((pod) => awaitsDriver(pod, attachment.spec.attacher, inventory))
  );
}

function afterFailedAttach({ spec, status }: Attachment): string {
  return saysVolumeIsUnknown(excerptOf(status.attachError?.message ?? "", 4000))
    ? `The storage says that it does not have this volume. ${CHECK_THE_HANDLE}`
    : `Fix what the driver's error names. The log of the controller of ${spec.attacher} has more.`;
}

export const stuckAttachment: ObjectRule<Attachment> = {
  id: "stuck-attachment",
  title: "Stuck attachment",
  kind: Attachments,
  check(attachment, inventory) {
    const trouble = troubleOf(attachment, inventory);
    if (!trouble) return null;
    const context = inventory.optional(() => attachmentContextOf(attachment, inventory.at(attachment)));
    if (trouble === "attach-failed" && failsForKnownCause(context, inventory)) return null;
    const { predicate, cause } = explain(trouble, attachment);
    const waiting =
      trouble === "attach-failed" ? context.users.filter(({ status }) => status.phase === "Pending") : context.waiting;
    const effect = waiting.length > 0 ? `${count(waiting.length, "pod")} cannot start.` : undefined;
    const error = trouble === "attach-failed" ? attachment.status.attachError : attachment.status.detachError;
    const evidence: Evidence[] = [
      { text: cause },
      ...(error?.message ? [{ text: `The driver said: ${excerptOf(error.message)}` }] : []),
      ...context.waiting.map((pod) => ({
        text: `Pod ${qualifiedName(pod)} waits for the volume on node ${pod.spec.nodeName}, with a Multi-Attach error.`,
        ref: pod,
      })),
    ];
    return {
      verdict: "stuck",
      consequence: sentences(effect, `The volume ${predicate}`),
      summary: sentences(effect, `${capitalize(describeVolume(context))} ${predicate}`),
      evidence,
      ...(trouble === "attach-failed" && { nextStep: afterFailedAttach(attachment) }),
      related: [context.claim, context.pv, context.node, ...context.users, ...context.waiting].filter(
        (each) => each !== undefined,
      ),
      remedies:
        trouble === "attach-failed"
          ? []
          : [{ playbook: "release-attachment", target: attachment, title: "Release the attachment" }],
      volumeIds: volumeIdsOf(context),
      bytes: parseQuantity(context.pv?.spec.capacity?.storage),
      since: attachment.deletedAt ?? (context.waiting[0] ? waitingSince(context.waiting[0]) : null),
    };
  },
};
