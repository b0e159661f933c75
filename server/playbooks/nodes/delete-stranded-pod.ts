import { missingClaimsOf, makesItsClaims } from "@/server/findings/nodes/stranded-pod";
import { stateOfNode } from "@/server/inventory/nodes";
import { isOutOfSight } from "@/server/inventory/scope";
import { Nodes } from "@/server/model/kubernetes/cluster";
import { Pods } from "@/server/model/kubernetes/workloads";
import type { Blocker } from "@/server/model/plan";
import { describeRef } from "@/server/model/ref";
import { capitalize, listOf } from "@/server/model/words";
import { oneTarget } from "../arguments";
import { defineCheck, failed, met } from "../check";
import { hasFields } from "../parts/checks";
import { claimsGoingWith, isScratchOf, takesOnlyClaims } from "../parts/pod-effects";
import { deleteStep, phaseIs } from "../parts/steps";
import { commonOptions, definePlaybook, refusal, targetOf } from "../playbook";
import { proofOfDeath } from "./dead-machine";

export const isStranded = defineCheck({
  type: "pod-stranded",
  args: oneTarget,
  text: ({ target }) => `${capitalize(describeRef(target))} still waits for a PVC that does not exist.`,
  judge({ target }, inventory) {
    const pod = inventory.resolve(target, Pods);
    const stranded = pod && missingClaimsOf(pod, inventory.at(pod)).some(({ cause }) => cause === "claim-gone");
    return stranded ? met() : failed(`${capitalize(describeRef(target))} is gone, or is no longer stranded.`);
  },
});

export const deleteStrandedPod = definePlaybook({
  id: "delete-stranded-pod",
  options: commonOptions,
  plan({ target }, inventory) {
    const pod = targetOf(inventory, target, Pods);
    const [cluster, title] = [inventory.at(pod), `Delete the stranded ${describeRef(pod)}`];
    const missingClaims = missingClaimsOf(pod, cluster).filter(({ cause }) => cause === "claim-gone");
    if (missingClaims.length === 0)
      return refusal(title, { message: `${capitalize(describeRef(pod))} is not waiting for a PVC that is gone.` });
    if (!makesItsClaims(pod, missingClaims, cluster))
      return refusal(title, {
        message: "Nothing that Unberth knows of would make its PVCs again, so deleting the pod would not help.",
      });

    const going = claimsGoingWith(pod, cluster);
    const scratch = going.filter((claim) => isScratchOf(pod, claim)).map(describeRef);
    const lost =
      scratch.length > 0 ? `Only its ephemeral volumes are destroyed: ${listOf(scratch)}.` : "No volume is destroyed.";
    const { nodeName } = pod.spec;
    // A node that is out of sight is not gone. The pod is then deleted the ordinary way, which forces nothing.
    const proof =
      nodeName && !isOutOfSight(cluster, Nodes) && stateOfNode(cluster.get(Nodes, nodeName)) !== "up"
        ? proofOfDeath(pod.source, nodeName, inventory)
        : undefined;
    const running = pod.status.phase === "Running";
    const stop = {
      id: "stop-pod",
      prompt: `Pod ${pod.name} is running, and may still have the lost volume mounted. Type its name to stop it.`,
      expected: pod.name,
    };
    return {
      title,
      summary: `It waits for ${listOf(missingClaims.map(({ claimName }) => `PVC ${claimName}`))}. Once it is gone, its operator builds the replica again.`,
      undo: { possible: true, text: `${lost} Its operator makes a new pod.` },
      steps: [
        deleteStep(pod, {
          reason: "The operator builds no replacement while this pod exists.",
          force: proof !== undefined,
          preconditions: [
            isStranded({ target: pod }),
            takesOnlyClaims({ target: pod, known: going.map(({ uid }) => uid) }),
            ...(running ? [] : [hasFields({ target: pod, expect: [phaseIs(pod.status.phase ?? "Pending")] })]),
            ...(proof ? [proof.check] : []),
          ],
        }),
      ],
      blockers: [
        ...(proof?.blockers ?? []),
        ...going
          .filter((claim) => !isScratchOf(pod, claim))
          .map((claim): Blocker => ({
            message: `${capitalize(describeRef(claim))} would be deleted with the pod. Deal with that PVC first.`,
            remedy:
              claim.deletedAt === null
                ? undefined
                : { playbook: "unblock-delete", target: claim, title: "Unblock its delete" },
          })),
      ],
      confirmations: proof?.confirmations ?? (running ? [stop] : []),
    };
  },
});
