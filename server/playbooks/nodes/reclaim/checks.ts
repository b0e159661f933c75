import { z } from "zod";
import type { Inventory } from "@/server/inventory/inventory";
import { localPvsOn } from "@/server/inventory/nodes";
import { Nodes } from "@/server/model/kubernetes/cluster";
import { Claims } from "@/server/model/kubernetes/storage";
import { claimNamesOf, type Pod } from "@/server/model/kubernetes/workloads";
import { describeRef, refOf, type Ref } from "@/server/model/ref";
import { capitalize, listOf } from "@/server/model/words";
import { storedRef, strings } from "../../arguments";
import { defineCheck, defineSelection, failed, goneOrReplaced, met, pending } from "../../check";
import { isOverruled, storedOverrules } from "../../parts/overrules";
import { liveSet, podsOfClaims } from "./health";
import { moveOf } from "./move";
import { holdsAgainst, otherHoldersOf } from "./objections";

const plannedArgs = storedOverrules.extend({
  workload: storedRef,
  replica: z.string(),
  claims: z.array(storedRef),
  /** The UIDs of the pods that the plan showed. */
  pods: strings,
  size: z.number(),
});

export const replicaIsAsPlanned = defineCheck({
  type: "replica-as-planned",
  args: plannedArgs,
  text: ({ replica }) => `${replica} is no primary, has the same PVCs, and nothing new holds or mounts them.`,
  judge({ workload, replica: name, claims, pods, size, ...overrules }, inventory) {
    const [set, owner] = [liveSet(workload, inventory), capitalize(describeRef(workload))];
    if (!set) return goneOrReplaced(workload);
    if (set.primaries.includes(name)) return failed(`${name} has become the primary of ${describeRef(workload)}.`);
    if (set.halted) return failed(`${owner} would not rebuild ${name}: ${set.halted}.`);
    if (set.size < size) return failed(`${owner} has been scaled down to ${set.size}.`);
    const now = set.replicas.find((each) => each.name === name)?.claims ?? [];
    const same = now.length === claims.length && now.every(({ uid }) => claims.some((claim) => claim.uid === uid));
    const move = same && now[0] && moveOf(now[0], undefined, inventory.at(workload));
    if (!move) return failed(`${name} no longer has the PVCs that the plan was made for.`);
    const otherPod = move.pods.find(
      ({ uid, owners }) => !pods.includes(uid) && !owners.some((each) => each.uid === workload.uid),
    );
    if (otherPod) return failed(`${capitalize(describeRef(otherPod))} now mounts a PVC of ${name}.`);
    const [hold] = holdsAgainst(move, inventory);
    if (hold) return failed(hold);
    // A plan of the first release did not store which holders it warned of.
    const holder = overrules.shown && otherHoldersOf(move, inventory).find((each) => !isOverruled(each, overrules));
    return holder ? failed(`${holder.title} now wants a volume of ${name}. ${holder.reason}`) : met();
  },
});

export const hasNoNewClaims = defineCheck({
  type: "node-claims-known",
  args: z.object({ node: storedRef, known: strings }),
  text: ({ node }) => `No PVC has been bound on node ${node.name} that the plan does not name.`,
  judge({ node: ref, known }, inventory) {
    const node = inventory.resolve(ref, Nodes);
    const pvs = node ? localPvsOn(inventory.at(node), node) : [];
    const claim = pvs.find(({ spec, status }) => status.phase === "Bound" && !known.includes(spec.claimRef?.uid ?? ""))
      ?.spec.claimRef;
    return claim
      ? failed(`PVC ${claim.namespace}/${claim.name} has since been given storage on node ${ref.name}.`)
      : met();
  },
});

const oldPodsArgs = z.object({
  claims: z.array(storedRef),
  /** The UIDs of the pods that had these claims mounted when the plan was made. */
  mounted: strings,
  /** The nodes that are confirmed off. */
  forceOn: strings,
});
export type OldPods = z.infer<typeof oldPodsArgs>;

/**
 * The pods that name one of these very claims, or a claim of that name that is gone. A pod on a new claim under the
 * old name is the replacement. The claims are read after the pods, so a new pod's claim is never missed.
 */
function oldPodsOf({ claims, mounted }: OldPods, inventory: Inventory): Pod[] {
  const isOld = (pod: Pod, claim: Ref): boolean =>
    claimNamesOf(pod).includes(claim.name) &&
    (inventory.at(claim).get(Claims, claim.name, claim.namespace) ?? claim).uid === claim.uid;
  return podsOfClaims(claims, inventory).filter(
    (pod) => mounted.includes(pod.uid) || claims.some((claim) => isOld(pod, claim)),
  );
}

export const deleteOldPods = defineSelection({
  type: "old-pods",
  args: oldPodsArgs,
  text: ({ claims }) => `Delete every pod that mounts the old ${listOf(claims.map(describeRef))}.`,
  select: (args, inventory) =>
    oldPodsOf(args, inventory).flatMap((pod) => {
      const force = args.forceOn.includes(pod.spec.nodeName ?? "");
      return force || pod.deletedAt === null
        ? { type: "delete" as const, target: refOf(pod), ...(force && { force }) }
        : [];
    }),
});

export const oldPodsAreGone = defineCheck({
  type: "old-pods-gone",
  args: oldPodsArgs,
  text: ({ claims }) => `No pod is left on the old ${listOf(claims.map(describeRef))}.`,
  judge(args, inventory) {
    const [pod] = oldPodsOf(args, inventory);
    return pod
      ? pending(`${capitalize(describeRef(pod))} is still ${pod.deletedAt === null ? "there" : "terminating"}.`)
      : met();
  },
});
