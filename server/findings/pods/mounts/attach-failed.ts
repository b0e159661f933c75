import type { Inventory } from "@/server/inventory/inventory";
import { podsNaming } from "@/server/inventory/links";
import { Attachments } from "@/server/model/kubernetes/storage";
import { isActive } from "@/server/model/kubernetes/workloads";
import { MINUTE } from "@/server/model/words";
import type { Blockage } from "../blocked";
import { unregisteredDriverIn } from "./driver-not-registered";
import { quoted, type Failure } from "./failures";
import { fingerprintOf } from "./fingerprint";
import { backendOf, claimsOf, identityOf, labelOf, type StorageVolume } from "./pod-volumes";
import { firstOf, stalledPodRule } from "./rule";
import type { StalledPod } from "./stalled-pod";

/** How long the attach controller itself waits for an answer. */
const ATTACH_TIMEOUT_MS = 2 * MINUTE;
const UNANSWERED = /timed out waiting for external-attacher of (\S{1,63}) CSI driver|Attach timeout for volume/;
const MULTI_ATTACH = "Multi-Attach error";

function unanswered(driver: string, volume: StorageVolume, { nodeName }: StalledPod): Omit<Blockage, "evidence"> {
  return {
    id: `unanswered:${driver}`,
    text: `${labelOf(volume)} is not attached to node ${nodeName}, and ${driver} has not answered the request.`,
    textForMany: `Their volumes are not attached, and ${driver} has not answered the requests.`,
    brief: `${driver} has not answered the request to attach the volume.`,
    nextStep: `Check that the controller of ${driver} runs, and read the log of its csi-attacher container. If this driver never attaches, it needs a CSIDriver object with attachRequired: false.`,
    claims: claimsOf([volume]),
  };
}

/** An attachment with an error is a finding of its own. */
function byAttachment(volume: StorageVolume, stalled: StalledPod, inventory: Inventory): Blockage | undefined {
  const { pv, attachment: own } = volume;
  if (!own || own.status.attached || own.status.attachError || own.deletedAt !== null) return undefined;
  if (!inventory.isOlderThan(own.createdAt, Math.max(ATTACH_TIMEOUT_MS, inventory.settings.stuckAfterMs)))
    return undefined;
  const evidence = [{ text: `The VolumeAttachment of PV ${pv?.name} is not attached, and has no error.`, ref: own }];
  return { ...unanswered(own.spec.attacher, volume, stalled), evidence, related: [own] };
}

/** It is said only once, so an old event stands for as long as a pod on another node has the claim. */
function byMultiAttach(volume: StorageVolume, stalled: StalledPod, inventory: Inventory): Blockage | undefined {
  const { pod, nodeName, warnings, failures } = stalled;
  const { claim } = volume;
  const said = `${MULTI_ATTACH} for volume "${claim?.spec.volumeName}"`;
  const message = warnings.find((event) => event.message?.startsWith(said))?.message;
  if (!claim || !message) return undefined;
  const pods = inventory.optional(() => podsNaming(inventory.at(pod), claim));
  const rival = pods.find(
    (each) => isActive(each) && each.spec.nodeName !== nodeName && each.status.phase !== "Pending",
  );
  if (!rival && !failures.some((each) => each.message.startsWith(said))) return undefined;
  return {
    id: `multi-attach:${identityOf(volume, pod)}`,
    text: `${labelOf(volume)} can be on one node at a time, and ${rival ? `pod ${rival.name} has it on node ${rival.spec.nodeName}` : "is attached to another"}.`,
    brief: "The volume can be on one node at a time, and another node has it.",
    nextStep: rival
      ? `Stop pod ${rival.name}, or run the pods on one node. In a rolling update, use the Recreate strategy.`
      : "Have someone who may read VolumeAttachments see which node has it, and why it does not detach.",
    evidence: [quoted({ step: "attach", message }, pod)],
    claims: [claim],
    related: rival ? [rival] : [],
  };
}

function byEvent(failure: Failure, stalled: StalledPod): Blockage | undefined {
  const { step, volume, message } = failure;
  if (step !== "attach" || !volume || message.startsWith(MULTI_ATTACH) || unregisteredDriverIn(message))
    return undefined;
  const evidence = [quoted(failure, stalled.pod)];
  const silence = UNANSWERED.exec(message);
  if (silence) return { ...unanswered(silence[1] ?? volume.driver ?? "its driver", volume, stalled), evidence };
  return {
    id: `${backendOf(volume)}:${fingerprintOf(failure, stalled)}`,
    text: `${labelOf(volume)} fails to attach to node ${stalled.nodeName}.`,
    textForMany: "Their volumes fail to attach, all with the same error.",
    brief: "The volume fails to attach.",
    nextStep: "Fix what the error in the evidence names. Kubernetes tries again by itself.",
    evidence,
    claims: claimsOf([volume]),
  };
}

export const attachFailed = stalledPodRule("attach-failed", "Volume does not attach", (stalled, inventory) => {
  const { pod, awaited, failures } = stalled;
  const byObjects = firstOf(awaited, (volume) => byAttachment(volume, stalled, inventory));
  if (byObjects || awaited.length === 0) return byObjects;
  // Where the attachments can be read, they know better than an event does.
  const unseen = awaited.filter(({ pv }) => !pv || !inventory.at(pod).hasRead(Attachments));
  return (
    firstOf(unseen, (volume) => byMultiAttach(volume, stalled, inventory)) ??
    firstOf(failures, (failure) => byEvent(failure, stalled))
  );
});
