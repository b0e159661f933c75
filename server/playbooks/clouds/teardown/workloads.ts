import { watchedHolders } from "@/server/holders/usage";
import type { Inventory } from "@/server/inventory/inventory";
import { topOwner } from "@/server/inventory/owners";
import { isKubeObject } from "@/server/model/kubernetes/object";
import { describeRef, uniqueRefs, type Ref } from "@/server/model/ref";
import type { Volume } from "@/server/model/volume";
import { deleteStep } from "../../parts/steps";
import type { StepDraft } from "../../playbook";
import { kubectlFor, objectArguments } from "../../shell/kubectl";

const WORKLOAD_GROUPS = new Set(["apps", "batch"]);

/** What runs on a volume now, and the CronJobs and sets that would start on it again. */
function workloadsOf(volume: Volume, inventory: Inventory): Ref[] {
  const running = volume.users.map(({ ref, workload }) =>
    inventory.kindOf(workload) && !inventory.resolve(workload) ? ref : workload,
  );
  const waiting = inventory
    .optional(() => watchedHolders(volume, inventory))
    .flatMap(({ ref }) => {
      // A workload of another cluster can name the disk too, and is not ours to stop.
      const holder =
        ref?.source === volume.head.source && WORKLOAD_GROUPS.has(ref.group ?? "") ? inventory.resolve(ref) : undefined;
      return holder && isKubeObject(holder) ? topOwner(inventory, holder) : [];
    });
  return [...running, ...waiting];
}

/** Deletes each top owner, so that nothing starts its pods again. Every PV must have Retain by then. */
export function stopWorkloads(volumes: readonly Volume[], inventory: Inventory): StepDraft[] {
  const reason = "Its pods hold PVCs, and it would start them again.";
  return uniqueRefs(volumes.flatMap((volume) => workloadsOf(volume, inventory))).map((target) => {
    if (inventory.kindOf(target)) return deleteStep(target, { reason, done: [] });
    return {
      title: `Delete ${describeRef(target)}`,
      reason: `${reason} Unberth does not read this kind, so it cannot delete it.`,
      target,
      act: { type: "manual", target, instructions: `Delete ${describeRef(target)}.` },
      command: `${kubectlFor(inventory, target.source)} delete ${objectArguments(target)}`,
    };
  });
}
