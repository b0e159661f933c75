import { allowsOneNode } from "@/server/findings/nodes/attachments";
import { waitingSince } from "@/server/findings/nodes/stranded-pod";
import { mountRules } from "@/server/findings/pods/mounts";
import { storageVolumesOf, type StorageVolume } from "@/server/findings/pods/mounts/pod-volumes";
import { mayAwaitVolumes } from "@/server/findings/pods/mounts/progress";
import type { Inventory } from "@/server/inventory/inventory";
import { attachmentsOf, podsNaming, warningsAbout } from "@/server/inventory/links";
import { eventCount, eventTime, type ClusterEvent } from "@/server/model/kubernetes/cluster";
import { containerStatusesOf } from "@/server/model/kubernetes/containers";
import { excerptOf } from "@/server/model/kubernetes/driver-error";
import { isActive, type Pod } from "@/server/model/kubernetes/workloads";
import type { Judgement } from "@/server/model/plan";
import { MINUTE, SECOND, sentences } from "@/server/model/words";
import { failed, pending } from "../check";
import { kubeletSaid } from "./ending";

const CANNOT_PULL =
  "cannot pull its image. Set helperImage in Unberth's config to one that the node can pull, and helpers.imagePullSecrets if the registry asks for a login.";

/** By the reason for which a container waits. */
const DEAD_ENDS = new Map<string | undefined, string>([
  ["ErrImagePull", CANNOT_PULL],
  ["ImagePullBackOff", CANNOT_PULL],
  ["ErrImageNeverPull", CANNOT_PULL],
  ["InvalidImageName", "has an image name that is not valid. Correct helperImage in Unberth's config."],
  ["CreateContainerConfigError", "cannot have its container made."],
  ["CreateContainerError", "cannot have its container made."],
]);
/** The kubelet's own limit on pulls, which lifts within seconds. */
const THROTTLED = /pull QPS exceeded/;

/** How long each mount rule's trouble may take to pass. A new node's drivers and a cloud's attach take minutes. */
const PATIENCE_MS: Partial<Record<string, number>> = {
  "missing-path": 0,
  "mount-refused": 15 * SECOND,
  "mount-failed": 30 * SECOND,
  "stale-handle": 30 * SECOND,
};
const USUAL_PATIENCE_MS = 3 * MINUTE;

function lastWarningOnNode(pod: Pod, inventory: Inventory): ClusterEvent | undefined {
  return warningsAbout(inventory, pod).find(({ reason }) => reason !== "FailedScheduling");
}

function judgeContainers(pod: Pod, inventory: Inventory): Judgement | undefined {
  const waiting = containerStatusesOf(pod).find(({ state }) => DEAD_ENDS.has(state?.waiting?.reason))?.state?.waiting;
  if (!waiting) return undefined;
  // While it backs off, the status may name only the image.
  const pull = warningsAbout(inventory, pod).find(({ message }) => message?.startsWith("Failed to pull image"));
  const said = pull?.message ?? waiting.message ?? "";
  const note = sentences(`The helper pod ${DEAD_ENDS.get(waiting.reason)}`, kubeletSaid(said));
  return THROTTLED.test(said) ? pending("The node is pulling other images first.") : failed(note);
}

function judgeAttach({ claim, pv, attachment }: StorageVolume, pod: Pod, inventory: Inventory): Judgement | undefined {
  if (!claim || !pv || attachment?.status.attached) return undefined;
  const cluster = inventory.at(pod);
  const other = attachmentsOf(cluster, pv.name).find(({ spec }) => spec.nodeName !== pod.spec.nodeName)?.spec.nodeName;
  if (other && allowsOneNode(pv)) {
    const user = podsNaming(cluster, claim).find(
      (each) => isActive(each) && each.deletedAt === null && each.spec.nodeName === other,
    );
    return user
      ? afterWait(
          pod,
          15 * SECOND,
          inventory,
        )(
          `The helper pod cannot mount PVC ${claim.name}, which can be on one node at a time. Pod ${user.name} has it on node ${other}.`,
        )
      : pending(`PVC ${claim.name} has yet to be detached from node ${other}.`);
  }
  const error = attachment?.status.attachError?.message;
  if (!error) return undefined;
  const note = `The helper pod's PVC ${claim.name} fails to attach to node ${pod.spec.nodeName}. The driver said: ${excerptOf(error)}`;
  return afterWait(pod, USUAL_PATIENCE_MS, inventory)(note);
}

/** The rules wait for a pod to be overdue, which one with no date is. */
function undated(pod: Pod): Pod {
  const conditions = pod.status.conditions?.map(({ lastTransitionTime: _time, ...condition }) => condition);
  return { ...pod, createdAt: null, labels: {}, status: { ...pod.status, conditions } };
}

function judgeMounts(pod: Pod, inventory: Inventory): Judgement | undefined {
  for (const rule of mountRules) {
    const { cause, nextStep, evidence = [] } = rule.check(undated(pod), inventory) ?? {};
    if (!cause) continue;
    const note = sentences("The helper pod cannot start.", cause.text, nextStep, evidence.at(-1)?.text);
    // An error that has not come again may be over, with the image being pulled.
    const last = lastWarningOnNode(pod, inventory);
    const lastedMs = Math.max(0, (last ? eventTime(last) : inventory.now) - (waitingSince(pod) ?? 0));
    return lastedMs >= (PATIENCE_MS[rule.id] ?? USUAL_PATIENCE_MS) ? failed(note) : pending(note);
  }
  return undefined;
}

/** Trouble is shown at once, and ends the wait only when the pod has waited this long. */
export function afterWait(pod: Pod, patienceMs: number, inventory: Inventory): (note: string) => Judgement {
  return inventory.isOlderThan(waitingSince(pod), patienceMs) ? failed : pending;
}

/** For a helper that has a node, and is not running yet. */
export function judgeStart(pod: Pod, inventory: Inventory): Judgement {
  return inventory.optional(() => {
    const volumes = mayAwaitVolumes(pod) ? storageVolumesOf(pod, inventory.at(pod)) : [];
    const attach = volumes.map((volume) => judgeAttach(volume, pod, inventory)).find(Boolean);
    const trouble = judgeContainers(pod, inventory) ?? attach ?? judgeMounts(pod, inventory);
    if (trouble) return trouble;
    const latest = lastWarningOnNode(pod, inventory);
    const said = kubeletSaid(latest?.message);
    if (latest?.reason === "FailedCreatePodSandBox" && eventCount(latest) > 2)
      return afterWait(
        pod,
        MINUTE,
        inventory,
      )(sentences(`Node ${pod.spec.nodeName} cannot set up the helper pod.`, said));
    return pending(sentences(`Node ${pod.spec.nodeName} is mounting its volumes and pulling its image.`, said));
  });
}
