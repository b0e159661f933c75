import { z } from "zod";
import {
  claimDeleteBlockers,
  describeBlocker,
  pvDeleteBlockers,
  type DeleteBlocker,
} from "@/server/inventory/delete-blockers";
import type { Inventory } from "@/server/inventory/inventory";
import { podsNaming } from "@/server/inventory/links";
import { isNodeDown } from "@/server/inventory/nodes";
import { isNodeReady, Nodes } from "@/server/model/kubernetes/cluster";
import type { KubeObject } from "@/server/model/kubernetes/object";
import {
  Claims,
  PersistentVolumes,
  type Attachment,
  type Claim,
  type PersistentVolume,
} from "@/server/model/kubernetes/storage";
import { isFinished, type Pod } from "@/server/model/kubernetes/workloads";
import type { Blocker, Confirmation } from "@/server/model/plan";
import { describeRef, refOf } from "@/server/model/ref";
import { oneTarget, storedRef } from "../arguments";
import { defineCheck, failed, met } from "../check";
import { isGone } from "../parts/checks";
import { lastResort } from "../parts/last-resort";
import { deleteStep } from "../parts/steps";
import type { StepDraft } from "../playbook";

/** What removing one blocker takes, or why we will not. */
export interface Move {
  step?: StepDraft;
  confirmation?: Confirmation;
  blocker?: Blocker;
}

export function blockersOfVolumeObject(object: KubeObject, inventory: Inventory): DeleteBlocker[] {
  const cluster = inventory.at(object);
  return object.kind === Claims.kind
    ? claimDeleteBlockers(cluster, object as Claim)
    : pvDeleteBlockers(cluster, object as PersistentVolume);
}

export const finalizerGuardsNothing = defineCheck({
  type: "finalizer-guards-nothing",
  args: z.object({ target: storedRef, finalizer: z.string() }),
  text: ({ target, finalizer }) => `Finalizer ${finalizer} on ${describeRef(target)} is waiting for no object.`,
  judge({ target, finalizer }, inventory) {
    const object = inventory.resolve<KubeObject>(target);
    const guarded =
      object &&
      blockersOfVolumeObject(object, inventory).find(
        (blocker) => blocker.finalizer === finalizer && "object" in blocker,
      );
    return guarded ? failed(describeBlocker(guarded)) : met();
  },
});

/** The kubelet's own report, on a node that is Ready to give one, is the proof that safety rule 9 asks for. */
function mountProblem(attachment: Attachment, inventory: Inventory): string | null {
  const cluster = inventory.at(attachment);
  const node = cluster.get(Nodes, attachment.spec.nodeName);
  const pv = cluster.get(PersistentVolumes, attachment.spec.source?.persistentVolumeName ?? "");
  if (!node || !isNodeReady(node))
    return `Node ${attachment.spec.nodeName} is ${node ? "not Ready" : "gone"}, so it cannot say whether the disk is mounted. Fix the finding on the VolumeAttachment first.`;
  const { namespace, name } = pv?.spec.claimRef ?? {};
  const pod = name
    ? podsNaming(cluster, { namespace, name }).find((user) => user.spec.nodeName === node.name && !isFinished(user))
    : undefined;
  const handle = pv?.spec.csi?.volumeHandle;
  const mounted = node.status.volumesInUse?.some((entry) => !handle || entry.endsWith(`^${handle}`));
  return mounted || pod ? `Node ${node.name} may still have the disk mounted.` : null;
}

export const isUnmounted = defineCheck({
  type: "attachment-unmounted",
  args: oneTarget,
  text: ({ target }) => `The node of ${describeRef(target)} is Ready, and reports the disk as not in use.`,
  judge({ target }, inventory) {
    const attachment = inventory.resolve<Attachment>(target);
    const problem = attachment && mountProblem(attachment, inventory);
    return problem ? failed(problem) : met();
  },
});

export function whyPodStays(pod: Pod, inventory: Inventory): Blocker {
  const node = inventory.at(pod).get(Nodes, pod.spec.nodeName ?? "");
  const futile = `Deleting ${describeRef(pod)} would not help`;
  if (node && isNodeDown(node))
    return {
      message: `${futile}: its node ${node.name} is not Ready. Forcing it needs that machine to be confirmed off.`,
      remedy: { playbook: "fence-node", target: refOf(node), title: "Mark the node out of service" },
    };
  const held = pod.finalizers[0] ? `held by finalizer ${pod.finalizers[0]}` : "and its kubelet has yet to stop it";
  return { message: `${futile}: it is already Terminating, ${held}.` };
}

function podMove(pod: Pod, inventory: Inventory): Move {
  const target = refOf(pod);
  const node = inventory.at(pod).get(Nodes, pod.spec.nodeName ?? "");
  if (pod.deletedAt !== null || (node && isNodeDown(node) && !isFinished(pod)))
    return { blocker: whyPodStays(pod, inventory) };
  if (isFinished(pod))
    return {
      step: deleteStep(pod, {
        reason: "It has finished, so nothing is stopped. The PVC cannot be deleted while the pod exists.",
      }),
    };
  return {
    step: {
      title: `Evict ${describeRef(pod)}`,
      reason:
        "It mounts the PVC. An eviction honours its disruption budget, and no replacement can start on a PVC that is being deleted.",
      target,
      act: { type: "evict", target },
      done: [isGone({ target })],
      waitsFor: `${describeRef(pod)} to stop`,
    },
    confirmation: {
      id: `stop-${pod.name}`,
      prompt: `Pod ${pod.namespace}/${pod.name} is running. Type its name to stop it.`,
      expected: pod.name,
    },
  };
}

function finalizerMove(object: KubeObject, blocker: DeleteBlocker, chosen: boolean): Move {
  const { finalizer } = blocker;
  if (!chosen)
    return {
      blocker: {
        message: `${describeBlocker(blocker)} ${blocker.type === "collector" ? "See what holds those" : "Bring that controller back"}, or choose to remove the finalizer.`,
      },
    };
  return lastResort(object, blocker, finalizerGuardsNothing({ target: object, finalizer }));
}

/** Safety rule 7: remove the blocker, not the finalizer. */
export function moveFor(
  object: KubeObject,
  blocker: DeleteBlocker,
  removeFinalizers: readonly string[],
  inventory: Inventory,
): Move {
  switch (blocker.type) {
    case "pod":
      return podMove(blocker.object, inventory);
    case "snapshot":
      if (!blocker.object.status.error)
        return { blocker: { message: `${describeBlocker(blocker)} The delete will go on by itself once it is.` } };
      return {
        step: deleteStep(blocker.object, {
          reason: "The snapshot failed, so it holds no data.",
          expect: [{ path: ["status", "readyToUse"], value: blocker.object.status.readyToUse ?? null }],
        }),
      };
    case "attachment": {
      const { object: attachment } = blocker;
      const problem =
        attachment.deletedAt === null
          ? mountProblem(attachment, inventory)
          : `Its detach is under way or failing: ${attachment.status.detachError?.message ?? "no error is reported"}.`;
      if (problem) return { blocker: { message: `${describeBlocker(blocker)} ${problem}` } };
      return {
        step: deleteStep(attachment, {
          reason: "Deleting the attachment makes the driver detach the disk.",
          preconditions: [isUnmounted({ target: attachment })],
        }),
      };
    }
    case "clone":
    case "claim":
      return { blocker: { message: describeBlocker(blocker) } };
    case "reclaim":
      return {};
    case "spent":
    case "collector":
    case "foreign":
      return finalizerMove(object, blocker, removeFinalizers.includes(blocker.finalizer));
  }
}
