import { z } from "zod";
import type { Inventory } from "@/server/inventory/inventory";
import { machineOfNode, stateOfNode } from "@/server/inventory/nodes";
import { Machines } from "@/server/model/cloud";
import { Nodes } from "@/server/model/kubernetes/cluster";
import type { Blocker, Check, Confirmation } from "@/server/model/plan";
import { storedRef } from "../arguments";
import { defineCheck, failed, met, pending } from "../check";

/** By name, since any node that answers to it would be the one acted on. */
export const nodeIsDead = defineCheck({
  type: "node-dead",
  args: z.object({ source: z.string(), name: z.string(), machine: storedRef.optional() }),
  text: ({ name, machine }) =>
    `Node ${name} is down or gone${machine ? ", and the provider says that its machine is off" : ""}.`,
  judge({ source, name, machine }, inventory) {
    if (stateOfNode(inventory.at(source).get(Nodes, name)) === "up") return failed(`Node ${name} is Ready again.`);
    const power = machine && inventory.resolve(machine, Machines)?.power;
    return power === undefined || power === "off"
      ? met()
      : failed(`The provider no longer says that the machine of node ${name} is off.`);
  },
});

export const nodeIsUp = defineCheck({
  type: "node-up",
  args: z.object({ source: z.string(), name: z.string() }),
  text: ({ name }) => `Node ${name} is Ready.`,
  judge({ source, name }, inventory) {
    const state = stateOfNode(inventory.at(source).get(Nodes, name));
    return state === "up" ? met() : pending(`Node ${name} is ${state}.`);
  },
});

export interface DeathProof {
  check: Check;
  confirmations: Confirmation[];
  blockers: Blocker[];
}

/** Safety rule 9: the provider or a person says that the machine is off. A provider that says "on" is not overruled. */
export function proofOfDeath(source: string, name: string, inventory: Inventory): DeathProof {
  const node = inventory.at(source).get(Nodes, name);
  const machine = node && machineOfNode(inventory, node);
  const power = machine && inventory.source(machine.source)?.live ? machine.power : "unknown";
  const prompt = `Confirm that the machine behind node ${name} is powered off. If it is only cut off, two writers can corrupt the data.`;
  return {
    check: nodeIsDead({ source, name, machine: power === "off" ? machine : undefined }),
    confirmations: power === "unknown" ? [{ id: `powered-off-${name}`, prompt, expected: `${name} is off` }] : [],
    blockers:
      power === "on"
        ? [
            {
              message: `The provider says that the machine of node ${name} is running, so it may still be writing. Power it off first.`,
            },
          ]
        : [],
  };
}
