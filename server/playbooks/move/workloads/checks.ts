import { z } from "zod";
import type { Inventory, Scope } from "@/server/inventory/inventory";
import { attachmentsOf, podsNaming } from "@/server/inventory/links";
import { isNodeDown, isOutOfService } from "@/server/inventory/nodes";
import { isHelper } from "@/server/inventory/scratch";
import { Nodes, type Node } from "@/server/model/kubernetes/cluster";
import type { KubeObject } from "@/server/model/kubernetes/object";
import { Claims, type Claim } from "@/server/model/kubernetes/storage";
import { isActive, isFinished, isPodReady, Jobs, type Pod } from "@/server/model/kubernetes/workloads";
import type { Check } from "@/server/model/plan";
import { describeRef, refOf, type Ref } from "@/server/model/ref";
import { capitalize, count, listOf } from "@/server/model/words";
import { storedRef } from "../../arguments";
import { defineCheck, defineSelection, failed, goneOrReplaced, met, pending } from "../../check";
import { claimsGoingWith, isScratchOf } from "../../parts/pod-effects";
import { testField } from "../../shell/kubectl";
import { makesPods, podsOf, startersOf } from "./users";

/** These go by name, as pods do, so they hold across the swap of a claim for its successor. */
const someClaims = z.object({ claims: z.array(storedRef) });

const named = (claims: readonly Ref[]): string => listOf(claims.map(describeRef));

function onlyReads(pod: Pod, claim: Ref): boolean {
  return (pod.spec.volumes ?? []).every(
    ({ persistentVolumeClaim: source }) => source?.claimName !== claim.name || source.readOnly,
  );
}

/** A node that does not answer, and that may still have the claim mounted, whether or not a pod is on record there. */
export function silentNodeOf(claim: Ref, cluster: Scope): Node | undefined {
  const pvName = cluster.get(Claims, claim.name, claim.namespace)?.spec.volumeName;
  const attached = pvName ? attachmentsOf(cluster, pvName).map(({ spec }) => spec.nodeName) : [];
  const running = podsNaming(cluster, claim).flatMap((pod) => (isActive(pod) && pod.spec.nodeName) || []);
  return [...new Set([...running, ...attached])]
    .flatMap((name) => cluster.get(Nodes, name) ?? [])
    .find((node) => isNodeDown(node) && !isOutOfService(node));
}

function useOf(claim: Ref, inventory: Inventory): string | undefined {
  const cluster = inventory.at(claim);
  const node = silentNodeOf(claim, cluster);
  if (node) return `Node ${node.name} does not answer, and may still be writing to ${describeRef(claim)}.`;
  const pod = podsNaming(cluster, claim).find((each) => !isHelper(each) || !onlyReads(each, claim));
  if (pod) {
    const state = pod.deletedAt === null ? "names" : "is still shutting down, and holds";
    return `${capitalize(describeRef(pod))} ${state} ${describeRef(claim)}.`;
  }
  const [starter] = startersOf(claim, cluster);
  return starter && `${capitalize(describeRef(starter))} would start a pod on ${describeRef(claim)}.`;
}

export const claimsUnused = defineCheck({
  type: "claims-unused",
  args: someClaims,
  text: ({ claims }) => `No pod but a helper names ${named(claims)}, and no workload is about to start one.`,
  judge({ claims }, inventory) {
    const use = claims.map((claim) => useOf(claim, inventory)).find(Boolean);
    return use ? pending(use) : met();
  },
});

/** Every change to a workload's spec raises its generation, so this sees a start that has since been taken back. */
export const hasGeneration = defineCheck({
  type: "workload-generation",
  args: z.object({ target: storedRef, generation: z.number() }),
  text: ({ target }) => `Nobody else has started or changed ${describeRef(target)}.`,
  judge({ target, generation }, inventory) {
    const workload = inventory.resolve<KubeObject>(target);
    if (!workload) return goneOrReplaced(target);
    return workload.generation === generation
      ? met()
      : failed(`Something else has changed or scaled ${describeRef(target)}, if only for a moment.`);
  },
  shell: ({ target, generation }, kubectl) =>
    testField(kubectl(target.source), target, { path: ["metadata", "generation"], value: generation }),
});

/** `patches` is how many of our own it is to have had by then. An export may give no generation. */
export function unchanged(workload: KubeObject, patches = 0): Check[] {
  const { generation } = workload;
  return generation === undefined ? [] : [hasGeneration({ target: workload, generation: generation + patches })];
}

/** The claims that would be deleted with a pod, but for its own scratch space. */
export function claimsLostWith(pod: Pod, cluster: Scope): Claim[] {
  return claimsGoingWith(pod, cluster).filter((claim) => !isScratchOf(pod, claim));
}

export const claimsOutlivePods = defineCheck({
  type: "claims-outlive-pods",
  args: someClaims,
  text: ({ claims }) => `No PVC would be deleted with the pods of ${named(claims)}.`,
  judge({ claims }, inventory) {
    const lost = claims.flatMap((claim) =>
      podsNaming(inventory.at(claim), claim).flatMap((pod) => claimsLostWith(pod, inventory.at(claim))),
    );
    return lost.length > 0 ? failed(`Stopping the pods would now delete ${named(lost)}.`) : met();
  },
});

export const claimsBound = defineCheck({
  type: "claims-bound",
  args: someClaims,
  text: ({ claims }) => `${capitalize(named(claims))} ${claims.length > 1 ? "are" : "is"} bound.`,
  judge({ claims }, inventory) {
    const unbound = claims.find(({ source, name, namespace }) => {
      const claim = inventory.at(source).get(Claims, name, namespace);
      return claim?.status.phase !== "Bound" || claim.deletedAt !== null;
    });
    return unbound ? pending(`${capitalize(describeRef(unbound))} is not bound to a volume.`) : met();
  },
  shell: ({ claims }, kubectl) =>
    claims
      .map((claim) => testField(kubectl(claim.source), claim, { path: ["status", "phase"], value: "Bound" }))
      .join(" && "),
});

/** For a workload that a person has started, whose own status we may not read. */
export const podsReady = defineCheck({
  type: "pods-ready",
  args: someClaims.extend({ ready: z.number() }),
  text: ({ claims, ready }) => `At least ${count(ready, "pod")} of ${named(claims)} ${ready > 1 ? "are" : "is"} ready.`,
  judge({ claims, ready }, inventory) {
    const pods = claims[0] ? podsOf(claims, inventory.at(claims[0])) : [];
    const seen = pods.filter((pod) => isPodReady(pod) && !isHelper(pod)).length;
    return (seen < ready ? pending : met)(`${capitalize(named(claims))}: ${count(seen, "pod")} ready.`);
  },
});

export const jobsFinished = defineCheck({
  type: "jobs-finished",
  args: z.object({ target: storedRef }),
  text: ({ target }) => `No Job of ${describeRef(target)} is running.`,
  judge({ target }, inventory) {
    const jobs = inventory.at(target).list(Jobs, target.namespace);
    const running = jobs.find((job) => job.owners.some(({ uid }) => uid === target.uid) && makesPods(job));
    return running ? pending(`${describeRef(running)} is still running.`) : met();
  },
});

/** A claim's delete waits for every pod that has had a node, finished or not. */
export function finishedPodsOf(claims: readonly Ref[], cluster: Scope): Pod[] {
  return podsOf(claims, cluster).filter((pod) => isFinished(pod) && pod.deletedAt === null && !isHelper(pod));
}

export const deleteFinishedPods = defineSelection({
  type: "delete-finished-pods",
  args: someClaims,
  text: ({ claims }) => `Delete the finished pods that name ${named(claims)}.`,
  select({ claims }, inventory) {
    if (!claims[0]) return [];
    const cluster = inventory.at(claims[0]);
    return finishedPodsOf(claims, cluster)
      .filter((pod) => claimsLostWith(pod, cluster).length === 0)
      .map((pod) => ({ type: "delete", target: refOf(pod) }));
  },
});
