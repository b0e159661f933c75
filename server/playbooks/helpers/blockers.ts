import type { Inventory } from "@/server/inventory/inventory";
import { matchesSelector } from "@/server/inventory/selectors";
import type { Kind } from "@/server/model/fact";
import { Namespaces } from "@/server/model/kubernetes/cluster";
import type { KubeObject, LabelSelector } from "@/server/model/kubernetes/object";
import {
  DaemonSets,
  Deployments,
  Jobs,
  ReplicaSets,
  ReplicationControllers,
  StatefulSets,
} from "@/server/model/kubernetes/workloads";
import type { Blocker } from "@/server/model/plan";
import { describeRef } from "@/server/model/ref";
import { kubectlFor } from "../shell/kubectl";
import { helperLabels } from "./manifest";
import { quotaBlockers } from "./quota";
import type { HelperSpec } from "./spec";

type Selecting = KubeObject<{ selector?: LabelSelector }>;

const ENFORCE = "pod-security.kubernetes.io/enforce";

export function helpersTurnedOff({ settings: { helpers } }: Inventory): Blocker[] {
  if (helpers.enabled) return [];
  const reason = helpers.disabledReason ?? "To turn them on, set helpers.enabled to true in Unberth's config.";
  return [{ message: `This takes a helper pod, and those are turned off. ${reason}`, onlyForRuns: true }];
}

function namespaceBlockers({ cluster, namespace: name }: HelperSpec, inventory: Inventory): Blocker[] {
  const namespace = inventory.optional(() => inventory.at(cluster).get(Namespaces, name));
  if (!namespace) return [];
  if (namespace.deletedAt !== null)
    return [{ message: `No helper pod can start in namespace ${name}, which is being deleted.` }];
  if (namespace.labels[ENFORCE] !== "restricted") return [];
  return [
    {
      message: `Namespace ${name} enforces the Pod Security level "restricted", which refuses a helper pod: it runs as root, to reach the files of every user. Lower the level to "baseline" until this is done.`,
      command: `${kubectlFor(inventory, cluster)} label namespace/${name} ${ENFORCE}=baseline --overwrite`,
    },
  ];
}

/** A controller adopts a stray pod that it selects, counts it as a replica, and may stop a real one. */
function selectorBlockers(spec: HelperSpec, inventory: Inventory): Blocker[] {
  const labels = helperLabels(spec, inventory);
  const cluster = inventory.at(spec.cluster);
  const selecting = inventory.optional(() => [
    ...[Deployments, StatefulSets, DaemonSets, ReplicaSets, Jobs]
      .flatMap((kind: Kind<Selecting>) => cluster.list(kind, spec.namespace))
      .filter(({ spec: { selector } }) => selector && matchesSelector(labels, selector)),
    ...cluster
      .list(ReplicationControllers, spec.namespace)
      .filter(({ spec: { selector } }) => selector && matchesSelector(labels, { matchLabels: selector })),
  ]);
  return selecting.slice(0, 1).map((workload) => ({
    message: `${describeRef(workload)} would take a helper pod for one of its own, since its selector matches the helper's labels. Change helpers.labels in Unberth's config so that it does not.`,
  }));
}

/** What is known to refuse this helper before the API server is asked. What could not be read is left to the dry run. */
export function helperBlockers(spec: HelperSpec, inventory: Inventory, atOnce = 1): Blocker[] {
  return [
    ...helpersTurnedOff(inventory),
    ...namespaceBlockers(spec, inventory),
    ...quotaBlockers(spec, inventory, atOnce),
    ...selectorBlockers(spec, inventory),
  ];
}
