import { z } from "zod";
import type { Replicated } from "@/server/holders/replica";
import { unhealthyReason, podsOfReplica, replicatedAs } from "@/server/holders/replicas";
import type { Inventory, Scope } from "@/server/inventory/inventory";
import { podsNaming } from "@/server/inventory/links";
import { matchesSelector } from "@/server/inventory/selectors";
import { DisruptionBudgets, type DisruptionBudget } from "@/server/model/kubernetes/budgets";
import { conditionOf, type KubeObject } from "@/server/model/kubernetes/object";
import { isPodReady, type Pod } from "@/server/model/kubernetes/workloads";
import { describeRef, qualifiedName, type Ref } from "@/server/model/ref";
import { capitalize, listOf } from "@/server/model/words";
import { storedRef, strings } from "../../arguments";
import { defineCheck, goneOrReplaced, met, pending } from "../../check";

export function liveSet(workload: Ref, inventory: Inventory): Replicated | undefined {
  const object = inventory.resolve<KubeObject>(workload);
  return object && replicatedAs(object, inventory.at(object));
}

function schedulerSays(pods: Pod[]): string {
  const message = pods.map((pod) => conditionOf(pod, "PodScheduled")?.message).find(Boolean);
  return message ? ` The scheduler says: ${message}` : "";
}

/** Why the replicas other than `except` are not all healthy, or null. */
export function unhealthySetReason(set: Replicated, except: readonly string[], cluster: Scope): string | null {
  const states = set.replicas.map((replica) => ({ replica, unhealthy: unhealthyReason(set, replica, cluster) }));
  const counted = states.filter(({ replica }) => !except.includes(replica.name));
  const ailing = counted.filter(({ unhealthy }) => unhealthy !== null);
  const [healthy, wanted] = [counted.length - ailing.length, set.size - except.length];
  const name = capitalize(describeRef(set.workload));
  if (healthy < wanted) {
    const why =
      listOf(ailing.map(({ replica, unhealthy }) => `${replica.name} ${unhealthy}`)) ||
      "the operator has not made the next one yet";
    const hint = schedulerSays(ailing.flatMap(({ replica }) => podsOfReplica(replica, cluster)));
    return `${name} has ${healthy} of ${wanted} ${except.length > 0 ? "other " : ""}replicas healthy: ${why}.${hint}`;
  }
  // The operator is bound to complain of a replica that is excused for being down.
  const excusedAreWell = except.every((each) =>
    states.some(({ replica, unhealthy }) => replica.name === each && !unhealthy),
  );
  return set.trouble && excusedAreWell ? `${name} is not stable yet: ${set.trouble}.` : null;
}

export const isHealthy = defineCheck({
  type: "workload-healthy",
  args: z.object({ workload: storedRef, except: strings }),
  text: ({ workload, except }) =>
    `Every replica of ${describeRef(workload)} is healthy${except.length > 0 ? `, ${listOf(except)} aside` : ""}.`,
  judge({ workload, except }, inventory) {
    const set = liveSet(workload, inventory);
    if (!set) return goneOrReplaced(workload);
    const unhealthy = unhealthySetReason(set, except, inventory.at(workload));
    return unhealthy
      ? pending(unhealthy)
      : met(except.length > 0 ? "The other replicas are healthy." : `${set.size} of ${set.size} replicas are healthy.`);
  },
});

/** What the eviction API would answer. It cannot be used itself: a refusal after the claims' delete would come too late. */
function refusalOf({ spec, status, generation = 0 }: DisruptionBudget, pods: readonly Pod[]): string | null {
  const { disruptionsAllowed = 0, currentHealthy = 0, desiredHealthy = 0, observedGeneration = 0 } = status;
  const covered = pods.filter(({ labels }) => spec.selector && matchesSelector(labels, spec.selector));
  if (covered.length === 0) return null;
  if (observedGeneration < generation) return "has not been worked out since it changed";
  const ready = covered.filter(isPodReady).length;
  const allowed =
    ready > 0
      ? disruptionsAllowed >= ready
      : currentHealthy >= desiredHealthy || spec.unhealthyPodEvictionPolicy === "AlwaysAllow";
  return allowed
    ? null
    : `allows no disruption now: ${currentHealthy} pods are healthy, and it needs ${desiredHealthy}`;
}

export function budgetObjectionTo(pods: readonly Pod[], cluster: Scope): string | null {
  const running = pods.filter(({ status, deletedAt }) => status.phase === "Running" && deletedAt === null);
  const budgets = running[0] ? cluster.list(DisruptionBudgets, running[0].namespace) : [];
  return (
    budgets.flatMap((budget) => {
      const refusal = refusalOf(budget, running);
      return refusal ? `PodDisruptionBudget ${qualifiedName(budget)} ${refusal}.` : [];
    })[0] ?? null
  );
}

export function podsOfClaims(claims: readonly Ref[], inventory: Inventory): Pod[] {
  return [...new Set(claims.flatMap((claim) => podsNaming(inventory.at(claim), claim)))];
}

export const budgetsAllow = defineCheck({
  type: "budgets-allow",
  args: z.object({ claims: z.array(storedRef) }),
  text: ({ claims }) => `Every PodDisruptionBudget allows the pods of ${listOf(claims.map(describeRef))} to stop.`,
  judge({ claims }, inventory) {
    const objection = claims[0] && budgetObjectionTo(podsOfClaims(claims, inventory), inventory.at(claims[0]));
    return objection ? pending(objection) : met();
  },
});
