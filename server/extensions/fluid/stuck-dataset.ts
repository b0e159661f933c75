import type { ObjectRule } from "@/server/findings/rule";
import { describeBlocker, isCollectorFinalizer } from "@/server/inventory/delete-blockers";
import type { Scope } from "@/server/inventory/inventory";
import { probeScope } from "@/server/inventory/scope";
import type { Evidence } from "@/server/model/finding";
import type { KubeObject } from "@/server/model/kubernetes/object";
import { isFinished, type Pod } from "@/server/model/kubernetes/workloads";
import { describeRef, qualifiedName, refKey } from "@/server/model/ref";
import { capitalize, count, listOf } from "@/server/model/words";
import {
  cacheUsersOf,
  claimOfDataset,
  consumersOf,
  pvsOfDataset,
  referencesTo,
  runtimesOf,
  staleReferencesTo,
  teardownBlockers,
} from "./datasets";
import { Datasets, runtimeKinds, type Dataset } from "./kinds";

function podEvidence(pod: Pod): Evidence {
  const state = pod.deletedAt === null ? (pod.status.phase ?? "Pending") : "Terminating";
  return { text: `Pod ${qualifiedName(pod)} (${state}) mounts its PVC.`, ref: pod };
}

/** This finding stands in for those of the claim and the PV, so it says what holds them. */
function volumeEvidence(cluster: Scope, named: KubeObject): Evidence[] {
  const { value, gaps } = cluster.inventory.probe(() => teardownBlockers(cluster, named));
  return value
    .filter(({ blocker }) => blocker.type !== "spent" || gaps.length === 0)
    .map(({ held, blocker }) => ({ text: `${capitalize(describeRef(held))}: ${describeBlocker(blocker)}`, ref: held }));
}

export const stuckDataset: ObjectRule<Dataset> = {
  id: "stuck-dataset",
  title: "Dataset stuck Terminating",
  kind: Datasets,
  check(dataset, inventory) {
    if (dataset.deletedAt === null || !inventory.isOverdue(dataset.deletedAt)) return null;
    const cluster = inventory.at(dataset);
    const pods = consumersOf(cluster, dataset).filter((pod) => !isFinished(pod));
    const { value: references } = probeScope(inventory, () => referencesTo(cluster, dataset));
    const standing = inventory
      .optional(() => cacheUsersOf(cluster, dataset))
      .flatMap(({ head }) => (references.some(({ uid }) => uid === head.uid) ? [] : head));
    const { value: unmatched, unseen } = probeScope(inventory, () => staleReferencesTo(cluster, dataset));
    // A reference is stale only if the Dataset that made it could have been seen.
    const [stale, listed] = unseen.length > 0 ? [[], unmatched] : [unmatched, []];
    const claim = inventory.optional(() => claimOfDataset(cluster, dataset));
    const made = claim ? [claim] : inventory.optional(() => pvsOfDataset(cluster, dataset));
    const runtimes = inventory.optional(() => runtimesOf(cluster, dataset));
    const going = runtimes.filter(({ deletedAt }) => deletedAt !== null);
    const onlyCollector = dataset.finalizers.length > 0 && dataset.finalizers.every(isCollectorFinalizer);
    const controller = onlyCollector ? "the garbage collector" : "Fluid's dataset controller";
    const blockers = [
      ...[...pods, ...references, ...standing].map(describeRef),
      ...listed.map((name) => `Dataset ${name}`),
      ...stale.map((name) => `a stale reference from ${name}`),
    ];
    const inBrief = [
      { n: pods.length, noun: "pod" },
      { n: references.length + standing.length + listed.length, noun: "other Dataset" },
      { n: stale.length, noun: "stale reference" },
    ].flatMap(({ n, noun }) => (n > 0 ? count(n, noun) : []));
    return {
      verdict: "stuck",
      consequence: `It cannot finish deleting. It waits for ${listOf(inBrief) || controller}.`,
      summary: `Dataset ${qualifiedName(dataset)} cannot finish deleting. It waits for ${listOf(blockers) || controller}.`,
      evidence: [
        ...pods.map(podEvidence),
        ...references.map((other) => ({ text: `Dataset ${qualifiedName(other)} mounts it.`, ref: other })),
        ...standing.map((other) => ({
          text: `The volume of ${qualifiedName(other)} was made on its cache, and stays there though no mount says so.`,
          ref: other,
        })),
        ...listed.map((name) => ({
          text: `Its status lists ${name} as a reference. Unberth cannot see whether that still mounts it.`,
          missing: true,
        })),
        ...stale.map((name) => ({ text: `Its status lists ${name} as a reference, and no such Dataset mounts it.` })),
        ...going.map((runtime) => ({
          text: `${describeRef(runtime)} is being deleted too. Fluid deletes the PVC as often as it is made again.`,
          ref: runtime,
        })),
        ...volumeEvidence(cluster, dataset),
        ...(blockers.length === 0
          ? [
              {
                text: `No pod or Dataset holds it, yet it keeps ${listOf(dataset.finalizers)}. See that ${controller} is running.`,
              },
            ]
          : []),
      ],
      related: [...pods, ...references, ...standing, ...runtimes, ...made],
      remedies: [{ playbook: "unblock-delete", target: dataset, title: "Finish the delete" }],
      volumeIds: made.map(refKey),
      since: dataset.deletedAt,
    };
  },
};

/** Without its in-use check Fluid lets the Dataset go at once, and the wait moves to the runtime and its claim. */
export const stuckRuntimes = runtimeKinds.map((kind): ObjectRule<KubeObject> => ({
  id: "stuck-runtime",
  title: "Fluid runtime stuck Terminating",
  kind,
  check(runtime, inventory) {
    if (runtime.deletedAt === null || !inventory.isOverdue(runtime.deletedAt)) return null;
    const cluster = inventory.at(runtime);
    if (cluster.get(Datasets, runtime.name, runtime.namespace)?.deletedAt != null) return null;
    const claim = claimOfDataset(cluster, runtime);
    const pods = claim ? consumersOf(cluster, runtime) : [];
    const { value: pvs, unseen } = probeScope(inventory, () => pvsOfDataset(cluster, runtime));
    const left = [...(claim ? [claim] : []), ...pvs];
    const waitsFor =
      listOf((pods.length > 0 ? pods : left).map(describeRef)) ||
      (unseen.length > 0 ? "its PV or its controller" : "its controller");
    return {
      verdict: "stuck",
      // The same subject as the claim's own finding, so that one cause gives one finding.
      subject: claim?.deletedAt != null ? claim : runtime,
      consequence: `It cannot finish deleting. ${pods.length > 0 ? `It waits for ${count(pods.length, "pod")}.` : "Fluid has not finished removing the runtime."}`,
      summary: `${describeRef(runtime)} cannot finish deleting. It waits for ${waitsFor}.`,
      evidence: [
        ...pods.map(podEvidence),
        ...volumeEvidence(cluster, runtime),
        {
          text: "Its controller removes the PVC, the PV and the cache engine, in that order, and then its finalizer.",
          ref: runtime,
        },
      ],
      related: [runtime, ...pods, ...left],
      remedies: [{ playbook: "unblock-delete", target: runtime, title: "Finish the delete" }],
      volumeIds: (claim ? [claim] : left).map(refKey),
      since: runtime.deletedAt,
    };
  },
}));
