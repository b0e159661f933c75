import { replicaOf } from "@/server/holders/replicas";
import type { Inventory, Scope } from "@/server/inventory/inventory";
import { boundPv } from "@/server/inventory/links";
import { isTiedToNodes, nodesAdmitting, nodesReaching } from "@/server/inventory/placement";
import { Nodes } from "@/server/model/kubernetes/cluster";
import { Claims, type Claim, type NodeSelectorTerm, type PersistentVolume } from "@/server/model/kubernetes/storage";
import { podSpecOf, type Placement, type Pod } from "@/server/model/kubernetes/workloads";
import { setsOf } from "@/server/inventory/claim-workloads";
import { sameJson } from "@/server/model/json";
import { uniqueBy } from "@/server/model/lists";
import { termsApart, type Planned } from "./anti-affinity";
import { usersOf, type User } from "./users";

type Terms = NodeSelectorTerm[];

function termsOf({ nodeName, nodeSelector = {}, affinity }: Placement): Terms[] {
  const matchExpressions = Object.entries(nodeSelector).map(([key, value]) => ({
    key,
    operator: "In",
    values: [value],
  }));
  return [
    affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [],
    matchExpressions.length > 0 ? [{ matchExpressions }] : [],
    nodeName ? [{ matchFields: [{ key: "metadata.name", operator: "In", values: [nodeName] }] }] : [],
  ];
}

/** A node must meet one term of each list. */
function allOf(lists: Terms[]): Terms {
  const distinct = lists.filter(
    (terms, at) => terms.length > 0 && lists.findIndex((each) => sameJson(each, terms)) === at,
  );
  const both = (a: NodeSelectorTerm, b: NodeSelectorTerm): NodeSelectorTerm => {
    const matchExpressions = [...(a.matchExpressions ?? []), ...(b.matchExpressions ?? [])];
    const matchFields = [...(a.matchFields ?? []), ...(b.matchFields ?? [])];
    return { ...(matchExpressions.length > 0 && { matchExpressions }), ...(matchFields.length > 0 && { matchFields }) };
  };
  return distinct.length === 0 ? [] : distinct.reduce((all, terms) => all.flatMap((a) => terms.map((b) => both(a, b))));
}

/** A pod's own rules are not kept once it has a node. That it runs there shows which taints it tolerates. */
function placementOfPod({ spec }: Pod, cluster: Scope): Placement {
  if (!spec.nodeName) return spec;
  const taints = cluster.get(Nodes, spec.nodeName)?.spec.taints ?? [];
  const lasting = taints.filter(({ key }) => !key.startsWith("node.kubernetes.io/"));
  return { tolerations: lasting.map(({ key, effect }) => ({ key, effect, operator: "Exists" })) };
}

/** It starts again from its own template, and not from that of an earlier revision below it. */
function rulesOf({ ref, templates, pods }: User, claim: Claim, cluster: Scope): Placement[] {
  const own = templates.filter(({ uid }) => uid === ref.uid);
  if (templates.length > 0) return (own.length > 0 ? own : templates).map((workload) => podSpecOf(workload) ?? {});
  const operated = cluster.inventory.optional(() => replicaOf(claim, cluster))?.set.placement;
  return operated ? [operated] : pods.map((pod) => placementOfPod(pod, cluster));
}

function companionsIn(users: readonly User[], claim: Claim, cluster: Scope): Claim[] {
  const specs = users.flatMap(({ templates, pods }) => [...templates.map(podSpecOf), ...pods.map(({ spec }) => spec)]);
  const names = [
    ...specs.flatMap((spec) => spec?.volumes ?? []).flatMap((volume) => volume.persistentVolumeClaim?.claimName ?? []),
    ...setsOf(cluster, claim).flatMap(({ set, ordinal }) =>
      (set.spec.volumeClaimTemplates ?? []).map(({ metadata }) => `${metadata?.name}-${set.name}-${ordinal}`),
    ),
  ];
  return [...new Set(names)].flatMap(
    (name) => (name !== claim.name && cluster.get(Claims, name, claim.namespace)) || [],
  );
}

/** The other claims that a pod with this one mounts too. A pod's ephemeral claims follow it wherever it goes. */
export function companionsOf(claim: Claim, inventory: Inventory): Claim[] {
  return companionsIn(usersOf([claim], inventory), claim, inventory.at(claim));
}

/** Where all of these may run, as one node affinity and the tolerations that they share. */
function placementOf(users: readonly User[], claim: Claim, plan: readonly Planned[], cluster: Scope): Placement {
  const rules = users.flatMap((user) => rulesOf(user, claim, cluster));
  const staying = companionsIn(users, claim, cluster).filter(({ uid }) => !plan.some((each) => each.claim.uid === uid));
  const nodeSelectorTerms = allOf([
    ...rules.flatMap((each) => [...termsOf(each), termsApart(each, claim, plan, cluster)]),
    ...staying.map((each) => boundPv(cluster, each)?.spec.nodeAffinity?.required?.nodeSelectorTerms ?? []),
  ]);
  const isShared = (toleration: unknown): boolean =>
    rules.every(({ tolerations = [] }) =>
      tolerations.some((each) => sameJson(each, toleration) || (!each.key && !each.effect)),
    );
  const all = rules.flatMap(({ tolerations = [] }) => tolerations);
  const tolerations = all.filter(
    (each, at) => isShared(each) && all.findIndex((other) => sameJson(other, each)) === at,
  );
  return {
    ...(tolerations.length > 0 && { tolerations }),
    ...(nodeSelectorTerms.length > 0 && {
      affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } },
    }),
  };
}

export function isForManyNodes({ spec }: Claim): boolean {
  return spec.accessModes?.some((mode) => mode.endsWith("Many")) ?? false;
}

export type Placements = [Placement, ...Placement[]];

/**
 * Where the pods of a claim may run: one answer if they must share a node, and otherwise one for each kind of pod.
 * Their other volumes count, but for those in the `plan`. With no pods, it is where a helper may run.
 */
export function placementsOf(claim: Claim, plan: readonly Planned[], inventory: Inventory): Placements {
  const users = usersOf([claim], inventory);
  if (users.length === 0) return [{ tolerations: inventory.settings.helpers.tolerations }];
  const singly = (user: User): User[][] =>
    user.pods.length > 0 ? user.pods.map((pod) => [{ ...user, pods: [pod] }]) : [[user]];
  const groups = isForManyNodes(claim) ? users.flatMap(singly) : [users];
  const all = groups.map((group) => placementOf(group, claim, plan, inventory.at(claim)));
  const [first = {}, ...rest] = uniqueBy(all, (each) => JSON.stringify(each));
  return [first, ...rest];
}

/** Whether each kind of pod may run on a node that mounts all of these. */
export function canRunOn(pvs: readonly PersistentVolume[], placements: readonly Placement[], cluster: Scope): boolean {
  if (!pvs.some(isTiedToNodes)) return true;
  const nodes = nodesReaching(cluster, pvs);
  return placements.every((placement) => nodesAdmitting(nodes, placement).length > 0);
}
