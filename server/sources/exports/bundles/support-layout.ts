import type { Kind } from "@/server/model/fact";
import { isRecord, valueAt } from "@/server/model/json";
import { DisruptionBudgets } from "@/server/model/kubernetes/budgets";
import { Quotas } from "@/server/model/kubernetes/classes";
import { Namespaces, Nodes, Warnings } from "@/server/model/kubernetes/cluster";
import { Attachments, Claims, PersistentVolumes, StorageClasses } from "@/server/model/kubernetes/storage";
import {
  CronJobs,
  DaemonSets,
  Deployments,
  Jobs,
  Pods,
  ReplicaSets,
  StatefulSets,
} from "@/server/model/kubernetes/workloads";
import type { Shrink } from "../splitter";

/** The names that troubleshoot.sh gives its lists. See pkg/collect/cluster_resources.go in replicatedhq/troubleshoot. */
const LISTS = new Map<string, Kind>([
  ["namespaces", Namespaces],
  ["nodes", Nodes],
  ["pvs", PersistentVolumes],
  ["storage-classes", StorageClasses],
  ["volumeattachments", Attachments],
  ["pvcs", Claims],
  ["pods", Pods],
  ["statefulsets", StatefulSets],
  ["deployments", Deployments],
  ["replicasets", ReplicaSets],
  ["daemonsets", DaemonSets],
  ["jobs", Jobs],
  ["cronjobs", CronJobs],
  ["pod-disruption-budgets", DisruptionBudgets],
  ["events", Warnings],
  ["resource-quota", Quotas],
  ["resource-quotas", Quotas],
]);

const OTHERS = new Map<string, Slot>([
  ["custom-resource-definitions.json", { type: "definitions" }],
  ["custom-resources/custom-resources-errors.json", { type: "custom-errors" }],
  ["resources.json", { type: "discovery" }],
  ["groups-resources-errors.json", { type: "discovery-errors" }],
]);

const ROOT = /^(.*\/|)cluster-resources\/(.+)$/s;
const LIST = /^([a-z-]+?)(?:(-errors)|\/([a-z\d][a-z\d-]*))?\.json$/;
const CUSTOM = /^custom-resources\/([a-z\d-]+\.[a-z\d.-]+?)(?:\/([a-z\d][a-z\d-]*))?\.(?:json|yaml)$/;

/** What a path in `cluster-resources` stands for. */
export type Slot =
  | { type: "list"; kind: Kind; namespace?: string }
  | { type: "errors"; kind: Kind }
  | { type: "custom"; resource: string; namespace?: string }
  | { type: "definitions" | "custom-errors" | "discovery" | "discovery-errors" };

export function hasOwnList({ id }: Kind): boolean {
  return [...LISTS.values()].some((kind) => kind.id === id);
}

function slotAt(path: string): Slot | undefined {
  const [, resource, customNamespace] = CUSTOM.exec(path) ?? [];
  if (resource) return { type: "custom", resource, namespace: customNamespace };
  const [, name = "", errors, namespace] = LIST.exec(path) ?? [];
  const kind = LISTS.get(name);
  if (kind && errors) return { type: "errors", kind };
  return kind?.namespaced === Boolean(namespace) ? { type: "list", kind, namespace } : OTHERS.get(path);
}

/** `root` is the bundle's folder, with its last slash. */
export function placeInBundle(path: string): { root: string; slot: Slot } | undefined {
  const [, root = "", rest] = ROOT.exec(path) ?? [];
  const slot = rest ? slotAt(rest) : undefined;
  return slot && { root, slot };
}

const isObject = (item: unknown): item is Record<string, unknown> =>
  isRecord(item) && isRecord(item.metadata) && !("items" in item);

/** Older collectors wrote no kind on a list or on its items, so only the path says what they are. */
export function bundleShrinker(path: string, shrink: Shrink): Shrink {
  const slot = placeInBundle(path)?.slot;
  if (slot?.type === "definitions")
    return (item) => {
      if (!isObject(item)) return item;
      const [group, kind] = [valueAt(item, ["spec", "group"]), valueAt(item, ["spec", "names", "kind"])];
      return { resource: valueAt(item, ["metadata", "name"]), group, kind };
    };
  if (slot?.type !== "list") return shrink;
  const { kind, group, versions = [] } = slot.kind;
  const apiVersion = [group, versions[0]].filter(Boolean).join("/");
  return (item) => shrink(isObject(item) ? { apiVersion, kind, ...item } : item);
}
