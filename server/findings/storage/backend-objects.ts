import { backendOfObject, blockerOfBackend } from "@/server/inventory/backends";
import { isOutOfSight, probeScope } from "@/server/inventory/scope";
import { Nodes } from "@/server/model/kubernetes/cluster";
import { describeRef, qualifiedName } from "@/server/model/ref";
import type { VolumeRule } from "../rule";
import { saying } from "../wording";

export const leftoverBackendObject: VolumeRule = {
  id: "leftover-backend-object",
  title: "Backend volume with no PV",
  check({ head, backend: object, nodes }, usage, inventory) {
    const backend = backendOfObject(head, inventory.registry);
    if (!backend || !object || object.deletedAt !== null) return null;
    if (usage.state !== "unwanted" && usage.state !== "unproven") return null;
    const { lastClaim, lastUsedAt = 0 } = backend.describe(object);
    const recorded = { since: lastUsedAt, known: true, basis: `${backend.title}'s record of its last use` };
    const idle = lastUsedAt > (usage.idle.since ?? 0) ? recorded : usage.idle;
    if (!inventory.isOlderThan(idle.since, inventory.settings.graceMs)) return null;
    const { namespace, name } = lastClaim ?? {};
    const dependents = backend.snapshots ? "It has no snapshots and no clones" : "It has nothing that depends on it";
    return {
      verdict: "orphan",
      ...saying(
        describeRef(head),
        `still takes up space${nodes[0] ? ` on ${nodes[0]}` : ""}, and no PV names it.`,
        name && `It was the volume of PVC ${qualifiedName({ namespace, name })}.`,
      ),
      evidence: [
        { text: `No PV of ${backend.driver} has it as its volume handle.` },
        { text: `${dependents}, and is not being made for a PVC.` },
        ...(name ? [{ text: `It last belonged to PVC ${qualifiedName({ namespace, name })}.` }] : []),
      ],
      remedies: [{ playbook: "delete-orphan", target: head, title: "Delete it" }],
      idle,
    };
  },
};

export const stuckBackendObject: VolumeRule = {
  id: "stuck-backend-object",
  title: "Backend volume stuck Terminating",
  check({ head, backend: object }, _usage, inventory) {
    const backend = backendOfObject(head, inventory.registry);
    if (!backend || !object || object.deletedAt === null || !inventory.isOverdue(object.deletedAt)) return null;
    const cluster = inventory.at(object);
    const blocker = isOutOfSight(cluster, Nodes)
      ? null
      : probeScope(inventory, () => blockerOfBackend(object, cluster)).value;
    return {
      verdict: "stuck",
      ...saying(describeRef(head), "cannot finish deleting. Its data has not been destroyed."),
      evidence: [
        {
          text: blocker?.text ?? `${backend.title} has not finished. Read the log of its agent.`,
          ref: blocker?.ref,
        },
      ],
      related: blocker?.ref ? [blocker.ref] : [],
      remedies: blocker?.forGood ? [{ playbook: "unblock-delete", target: head, title: "Drop the record" }] : [],
      since: object.deletedAt,
    };
  },
};
