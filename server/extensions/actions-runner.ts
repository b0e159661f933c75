import type { Extension } from "@/server/extension-points/extension";
import { heldBy } from "@/server/holders/holder-source";
import { defineIndex } from "@/server/inventory/fact-index";
import type { Scope } from "@/server/inventory/inventory";
import { kubeKind, type KubeObject } from "@/server/model/kubernetes/object";
import { isDefaultClass, StorageClasses, type PersistentVolume } from "@/server/model/kubernetes/storage";

type RunnerSet = KubeObject<{ volumeClaimTemplates?: { spec?: { storageClassName?: string } }[] }>;

/** No class can have this name. */
const DEFAULT_CLASS = "(default)";

const RunnerSets = kubeKind<RunnerSet>({
  kind: "RunnerSet",
  group: "actions.summerwind.dev",
  plural: "runnersets",
  versions: ["v1alpha1"],
  keep: ["spec.volumeClaimTemplates.spec.storageClassName"],
});

const setsByClass = defineIndex(RunnerSets, ({ spec }) => [
  ...new Set(spec.volumeClaimTemplates?.map((template) => template.spec?.storageClassName ?? DEFAULT_CLASS)),
]);

function setsServedBy({ spec }: PersistentVolume, cluster: Scope): RunnerSet[] {
  const className = spec.storageClassName ?? "";
  const byDefault = cluster.find(setsByClass, DEFAULT_CLASS).filter(() => {
    const storageClass = cluster.get(StorageClasses, className);
    return storageClass !== undefined && isDefaultClass(storageClass);
  });
  return [...cluster.find(setsByClass, className), ...byDefault];
}

/**
 * The Actions Runner Controller makes a finished runner's PV Available again, as a warm cache for the next. It labels
 * the claim, and the PV only while that is on its way back, so nothing on an Available PV shows that it is a cache.
 */
export const actionsRunner: Extension = {
  id: "actions-runner",
  kinds: [RunnerSets],
  holdsClaim({ labels, namespace }, cluster) {
    const runner = labels["runner-statefulset-name"];
    // Each runner's StatefulSet has a name generated from its set's, which Kubernetes cuts at 58 characters.
    const sets = runner ? cluster.list(RunnerSets, namespace) : [];
    return sets
      .filter(({ name }) => runner?.startsWith(`${name}-`.slice(0, 58)))
      .map((set) => heldBy(set, "It deletes this PVC itself, and keeps the PV for its next runner."));
  },
  holdsVolume({ claim, pv }, inventory) {
    if (claim || !pv || (pv.status.phase !== "Available" && !("pending-cleanup" in pv.labels))) return [];
    return setsServedBy(pv, inventory.at(pv)).map((set) =>
      heldBy(set, "Its next runner may bind this PV, and use the cache on it."),
    );
  },
};
