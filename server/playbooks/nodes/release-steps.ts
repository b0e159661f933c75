import { z } from "zod";
import type { AttachmentContext } from "@/server/findings/nodes/attachments";
import type { Inventory } from "@/server/inventory/inventory";
import { Disks } from "@/server/model/cloud";
import { PersistentVolumes } from "@/server/model/kubernetes/storage";
import type { Blocker, Check, Choice, Confirmation } from "@/server/model/plan";
import { describeRef } from "@/server/model/ref";
import { capitalize } from "@/server/model/words";
import { storedRef, strings } from "../arguments";
import { defineCheck, failed, met } from "../check";
import { isGone } from "../parts/checks";
import { detachFrom } from "../parts/detach";
import { awaitGoneStep, deleteStep, removeFinalizerStep } from "../parts/steps";
import type { StepDraft } from "../playbook";
import { cloudSideOf, type CloudSide } from "./attachment-disk";
import { proofOfDeath } from "./dead-machine";

export interface Release {
  summary: string;
  steps: StepDraft[];
  blockers: Blocker[];
  confirmations: Confirmation[];
  choices: Choice[];
}

export const diskIsOnlyOn = defineCheck({
  type: "disk-only-on",
  args: z.object({ target: storedRef, machines: strings }),
  text: ({ target }) => `The cloud shows ${describeRef(target)} on no machine that the plan did not see.`,
  judge({ target, machines }, inventory) {
    const added = inventory.resolve(target, Disks)?.attachments.find(({ machine }) => !machines.includes(machine));
    return added ? failed(`${capitalize(describeRef(target))} is attached to ${added.machine}.`) : met();
  },
});

function elsewhereOnly({ disk, host }: CloudSide): Check {
  return diskIsOnlyOn({
    target: disk,
    machines: disk.attachments.flatMap(({ machine }) => (machine === host?.attachment.machine ? [] : machine)),
  });
}

/** Safety rule 9, where no cloud can speak for the machine. A live node's kubelet has already shown the disk unmounted. */
function wordOn(
  { attachment, nodeState }: AttachmentContext,
  inventory: Inventory,
): Pick<Release, "blockers" | "confirmations"> & { checks: Check[] } {
  if (nodeState === "up") return { checks: [], blockers: [], confirmations: [] };
  const { check, ...asked } = proofOfDeath(attachment.source, attachment.spec.nodeName, inventory);
  return { checks: [check], ...asked };
}

/** What shows the attacher's finalizer to have no purpose left, as a sentence. */
function spentBecause({ pvIsGone }: AttachmentContext, cloud: CloudSide | undefined): string | null {
  if (cloud) return "The cloud shows that the disk is detached.";
  return pvIsGone
    ? "With its PV gone, the attacher can never detach it. The disk may stay attached to the machine."
    : null;
}

export function releaseOf(
  context: AttachmentContext,
  idle: Check,
  chosen: readonly string[],
  inventory: Inventory,
): Release {
  const { attachment, nodeState, pvIsGone } = context;
  const cloud = cloudSideOf(context, inventory);
  const word = cloud ? { checks: [], blockers: [], confirmations: [] } : wordOn(context, inventory);
  const preconditions = [idle, ...word.checks];
  const detach =
    cloud?.host &&
    detachFrom(cloud.disk, [cloud.host], {
      reason: "The cloud is asked directly, so the detach does not depend on the attacher.",
      preconditions,
      proof: nodeState === "up" ? [] : undefined,
    });
  const afterDetach = [...preconditions, ...(cloud ? [elsewhereOnly(cloud)] : [])];

  const finalizer = attachment.finalizers.find((each) => each.startsWith("external-attacher/"));
  const attacherGaveUp = pvIsGone || attachment.deletedAt !== null;
  const spent = spentBecause(context, cloud);
  // A live node's attacher finishes by itself once the cloud has detached the disk.
  const mustStrip = pvIsGone || (spent !== null && !(detach && nodeState === "up"));
  const stripped = finalizer && attacherGaveUp && (mustStrip || chosen.includes(finalizer)) ? finalizer : undefined;
  const why = spent ?? `You are saying that the disk is no longer attached to ${attachment.spec.nodeName}.`;
  const samePv = pvIsGone
    ? [
        isGone({
          target: {
            source: attachment.source,
            kind: PersistentVolumes.kind,
            name: attachment.spec.source?.persistentVolumeName ?? "",
          },
        }),
      ]
    : [];
  const error = attachment.status.detachError?.message;
  const hopeless = attacherGaveUp && finalizer && !stripped && !detach;

  return {
    summary: stripped
      ? `${detach ? "Detaches the disk through the cloud, then removes" : "Removes"} the VolumeAttachment, which its attacher cannot finish deleting.`
      : "Asks the driver to detach the disk, and waits until the VolumeAttachment is deleted.",
    steps: [
      ...(detach?.steps ?? []),
      ...(attachment.deletedAt === null
        ? [
            deleteStep(attachment, {
              title: "Delete the attachment",
              reason: "Deleting an attachment asks its driver for a real detach.",
              preconditions: afterDetach,
              done: [],
            }),
          ]
        : []),
      stripped
        ? removeFinalizerStep(attachment, stripped, {
            title: `Remove finalizer ${stripped} from the attachment`,
            reason: `A last resort. ${why}`,
            preconditions: [...afterDetach, ...samePv],
            done: [isGone({ target: attachment })],
            waitsFor: "the attachment to be deleted",
          })
        : awaitGoneStep(attachment, {
            title: "Wait until the attachment is deleted",
            reason: "A disk is known to be detached only once its VolumeAttachment is deleted.",
            deadlineSeconds: 600,
          }),
    ],
    blockers: [
      ...word.blockers,
      ...(detach?.blockers ?? []),
      ...(hopeless
        ? [
            {
              message: `The driver is already trying to detach it${error ? ` and says: ${error}.` : "."} Fix that, or detach the disk at its storage system and then choose to remove the finalizer.`,
            },
          ]
        : []),
    ],
    confirmations: [
      ...word.confirmations,
      ...(detach?.confirmations ?? []),
      ...(stripped
        ? [
            {
              id: `finalizer-${stripped}`,
              prompt: `Type the finalizer's name to remove it, which skips the driver's detach. ${why}`,
              expected: stripped,
            },
          ]
        : []),
    ],
    choices:
      finalizer && attacherGaveUp && !mustStrip
        ? [
            {
              type: "many",
              option: "removeFinalizers",
              label: "Remove a finalizer, as a last resort",
              value: stripped ? [stripped] : [],
              values: [{ value: finalizer, label: finalizer, help: "This skips the driver's detach." }],
            },
          ]
        : [],
  };
}
