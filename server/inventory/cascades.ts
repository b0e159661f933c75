import { isKubeObject, type KubeObject } from "@/server/model/kubernetes/object";
import { Claims, type Claim } from "@/server/model/kubernetes/storage";
import { FOREGROUND_FINALIZER, isCollectorFinalizer } from "./delete-blockers";
import { defineIndex } from "./fact-index";
import type { Inventory } from "./inventory";
import { MOST_OWNERS, ownerRef } from "./owners";

const goingClaimsWithOwners = defineIndex(Claims, ({ namespace = "", deletedAt, owners }) =>
  deletedAt !== null && owners.length > 0 ? [namespace] : [],
);

function goingOwnerOf(object: KubeObject, inventory: Inventory): KubeObject | undefined {
  return object.owners
    .flatMap((owner) => inventory.optional(() => inventory.resolve(ownerRef(inventory, object, owner))) ?? [])
    .filter(isKubeObject)
    .find(({ deletedAt, namespace }) => deletedAt !== null && namespace === object.namespace);
}

/** The owner, in its namespace, whose delete with `--cascade=foreground` took this claim along. */
export function cascadeHeadOf(claim: Claim, inventory: Inventory): KubeObject | undefined {
  if (claim.deletedAt === null) return undefined;
  const chain: KubeObject[] = [];
  for (let owner = goingOwnerOf(claim, inventory); owner; owner = goingOwnerOf(owner, inventory)) {
    // Owners that own each other have no head, and no real chain is this long.
    if (chain.length === MOST_OWNERS) return undefined;
    chain.push(owner);
  }
  return chain.some(({ finalizers }) => finalizers.includes(FOREGROUND_FINALIZER)) ? chain.at(-1) : undefined;
}

/** The names of the claims that a foreground delete still waits for, in order. */
export function claimNamesUnder({ source, namespace, uid }: KubeObject, inventory: Inventory): readonly string[] {
  if (!namespace || inventory.at(source).find(goingClaimsWithOwners, namespace, namespace).length === 0) return [];
  const byHead = inventory.derive(`cascades|${source}|${namespace}`, (cached) => {
    const names: Record<string, string[]> = {};
    for (const claim of cached.at(source).find(goingClaimsWithOwners, namespace, namespace)) {
      const head = cascadeHeadOf(claim, cached);
      if (head) (names[head.uid] ??= []).push(claim.name);
    }
    for (const each of Object.values(names)) each.sort();
    return names;
  });
  return byHead[uid] ?? [];
}

/** Those claims, after the head if it is one too. None when it waits for no claim. */
export function claimsOfCascade(head: KubeObject, inventory: Inventory): Claim[] {
  const cluster = inventory.at(head);
  const claims = claimNamesUnder(head, inventory).flatMap((name) => cluster.get(Claims, name, head.namespace) ?? []);
  return claims.length > 0 && head.kind === Claims.kind ? [head as Claim, ...claims] : claims;
}

/** Leaves out the claims that wait for nothing but others of these. */
export function withOwnBlockers(claims: readonly Claim[]): Claim[] {
  const owning = new Set(claims.flatMap(({ owners }) => owners.map(({ uid }) => uid)));
  return claims.filter(({ uid, finalizers }) => !owning.has(uid) || !finalizers.every(isCollectorFinalizer));
}
