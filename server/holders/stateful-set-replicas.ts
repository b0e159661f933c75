import type { Scope } from "@/server/inventory/inventory";
import { podsNaming } from "@/server/inventory/links";
import { suppliedFor } from "@/server/inventory/registered";
import { DisruptionBudgets } from "@/server/model/kubernetes/budgets";
import { Claims } from "@/server/model/kubernetes/storage";
import { isPodReady, StatefulSets, type Pod, type StatefulSet } from "@/server/model/kubernetes/workloads";
import { kindId } from "@/server/model/ref";
import { setsOf } from "@/server/inventory/claim-workloads";
import type { HolderSource } from "./holder-source";
import type { Replica } from "./replica";

const LEADING_ROLES = ["master", "primary", "leader"];

function membersOf({ name, spec }: StatefulSet): { name: string; claimNames: string[] }[] {
  return Array.from({ length: spec.replicas ?? 1 }, (_, i) => {
    const member = `${name}-${(spec.ordinals?.start ?? 0) + i}`;
    const claimNames = (spec.volumeClaimTemplates ?? []).map(({ metadata }) => `${metadata?.name}-${member}`);
    return { name: member, claimNames };
  });
}

/** Many databases mark the writer with a role label. One that several pods carry means only "eligible". */
function primariesAmong(replicas: Replica[], cluster: Scope): string[] {
  const leads = ({ labels }: Pod): boolean =>
    Object.entries(labels).some(([key, value]) => key.endsWith("role") && LEADING_ROLES.includes(value.toLowerCase()));
  const having = (test: (pod: Pod) => boolean): Replica[] =>
    replicas.filter(({ claims }) => claims.some((claim) => podsNaming(cluster, claim).some(test)));
  // A pod on a dead node keeps its label after a failover.
  const leading = [having(leads), having((pod) => leads(pod) && isPodReady(pod))].find(({ length }) => length === 1);
  return leading?.map(({ name }) => name) ?? [];
}

export const statefulAppsIn = suppliedFor("statefulApp");

function doubtAbout({ labels, spec }: StatefulSet, { inventory }: Scope): string {
  const all = { ...labels, ...spec.selector?.matchLabels };
  const app = statefulAppsIn(inventory.registry).find(({ label }) => label in all);
  return app?.doubt ?? "A StatefulSet's replicas may be shards, each with data of its own.";
}

export const statefulSetReplicas: HolderSource = {
  id: "stateful-set-replicas",
  kinds: [DisruptionBudgets],
  replication: {
    workloadOf: (claim, cluster) => setsOf(cluster, claim).find(({ live }) => live)?.set,
    describe(workload, cluster) {
      if (kindId(workload) !== StatefulSets.id) return null;
      const set = workload as StatefulSet;
      const claims = new Map(cluster.list(Claims, set.namespace).map((claim) => [claim.name, claim]));
      const replicas = membersOf(set)
        .map(({ name, claimNames }) => ({ name, claims: claimNames.flatMap((each) => claims.get(each) ?? []) }))
        .filter((replica) => replica.claims.length > 0);
      return {
        workload,
        size: set.spec.replicas ?? 1,
        replicas,
        primaries: primariesAmong(replicas, cluster),
        doubt: doubtAbout(set, cluster),
        trouble: null,
        halted: set.deletedAt === null ? null : "it is being deleted",
        placement: set.spec.template?.spec ?? {},
      };
    },
  },
};
