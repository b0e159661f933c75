import type { Claim } from "@/server/model/kubernetes/storage";
import {
  podSpecOf,
  StatefulSets,
  templatedKinds,
  type StatefulSet,
  type Templated,
} from "@/server/model/kubernetes/workloads";
import { qualifiedName, type Ref } from "@/server/model/ref";
import { defineIndex } from "./fact-index";
import type { Scope } from "./inventory";

const indexes = templatedKinds.map((kind) =>
  defineIndex(kind, (workload) =>
    (podSpecOf(workload)?.volumes ?? []).flatMap(({ persistentVolumeClaim: claim }) =>
      claim ? `${workload.namespace}/${claim.claimName}` : [],
    ),
  ),
);

/** The workloads whose pod template names a claim, a list for each kind. */
export function templatesNaming(cluster: Scope, claim: Pick<Ref, "namespace" | "name">): (readonly Templated[])[] {
  return indexes.map((index) => cluster.find(index, qualifiedName(claim), claim.namespace));
}

/** A claim's name cannot be split on dashes, so each set's own prefixes are matched against it. */
const setsByClaimPrefix = defineIndex(StatefulSets, ({ namespace, name, spec }) =>
  (spec.volumeClaimTemplates ?? []).map((template) => `${namespace}/${template.metadata?.name}-${name}`),
);

export interface SetMember {
  set: StatefulSet;
  ordinal: number;
  /** Whether the set runs a pod with this ordinal at its present size. */
  live: boolean;
}

/** The sets whose claim templates give this name. */
export function setsOf(cluster: Scope, claim: Pick<Claim, "namespace" | "name">): SetMember[] {
  const [, prefix, digits] = /^(.*)-(\d+)$/.exec(claim.name) ?? [];
  if (!prefix) return [];
  const ordinal = Number(digits);
  return cluster.find(setsByClaimPrefix, `${claim.namespace}/${prefix}`, claim.namespace).map((set) => {
    const start = set.spec.ordinals?.start ?? 0;
    return { set, ordinal, live: ordinal >= start && ordinal < start + (set.spec.replicas ?? 1) };
  });
}
