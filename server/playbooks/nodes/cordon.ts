import { z } from "zod";
import type { Expectation } from "@/server/model/act";
import { Nodes, type Node } from "@/server/model/kubernetes/cluster";
import { refOf } from "@/server/model/ref";
import { defineCheck, defineSelection, met, pending } from "../check";
import { patchStep } from "../parts/steps";
import type { StepDraft } from "../playbook";
import { objectArguments } from "../shell/kubectl";
import { nodeIsUp } from "./dead-machine";

export const CORDONED: Expectation = { path: ["spec", "unschedulable"], value: true };

const nodeNameArgs = z.object({ source: z.string(), name: z.string() });

export function cordonSteps(node: Node, reason: string): StepDraft[] {
  return node.spec.unschedulable
    ? []
    : [patchStep(node, { title: `Cordon node ${node.name}`, reason, edits: [{ op: "set", ...CORDONED }] })];
}

/** By name, because maintenance may register the machine again as a new Node. */
export const uncordonNamed = defineSelection({
  type: "uncordon",
  args: nodeNameArgs,
  text: ({ name }) => `Uncordon node ${name}.`,
  select({ source, name }, inventory) {
    const node = inventory.at(source).get(Nodes, name);
    return node?.spec.unschedulable
      ? [{ type: "patch", target: refOf(node), expect: [], edits: [{ op: "unset", path: CORDONED.path }] }]
      : [];
  },
});

export const takesPods = defineCheck({
  type: "node-takes-pods",
  args: nodeNameArgs,
  text: ({ name }) => `Node ${name} is Ready and not cordoned.`,
  judge(args, inventory) {
    const up = nodeIsUp.judge(args, inventory);
    if (up.state !== "met") return up;
    return inventory.at(args.source).get(Nodes, args.name)?.spec.unschedulable
      ? pending(`Node ${args.name} is cordoned.`)
      : met();
  },
});

export function uncordonStep(node: Node, kubectl: string, deadlineSeconds: number): StepDraft {
  const named = { source: node.source, name: node.name };
  return {
    title: `Uncordon node ${node.name}`,
    reason: "The replacements may now be placed on it.",
    target: refOf(node),
    select: uncordonNamed(named),
    repair: uncordonNamed(named),
    done: [takesPods(named)],
    waitsFor: `node ${node.name} to be Ready`,
    deadlineSeconds,
    command: `${kubectl} uncordon ${objectArguments(node)}`,
  };
}
