import { z } from "zod";
import { attachmentsOn, isNodeDown, isOutOfService, OUT_OF_SERVICE } from "@/server/inventory/nodes";
import { Nodes } from "@/server/model/kubernetes/cluster";
import { describeRef } from "@/server/model/ref";
import { oneTarget } from "../arguments";
import { defineCheck, met, pending } from "../check";
import { patchStep } from "../parts/steps";
import { commonOptions, definePlaybook, refusal, targetOf } from "../playbook";
import { CORDONED } from "./cordon";
import { nodeIsUp } from "./dead-machine";
import { outOfServiceIs, TAINTS } from "./fence-node";

export const noDetachIsPending = defineCheck({
  type: "no-detach-pending",
  args: oneTarget,
  text: ({ target }) => `No volume is still being detached from ${describeRef(target)}.`,
  judge({ target }, inventory) {
    const leaving = attachmentsOn(inventory.at(target), target.name).find(({ deletedAt }) => deletedAt !== null);
    return leaving ? pending(`${describeRef(leaving)} is still being detached.`) : met();
  },
});

export const returnNode = definePlaybook({
  id: "return-node",
  options: commonOptions.extend({ uncordon: z.boolean().optional() }),
  plan({ target, options }, inventory) {
    const node = targetOf(inventory, target, Nodes);
    const title = `Return node ${node.name} to service`;
    const [tainted, cordoned] = [isOutOfService(node), node.spec.unschedulable === true];
    if (!tainted && !cordoned)
      return refusal(title, {
        message: `Node ${node.name} is neither cordoned nor marked out of service.`,
        needless: true,
      });
    if (isNodeDown(node))
      return refusal(title, { message: `Node ${node.name} is still down. Bring it back first, or delete it.` });

    const uncordon = cordoned && (options.uncordon ?? !tainted);
    const preconditions = [nodeIsUp({ source: node.source, name: node.name })];
    const untaint = [
      {
        title: "Wait until the forced detaches have finished",
        reason: "A volume must have left before a pod can be given it here again.",
        target,
        done: [noDetachIsPending({ target })],
        waitsFor: "the detaches to finish",
      },
      patchStep(node, {
        title: `Remove the out-of-service taint from node ${node.name}`,
        reason: "While it stays, volumes are detached from this node with no wait for an unmount.",
        preconditions,
        edits: [{ op: "remove-items", path: TAINTS, match: { key: OUT_OF_SERVICE } }],
        done: [outOfServiceIs({ target, tainted: false })],
      }),
    ];
    const open = patchStep(node, {
      title: `Uncordon node ${node.name}`,
      reason: "New pods and volumes may then be placed on it.",
      preconditions,
      edits: [{ op: "unset", path: CORDONED.path }],
    });
    return {
      title,
      summary: "The node is Ready, and can take pods again.",
      undo: { possible: true, text: "Nothing is deleted. The node can be cordoned again." },
      steps: [...(tainted ? untaint : []), ...(uncordon ? [open] : [])],
      choices:
        tainted && cordoned ? [{ type: "toggle", option: "uncordon", label: "Uncordon it too", value: uncordon }] : [],
    };
  },
});
