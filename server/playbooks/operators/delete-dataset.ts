import { z } from "zod";
import { staleReferencesTo } from "@/server/inventory/datasets";
import type { Inventory } from "@/server/inventory/inventory";
import {
  DATASET_FINALIZER,
  Datasets,
  runtimeFinalizer,
  runtimeKinds,
  type Dataset,
} from "@/server/model/kubernetes/fluid";
import type { KubeObject } from "@/server/model/kubernetes/object";
import { KEEP_ANNOTATION } from "@/server/model/marks";
import type { Check, Choice } from "@/server/model/plan";
import { describeRef, qualifiedName } from "@/server/model/ref";
import { capitalize, count, listOf } from "@/server/model/words";
import { overrulingOf } from "../core/clearance";
import { deleteOptions, type Deleter } from "../core/deleter";
import type { Unblocker } from "../core/unblocker";
import { isGone } from "../parts/checks";
import { typedName } from "../parts/confirmations";
import { NOT_KEPT } from "../parts/disposal";
import { awaitGoneStep, deleteStep, patchStep, removeFinalizerStep } from "../parts/steps";
import { definePlaybook, targetOf, type PlanDraft, type StepDraft } from "../playbook";
import { isRunning, objectionsToStopping, stopStep } from "./dataset-consumers";
import {
  datasetIsFree,
  inDeleteOrder,
  objectionsFromCacheUsers,
  outsideHolders,
  partsOf,
  type DatasetParts,
} from "./dataset-parts";

const options = deleteOptions.omit({ keepDisk: true }).extend({
  removeFinalizers: z.array(z.string()).default([]),
  waitSeconds: z.number().int().min(1).max(86_400).default(600),
});

type Options = z.output<typeof options>;

function datasetSteps(dataset: Dataset, free: Check, inventory: Inventory): StepDraft[] {
  const dropStale = staleReferencesTo(inventory.at(dataset), dataset).map((name) => {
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
  if (dataset.deletedAt !== null) return dropStale;
  const reason = "Nothing mounts it now. Garbage collection then deletes its runtime.";
  return [
    ...dropStale,
    deleteStep(dataset, {
      reason,
      destroysData: true,
      preconditions: [free],
      expect: [NOT_KEPT],
    }),
  ];
}

/** The finalizer that is left with no purpose: the head is Terminating, and nothing that it waits for remains. */
function spentFinalizer({ head, dataset, claim, pvs, consumers }: DatasetParts, alone: boolean): string | undefined {
  const finalizer = dataset ? DATASET_FINALIZER : runtimeFinalizer(head);
  const waitsForNothing = dataset ? alone && consumers.length === 0 : !claim && pvs.length === 0;
  return head.deletedAt !== null && waitsForNothing && head.finalizers.includes(finalizer) ? finalizer : undefined;
}

function teardownSteps({ head, dataset, runtimes, claim, pvs }: DatasetParts): StepDraft[] {
  const unowned = runtimes.filter(
    ({ owners, deletedAt }) => deletedAt === null && !owners.some(({ uid }) => uid === dataset?.uid),
  );
  const made = [...(claim ? [claim] : []), ...pvs];
  const rest = [...made, ...runtimes];
  return [
    ...(dataset?.deletedAt != null
      ? [awaitGoneStep(dataset, { reason: "With its blockers gone, Fluid drops its finalizer." })]
      : []),
    ...unowned.map((runtime) =>
      deleteStep(runtime, {
        reason: "The Dataset does not own it, so garbage collection would leave it.",
        destroysData: true,
        done: [],
      }),
    ),
    ...(rest.length === 0
      ? []
      : [
          awaitGoneStep(rest.at(-1) ?? head, {
            title: `See ${listOf(rest.map(describeRef))} go`,
            reason: "The runtime's controller removes the claim, the PV and the cache engine, in that order.",
            done: rest.map((target) => isGone({ target })),
            waitsFor: `Fluid to tear down ${qualifiedName(head)}`,
          }),
        ]),
  ];
}

function planFor(head: KubeObject, all: DatasetParts[], chosen: Options, inventory: Inventory): PlanDraft {
  const cluster = inventory.at(head);
  const deleting = all.filter((parts) => parts.head.deletedAt === null);
  const holders = all.flatMap((parts) => outsideHolders(parts.head, cluster));
  // A delete that has begun cannot be called off, so its holders are only warned of.
  const { overruled, ...overruling } = overrulingOf(
    deleting.flatMap((parts) => outsideHolders(parts.head, cluster)),
    chosen,
  );
  const pods = [...new Set(all.flatMap(({ consumers }) => consumers))];
  const free = (parts: DatasetParts, leaving: { uid: string }[]): Check =>
    datasetIsFree({
      target: parts.head,
      leaving: leaving.map(({ uid }) => uid),
      overruled: holders.map(({ id }) => id),
    });
  const going = all.flatMap((parts) => [parts.head, ...(parts.claim ? [parts.claim] : [])]);
  const guards = all.map((parts) => free(parts, [...pods, ...going]));
  const own = all.at(-1);
  const spent = own && spentFinalizer(own, all.length === 1);
  const stripped = spent && chosen.removeFinalizers.includes(spent) ? spent : undefined;
  const word = own?.dataset
    ? "No pod or Dataset holds it."
    : "Its claim and PV are gone. Any cache pods that are left must be removed by hand.";
  const strip =
    own && stripped
      ? [
          removeFinalizerStep(head, stripped, {
            reason: `A last resort. ${word}`,
            destroysData: true,
            preconditions: [free(own, [])],
          }),
        ]
      : [];
  const running = pods.filter(isRunning);
  const others = all.slice(0, -1).map((parts) => describeRef(parts.head));
  const doomed = all.flatMap(({ claim }) => claim?.uid ?? []);
  const finalizerChoice: Choice[] = spent
    ? [
        {
          type: "many",
          option: "removeFinalizers",
          label: "Remove a finalizer, as a last resort",
          value: stripped ? [stripped] : [],
          values: [{ value: spent, label: spent, help: word }],
        },
      ]
    : [];

  return {
    title: `${head.deletedAt === null ? "Delete" : "Finish deleting"} ${describeRef(head)}`,
    summary: `Removes ${listOf([...(pods.length > 0 ? [count(pods.length, "consumer")] : []), ...others, describeRef(head)], 8)}, in that order, and sees the runtime, claim and PV go. The storage that it mounts is not touched.`,
    undo: {
      possible: false,
      text: "The cache is destroyed, with any write that has not reached the storage behind it. The manifests are kept in the audit trail.",
    },
    steps: [
      ...pods.map((pod) => ({
        ...stopStep(pod, guards, inventory),
        destroysData: deleting.length < all.length && pod.deletedAt === null,
      })),
      ...all.flatMap((parts) => [
        ...(parts.dataset ? datasetSteps(parts.dataset, free(parts, []), inventory) : []),
        ...(parts === own ? strip : []),
        ...teardownSteps(parts),
      ]),
    ].map((step) => ({ ...step, deadlineSeconds: chosen.waitSeconds })),
    blockers: [
      ...all.flatMap((parts) =>
        objectionsFromCacheUsers(
          parts.head,
          going.map(({ uid }) => uid),
          cluster,
        ),
      ),
      ...overruling.blockers,
      ...deleting.flatMap((parts) =>
        KEEP_ANNOTATION in parts.head.annotations
          ? { message: `${capitalize(describeRef(parts.head))} is marked to be kept.` }
          : [],
      ),
      ...all.flatMap(({ consumers, claim }) =>
        consumers.flatMap((pod) => objectionsToStopping(pod, doomed, claim?.deletedAt != null, inventory)),
      ),
    ],
    warnings: [
      ...overruling.warnings,
      ...holders
        .filter(({ id }) => !overruled.some((each) => each.id === id) && deleting.length === 0)
        .map(({ title, reason }) => `${title} will miss its claim. ${reason}`),
    ],
    confirmations: [
      typedName(
        head,
        others.length > 0
          ? `Its cache will be destroyed, and so will ${listOf(others, 8)}.`
          : "Its cache will be destroyed.",
      ),
      ...(running.length > 0
        ? [
            {
              id: "stop-pods",
              prompt: `This stops ${listOf(running.map(describeRef), 8)}.`,
              expected: `stop ${count(running.length, "pod")}`,
            },
          ]
        : []),
      ...(stripped
        ? [
            {
              id: `finalizer-${stripped}`,
              prompt: `Type the finalizer's name to remove it from ${describeRef(head)}. ${word}`,
              expected: stripped,
            },
          ]
        : []),
    ],
    choices: [...overruling.choices, ...finalizerChoice],
    locks: all.flatMap(({ head: each, claim, pvs }) => [each, ...(claim ? [claim] : []), ...pvs]),
  };
}

function planDataset(dataset: Dataset, chosen: Partial<Options>, inventory: Inventory): PlanDraft {
  const cluster = inventory.at(dataset);
  const all = inDeleteOrder(dataset, cluster).map((each) => partsOf(each, each, cluster));
  return planFor(dataset, all, { ...options.parse({}), ...chosen }, inventory);
}

export const deleteDataset = definePlaybook({
  id: "delete-dataset",
  options,
  plan: ({ target, options: chosen }, inventory) =>
    planDataset(targetOf(inventory, target, Datasets), chosen, inventory),
});

export const datasetDeleter: Deleter<Dataset> = {
  kind: Datasets,
  plan(dataset, request, inventory) {
    const draft = planDataset(dataset, request.options, inventory);
    const cluster = inventory.at(dataset);
    const { consumers } = partsOf(dataset, dataset, cluster);
    const users = [...consumers.filter(isRunning), ...inDeleteOrder(dataset, cluster).slice(0, -1)];
    const remedy = { playbook: deleteDataset.id, target: dataset, title: "Delete it with its consumers" };
    const inUse =
      users.length > 0
        ? [{ message: `It is no orphan: it is in use by ${listOf(users.map(describeRef))}.`, remedy }]
        : [];
    return { ...draft, blockers: [...inUse, ...(draft.blockers ?? [])] };
  },
};

export const datasetUnblockers: Unblocker[] = [
  { kind: Datasets, plan: (dataset, request, inventory) => planDataset(dataset, request.options, inventory) },
  ...runtimeKinds.map((kind): Unblocker => ({
    kind,
    plan: (runtime, request, inventory) =>
      planFor(
        runtime,
        [partsOf(runtime, undefined, inventory.at(runtime))],
        { ...options.parse({}), ...request.options },
        inventory,
      ),
  })),
];
