import { z } from "zod";
import { attachmentContextOf, reclaimIsPending } from "@/server/findings/nodes/attachments";
import type { Scope } from "@/server/inventory/inventory";
import { boundPv } from "@/server/inventory/links";
import { attachmentsOn, isNodeDown, isOutOfService, OUT_OF_SERVICE, podsWithClaimsOn } from "@/server/inventory/nodes";
import { Nodes } from "@/server/model/kubernetes/cluster";
import { reclaimPolicyOf, type Claim, type PersistentVolume } from "@/server/model/kubernetes/storage";
import { claimNamesOf } from "@/server/model/kubernetes/workloads";
import { uniqueBy } from "@/server/model/lists";
import { describeRef, qualifiedName, refOf, type Ref } from "@/server/model/ref";
import { capitalize, count, listOf } from "@/server/model/words";
import { oneTarget, storedRef } from "../arguments";
import { defineCheck, failed, met, pending } from "../check";
import { isGone } from "../parts/checks";
import { retainStep } from "../parts/disposal";
import { claimsGoingWith, isScratchOf } from "../parts/pod-effects";
import { patchStep } from "../parts/steps";
import { commonOptions, definePlaybook, refusal, targetOf, type StepDraft } from "../playbook";
import { proofOfDeath } from "./dead-machine";

export const TAINTS = ["spec", "taints"];

/** Scratch volumes aside, which are made anew for each pod. */
function claimsGoingWithPodsOn(nodeName: string, cluster: Scope): Claim[] {
  return [
    ...new Set(
      podsWithClaimsOn(cluster, nodeName).flatMap((pod) =>
        claimsGoingWith(pod, cluster).filter((claim) => !isScratchOf(pod, claim)),
      ),
    ),
  ];
}

/** The PVs that a provisioner would destroy once the pods have gone and the disks are detached. */
function pvsAtStake(nodeName: string, cluster: Scope): PersistentVolume[] {
  const releasing = claimsGoingWithPodsOn(nodeName, cluster).flatMap((claim) => boundPv(cluster, claim) ?? []);
  const contexts = attachmentsOn(cluster, nodeName).map((attachment) => attachmentContextOf(attachment, cluster));
  const waiting = contexts.filter(reclaimIsPending).flatMap(({ pv }) => pv ?? []);
  return uniqueBy([...releasing, ...waiting], ({ uid }) => uid).filter((pv) => reclaimPolicyOf(pv) !== "Retain");
}

export const fenceDestroysNothing = defineCheck({
  type: "fence-destroys-nothing",
  args: oneTarget,
  text: ({ target }) => `No disk is destroyed when the pods and attachments of ${describeRef(target)} are deleted.`,
  judge({ target }, inventory) {
    const [pv] = pvsAtStake(target.name, inventory.at(target));
    return pv
      ? failed(`PV ${pv.name} would now be destroyed, since its PVC is being deleted and its policy is Delete.`)
      : met();
  },
});

export const outOfServiceIs = defineCheck({
  type: "out-of-service",
  args: z.object({ target: storedRef, tainted: z.boolean() }),
  text: ({ target, tainted }) => `${capitalize(describeRef(target))} is ${tainted ? "" : "not "}marked out of service.`,
  judge({ target, tainted }, inventory) {
    const node = inventory.resolve(target, Nodes);
    if (!node) return failed(`${capitalize(describeRef(target))} is gone, or another node has its name.`);
    return isOutOfService(node) === tainted ? met() : pending(`The taint is ${tainted ? "not" : "still"} there.`);
  },
});

function awaitAllGone(objects: readonly Ref[], noun: string, node: Ref, reason: string): StepDraft[] {
  const what = count(objects.length, noun);
  const done = objects.map((target) => isGone({ target }));
  return objects.length > 0
    ? [
        {
          title: `Wait until ${what} ${objects.length === 1 ? "is" : "are"} deleted`,
          reason,
          target: refOf(node),
          done,
          waitsFor: `${what} on ${describeRef(node)} to be deleted`,
          deadlineSeconds: 600,
        },
      ]
    : [];
}

export const fenceNode = definePlaybook({
  id: "fence-node",
  options: commonOptions,
  plan({ target }, inventory) {
    const node = targetOf(inventory, target, Nodes);
    const [cluster, title] = [inventory.at(node), `Mark node ${node.name} out of service`];
    if (!isNodeDown(node))
      return refusal(title, { message: `Node ${node.name} is not down. Drain a live node instead.` });
    if (isOutOfService(node)) return refusal(title, { message: `Node ${node.name} is already marked out of service.` });

    const proof = proofOfDeath(node.source, node.name, inventory);
    const pods = podsWithClaimsOn(cluster, node.name);
    const going = claimsGoingWithPodsOn(node.name, cluster);
    const doomed = pvsAtStake(node.name, cluster);
    const taint = { key: OUT_OF_SERVICE, value: "nodeshutdown", effect: "NoExecute" };
    return {
      title,
      summary:
        "Kubernetes then force-deletes its pods and detaches their volumes at once, so that they can start elsewhere.",
      undo: {
        possible: true,
        text: "Only ephemeral volumes are destroyed, provided that the machine is off. Remove the taint once it is back.",
      },
      steps: [
        ...doomed.flatMap((pv) => retainStep(pv, [proof.check])),
        patchStep(node, {
          title: `Taint node ${node.name} as out of service`,
          reason: "Its kubelet cannot confirm that the pods have stopped. The taint tells Kubernetes that they have.",
          preconditions: [proof.check, fenceDestroysNothing({ target: node })],
          edits: [{ op: "add-item", path: TAINTS, value: taint }],
          done: [outOfServiceIs({ target: node, tainted: true })],
        }),
        ...awaitAllGone(pods, "pod", node, "A pod that tolerates the taint stays, and keeps its volumes."),
        ...awaitAllGone(
          attachmentsOn(cluster, node.name),
          "attachment",
          node,
          "A disk is known to be detached only once its VolumeAttachment is deleted.",
        ),
      ],
      blockers: proof.blockers,
      warnings: [
        "Every pod on the node that does not tolerate the taint is deleted, with its ephemeral volumes. One with no controller is not made again.",
        ...(going.length > 0
          ? [
              `${listOf(going.map(describeRef))} will be deleted with their pods. Their PVs are set to Retain first, so the data stays.`,
            ]
          : []),
      ],
      confirmations: proof.confirmations,
      tables: [
        {
          title: "Pods with volumes",
          columns: ["Pod", "PVCs"],
          rows: pods.map((pod) => ({ cells: [qualifiedName(pod), claimNamesOf(pod).join(", ")] })),
        },
      ],
      followUps: [{ playbook: "return-node", target: refOf(node), title: "Remove the taint, once the node is back" }],
    };
  },
});
