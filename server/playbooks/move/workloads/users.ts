import { setsOf, templatesNaming } from "@/server/inventory/claim-workloads";
import type { Inventory, Scope } from "@/server/inventory/inventory";
import { podsNaming } from "@/server/inventory/links";
import { topOwner } from "@/server/inventory/owners";
import { isHelper } from "@/server/inventory/scratch";
import type { KubeObject } from "@/server/model/kubernetes/object";
import type { Claim } from "@/server/model/kubernetes/storage";
import {
  CronJobs,
  DaemonSets,
  isFinished,
  isJobFinished,
  Jobs,
  ReplicaSets,
  StatefulSets,
  type Job,
  type Pod,
  type Templated,
} from "@/server/model/kubernetes/workloads";
import { uniqueBy } from "@/server/model/lists";
import { kindId, refKey, refOf, type Ref } from "@/server/model/ref";

export type ClaimName = Pick<Ref, "namespace" | "name">;

/** The top of a chain of owners that mounts some of the claims, or would. A bare pod is its own. */
export interface User {
  ref: Ref;
  claims: Claim[];
  /** Those of its pods that name the claims, and have not finished. */
  pods: Pod[];
  /** Itself, or those below it, whose templates give pods the claims. */
  templates: Templated[];
}

/** Whether it makes pods as things stand. A DaemonSet's pods alone show that, so it is not known to. */
export function makesPods(workload: Templated): boolean {
  if (workload.deletedAt !== null || kindId(workload) === DaemonSets.id) return false;
  if (kindId(workload) === Jobs.id) return !workload.spec.suspend && !isJobFinished(workload as Job);
  return kindId(workload) === CronJobs.id ? !workload.spec.suspend : workload.spec.replicas !== 0;
}

/** An earlier revision, or a Job that is over. Neither starts again by being scaled or resumed. */
function isSpent(workload: Templated): boolean {
  if (kindId(workload) === Jobs.id) return isJobFinished(workload as Job);
  return kindId(workload) === ReplicaSets.id && workload.owners.length > 0 && !makesPods(workload);
}

export function podsOf(claims: readonly ClaimName[], cluster: Scope): Pod[] {
  return uniqueBy(
    claims.flatMap((claim) => podsNaming(cluster, claim)),
    ({ uid }) => uid,
  );
}

/** The workloads that would give a pod this claim now. */
export function startersOf(claim: ClaimName, cluster: Scope): Templated[] {
  const sets = setsOf(cluster, claim).flatMap(({ set, live }) => (live && set.deletedAt === null ? set : []));
  return [...sets, ...templatesNaming(cluster, claim).flat().filter(makesPods)];
}

export function isStatefulSet(ref: Ref): boolean {
  return kindId(ref) === StatefulSets.id;
}

/** An owner that has gone controls nothing, so what it left answers for itself. */
function topOf(object: KubeObject, inventory: Inventory): Ref {
  const top = topOwner(inventory, object);
  const isGone = ["apps", "batch", undefined].includes(top.group) && inventory.kindOf(top) && !inventory.resolve(top);
  return isGone ? refOf(object) : top;
}

export function usersOf(claims: readonly Claim[], inventory: Inventory): User[] {
  const users = new Map<string, User>();
  const userOf = (object: KubeObject, claim: Claim): User => {
    const ref = topOf(object, inventory);
    const user = users.get(refKey(ref)) ?? { ref, claims: [], pods: [], templates: [] };
    users.set(refKey(ref), user);
    if (!user.claims.includes(claim)) user.claims.push(claim);
    return user;
  };
  for (const claim of claims) {
    const cluster = inventory.at(claim);
    const sets = setsOf(cluster, claim).map(({ set }) => set);
    const templates = templatesNaming(cluster, claim).flat();
    for (const workload of [...sets, ...templates.filter((each) => !isSpent(each))])
      userOf(workload, claim).templates.push(workload);
    for (const pod of podsNaming(cluster, claim))
      if (!isFinished(pod) && !isHelper(pod)) userOf(pod, claim).pods.push(pod);
  }
  return [...users.values()].map((user) => ({
    ...user,
    pods: uniqueBy(user.pods, refKey),
    templates: uniqueBy(user.templates, refKey),
  }));
}

/** The claims in sets that share a workload, if only by way of another claim, so that each workload stops once. */
export function byWorkload(claims: readonly Claim[], inventory: Inventory): Claim[][] {
  const groupOf = new Map(claims.map((claim) => [claim, [claim]]));
  for (const user of usersOf(claims, inventory)) {
    const joined = new Set(user.claims.flatMap((claim) => groupOf.get(claim) ?? []));
    const group = claims.filter((claim) => joined.has(claim));
    for (const claim of group) groupOf.set(claim, group);
  }
  return [...new Set(groupOf.values())];
}
