import type { CoreV1Event, V1Namespace, V1Node } from "@kubernetes/client-node";
import { defineKind, type Fact } from "../fact";
import type { Ref } from "../ref";
import { builtInKind, conditionOf, timeOf, type FactOf, type KubeObject } from "./object";

export const Nodes = builtInKind<V1Node>()({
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
export type Node = FactOf<typeof Nodes>;

export function isNodeReady(node: Node): boolean {
  return conditionOf(node, "Ready")?.status === "True";
}

/** Its UID is the cluster's identity, so it stands for the whole cluster. */
export const CLUSTER_NAMESPACE = "kube-system";

export function clusterRef(source: string): Ref {
  return { source, kind: "Namespace", name: CLUSTER_NAMESPACE };
}

export const Namespaces = builtInKind<V1Namespace>()({
  kind: "Namespace",
  plural: "namespaces",
  namespaced: false,
  keep: ["spec", "status"],
});
export type Namespace = FactOf<typeof Namespaces>;

/** When it last happened. The newer events API, which the scheduler uses, counts repeats in `series` alone. */
export function eventTime(event: ClusterEvent): number {
  const { series, lastTimestamp, eventTime: first, createdAt } = event;
  return timeOf(series?.lastObservedTime) ?? timeOf(lastTimestamp) ?? timeOf(first) ?? createdAt ?? 0;
}

export function eventCount({ series, count }: ClusterEvent): number {
  return series?.count ?? count ?? 1;
}

/** Only warnings are watched: normal events are most of a cluster's churn and explain no fault. */
export const Warnings = builtInKind<CoreV1Event>()({
  kind: "Event",
  plural: "events",
  fieldSelector: "type=Warning",
  keep: ["involvedObject", "type", "reason", "message", "count", "lastTimestamp", "eventTime", "series"],
});
export type ClusterEvent = FactOf<typeof Warnings>;

/**
 * The answer to a live read of a claim's or PV's owner whose kind we do not watch. Its name is the owner's UID.
 * With no probe, the owner counts as present.
 */
export interface OwnerProbe extends Fact {
  exists: boolean;
  /** Its marks, which may say whose the claim is. */
  metadata?: Pick<KubeObject, "labels" | "annotations">;
}

export const OwnerProbes = defineKind<OwnerProbe>({
  kind: "OwnerProbe",
  system: "kubernetes",
  plural: "owners",
  namespaced: false,
});
