import { z } from "zod";
import { describeBlocker } from "@/server/inventory/delete-blockers";
import type { Inventory, Scope } from "@/server/inventory/inventory";
import type { Remedy } from "@/server/model/finding";
import type { KubeObject } from "@/server/model/kubernetes/object";
import { KEEP_ANNOTATION } from "@/server/model/marks";
import type { Blocker, Check } from "@/server/model/plan";
import { describeRef, refOf } from "@/server/model/ref";
import { capitalize, count, listOf } from "@/server/model/words";
import { deleteOptions, type Deleter } from "@/server/playbooks/core/deleter";
import { overrulingOf } from "@/server/playbooks/core/holder-review";
import { waitSeconds, type Unblocker } from "@/server/playbooks/core/unblocker";
import { typedName } from "@/server/playbooks/parts/confirmations";
import { definePlaybook, targetOf, type PlanDraft } from "@/server/playbooks/playbook";
import { teardownBlockers } from "../datasets";
import { Datasets, runtimeKinds, type Dataset } from "../kinds";
import { isRunning, objectionsToStopping, stopStep } from "./dataset-consumers";
import { finalizerResort, volumeResort } from "./dataset-last-resorts";
import {
  datasetIsFree,
  inDeleteOrder,
  objectionsFromCacheUsers,
  outsideHolders,
  partsOf,
  type DatasetParts,
} from "./dataset-parts";
import { awaitTeardownSteps, deleteSteps } from "./dataset-steps";

const options = deleteOptions.omit({ keepDisk: true }).extend({
  removeFinalizers: z.array(z.string()).default([]),
  deleteVolume: z.boolean().default(false),
  waitSeconds: waitSeconds.default(600),
});

type Options = z.output<typeof options>;

/** Safety rule 12: no pod is stopped for a teardown that could not finish. */
function objectionsFromVolume({ head }: DatasetParts, cluster: Scope): Blocker[] {
  return teardownBlockers(cluster, head).map(({ held, blocker }) => ({
    message: `${capitalize(describeRef(held))} would stay. ${describeBlocker(blocker)}`,
    remedy: { playbook: "unblock-delete", target: refOf(held), title: "Unblock that delete first" },
  }));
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
  const resorts = own
    ? [
        finalizerResort(own, all.length === 1, chosen.removeFinalizers, free(own, [])),
        volumeResort(own, chosen.deleteVolume, free(own, []), inventory),
      ]
    : [];
  const running = pods.filter(isRunning);
  const others = all.slice(0, -1).map((parts) => describeRef(parts.head));
  const doomed = all.flatMap(({ claim }) => claim?.uid ?? []);

  return {
    title: `${head.deletedAt === null ? "Delete" : "Finish deleting"} ${describeRef(head)}`,
    summary: `Removes ${listOf([...(pods.length > 0 ? [count(pods.length, "consumer")] : []), ...others, describeRef(head)], 8)}, in that order, and waits until the runtime, PVC and PV are deleted. The storage that it mounts is not touched.`,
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
        ...deleteSteps(parts, free(parts, []), inventory),
        ...(parts === own ? resorts.flatMap(({ steps }) => steps) : []),
        ...awaitTeardownSteps(parts),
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
      ...all.flatMap((parts) => objectionsFromVolume(parts, cluster)),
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
        .map(({ title, reason }) => `${title} will miss its PVC. ${reason}`),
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
      ...resorts.flatMap(({ confirmations }) => confirmations),
    ],
    choices: [...overruling.choices, ...resorts.flatMap(({ choices }) => choices)],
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
    const remedy: Remedy = { playbook: "delete-dataset", target: dataset, title: "Delete it with its consumers" };
    const inUse =
      users.length > 0
        ? [{ message: `It is no orphan: it is in use by ${listOf(users.map(describeRef))}.`, remedy }]
        : [];
    // The last resorts are for `unblock-delete`, which takes their options.
    const choices = draft.choices?.filter(({ option }) => option in deleteOptions.shape);
    return { ...draft, choices, blockers: [...inUse, ...(draft.blockers ?? [])] };
  },
};

export const datasetUnblockers: Unblocker[] = [
  {
    kind: Datasets,
    crossesNamespaces: true,
    plan: (dataset, request, inventory) => planDataset(dataset, request.options, inventory),
  },
  ...runtimeKinds.map((kind): Unblocker => ({
    kind,
    crossesNamespaces: true,
    plan: (runtime, request, inventory) =>
      planFor(
        runtime,
        [partsOf(runtime, undefined, inventory.at(runtime))],
        { ...options.parse({}), ...request.options },
        inventory,
      ),
  })),
];
