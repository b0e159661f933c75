import type { Scope } from "@/server/inventory/inventory";
import { podsNaming } from "@/server/inventory/links";
import type { KubeObject } from "@/server/model/kubernetes/object";
import type { Claim } from "@/server/model/kubernetes/storage";
import { isPodReady, type Pod } from "@/server/model/kubernetes/workloads";
import { uniqueBy } from "@/server/model/lists";
import { holderSources } from "./index";
import type { Replica, Replicated } from "./replica";

export function replicatedAs(workload: KubeObject, cluster: Scope): Replicated | undefined {
  return holderSources(cluster.inventory.registry).flatMap(
    ({ replication }) => replication?.describe(workload, cluster) ?? [],
  )[0];
}

/** The workload that would make a claim again, and the replica that the claim belongs to. */
export function replicaOf(claim: Claim, cluster: Scope): { set: Replicated; replica: Replica } | undefined {
  for (const { replication } of holderSources(cluster.inventory.registry)) {
    const workload = replication?.workloadOf(claim, cluster);
    const set = workload && replication?.describe(workload, cluster);
    const replica = set?.replicas.find(({ claims }) => claims.some(({ uid }) => uid === claim.uid));
    if (set && replica) return { set, replica };
  }
  return undefined;
}

/** By the claims that they mount, never by name: a pod may be named after none of its claims. */
export function podsOfReplica({ claims }: Replica, cluster: Scope): Pod[] {
  return uniqueBy(
    claims.flatMap((claim) => podsNaming(cluster, claim)),
    ({ uid }) => uid,
  );
}

/** Why a replica does not count as healthy, or null. It asks the pods, as a workload's own status lags behind them. */
export function unhealthyReason({ workload }: Replicated, replica: Replica, cluster: Scope): string | null {
  const pod = podsOfReplica(replica, cluster).find(({ owners }) => owners.some(({ uid }) => uid === workload.uid));
  if (replica.claims.some(({ deletedAt }) => deletedAt !== null)) return "has a PVC that is being deleted";
  if (!pod) return "has no pod";
  if (pod.deletedAt !== null) return "is terminating";
  if (!pod.spec.nodeName) return "is not scheduled";
  if (replica.claims.some(({ status }) => status.phase !== "Bound")) return "has a PVC that is not bound";
  return isPodReady(pod) ? null : "is not ready";
}
