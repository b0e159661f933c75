import type { Inventory } from "@/server/inventory/inventory";
import type { KubeObject } from "@/server/model/kubernetes/object";
import type { Check } from "@/server/model/plan";
import { describeRef, qualifiedName, refOf } from "@/server/model/ref";
import { listOf } from "@/server/model/words";
import { isGone } from "@/server/playbooks/parts/checks";
import { NOT_KEPT } from "@/server/playbooks/parts/disposal";
import { awaitGoneStep, deleteStep, patchStep } from "@/server/playbooks/parts/steps";
import type { StepDraft } from "@/server/playbooks/playbook";
import { staleReferencesTo } from "../datasets";
import type { Dataset } from "../kinds";
import type { DatasetParts } from "./dataset-parts";

function dropStaleSteps(dataset: Dataset, free: Check, inventory: Inventory): StepDraft[] {
  return staleReferencesTo(inventory.at(dataset), dataset).map((name) => {
    const step = patchStep(dataset, {
      title: `Drop the stale reference from ${name}`,
      reason: "No such Dataset mounts this one, and Fluid waits for every entry.",
      destroysData: dataset.deletedAt !== null,
      preconditions: [free],
      edits: [{ op: "remove-items", path: ["status", "datasetRef"], match: name }],
      done: [],
    });
    return step.act?.type === "patch" ? { ...step, act: { ...step.act, subresource: "status" as const } } : step;
  });
}

function unownedRuntimes({ dataset, runtimes }: DatasetParts): KubeObject[] {
  return runtimes.filter(
    ({ owners, deletedAt }) => deletedAt === null && !owners.some(({ uid }) => uid === dataset?.uid),
  );
}

/** A live runtime with no Dataset has no finding, so a run must not be able to stop between the two deletes. */
export function deleteSteps(parts: DatasetParts, free: Check, inventory: Inventory): StepDraft[] {
  const { dataset, claim } = parts;
  if (!dataset) return [];
  const details = { destroysData: true, takes: claim ? [refOf(claim)] : [], preconditions: [free] };
  const unowned = unownedRuntimes(parts).map((runtime) =>
    deleteStep(runtime, {
      ...details,
      reason: "The Dataset does not own it, so garbage collection would leave it.",
      done: [],
    }),
  );
  const dropStale = dropStaleSteps(dataset, free, inventory);
  if (dataset.deletedAt !== null) return [...unowned, ...dropStale];
  const reason = "Nothing mounts it now. Garbage collection then deletes its runtime.";
  const own = deleteStep(dataset, { ...details, reason, expect: [NOT_KEPT] });
  if (unowned.length === 0) return [...dropStale, own];
  return [...dropStale, ...[{ ...own, done: [] }, ...unowned].map((step) => ({ ...step, group: dataset.uid }))];
}

export function awaitTeardownSteps(parts: DatasetParts): StepDraft[] {
  const { head, dataset, runtimes, claim, pvs } = parts;
  const rest = [...(claim ? [claim] : []), ...pvs, ...runtimes];
  return [
    ...(dataset && (dataset.deletedAt !== null || unownedRuntimes(parts).length > 0)
      ? [awaitGoneStep(dataset, { reason: "With its blockers gone, Fluid drops its finalizer." })]
      : []),
    ...(rest.length === 0
      ? []
      : [
          awaitGoneStep(rest.at(-1) ?? head, {
            title: `Wait until Fluid has deleted ${listOf(rest.map(describeRef))}`,
            reason: "The runtime's controller removes the PVC, the PV and the cache engine, in that order.",
            done: rest.map((target) => isGone({ target })),
            waitsFor: `Fluid to tear down ${qualifiedName(head)}`,
          }),
        ]),
  ];
}
