import { defineKind, type Fact } from "../fact";
import type { Ref } from "../ref";
import { conditionOf, kubeKind, timeOf, type Condition, type KubeObject } from "./object";

export type Node = KubeObject<
  { unschedulable?: boolean; providerID?: string; taints?: { key: string; value?: string; effect: string }[] },
  { conditions?: Condition[]; volumesInUse?: string[]; volumesAttached?: { name: string }[] }
>;

export const Nodes = kubeKind<Node>({
  kind: "Node",
  plural: "nodes",
  namespaced: false,
  keep: [
    "spec.unschedulable",
    "spec.providerID",
    "spec.taints",
    "status.conditions.type",
    "status.conditions.status",
    "status.conditions.lastTransitionTime",
    "status.volumesInUse",
    "status.volumesAttached.name",
  ],
});

export function isNodeReady(node: Node): boolean {
  return conditionOf(node, "Ready")?.status === "True";
}

export type Namespace = KubeObject<{ finalizers?: string[] }, { phase?: string; conditions?: Condition[] }>;

/** Its UID is the cluster's identity, so it stands for the whole cluster. */
export const CLUSTER_NAMESPACE = "kube-system";

export function clusterRef(source: string): Ref {
  return { source, kind: "Namespace", name: CLUSTER_NAMESPACE };
}

export const Namespaces = kubeKind<Namespace>({
  kind: "Namespace",
  plural: "namespaces",
  namespaced: false,
  keep: ["spec", "status"],
});

export interface ClusterEvent extends KubeObject {
  involvedObject?: { kind?: string; namespace?: string; name?: string; uid?: string };
  type?: string;
  reason?: string;
  message?: string;
  count?: number;
  lastTimestamp?: string | null;
  eventTime?: string | null;
  /** The newer events API, which the scheduler uses, counts repeats here and leaves the fields above as they were. */
  series?: { count?: number; lastObservedTime?: string } | null;
}

/** When it last happened. */
export function eventTime(event: ClusterEvent): number {
  const { series, lastTimestamp, eventTime: first, createdAt } = event;
  return timeOf(series?.lastObservedTime) ?? timeOf(lastTimestamp) ?? timeOf(first) ?? createdAt ?? 0;
}

export function eventCount({ series, count }: ClusterEvent): number {
  return series?.count ?? count ?? 1;
}

/** Only warnings are watched: normal events are most of a cluster's churn and explain no fault. */
export const Warnings = kubeKind<ClusterEvent>({
  kind: "Event",
  plural: "events",
  fieldSelector: "type=Warning",
  keep: ["involvedObject", "type", "reason", "message", "count", "lastTimestamp", "eventTime", "series"],
});

/**
 * The answer to a live read of a claim's or PV's owner whose kind we do not watch. Its name is the owner's UID.
 * With no probe, the owner counts as present.
 */
export interface OwnerProbe extends Fact {
  exists: boolean;
}

export const OwnerProbes = defineKind<OwnerProbe>({
  kind: "OwnerProbe",
  system: "kubernetes",
  plural: "owners",
  namespaced: false,
});
