import { isLocal, pinnedTo } from "@/server/inventory/locality";
import { isTiedToNodes } from "@/server/inventory/placement";
import { zonesOf } from "@/server/inventory/zones";
import type { Evidence } from "@/server/model/finding";
import type { SelectorRequirement } from "@/server/model/kubernetes/object";
import type { PersistentVolume } from "@/server/model/kubernetes/storage";
import type { BoundVolume } from "./waiting-pod";

export const either = (items: readonly string[]): string => items.join(" or ");

export function requirementsOf({ spec }: PersistentVolume): SelectorRequirement[] {
  const [term] = spec.nodeAffinity?.required?.nodeSelectorTerms ?? [];
  return term?.matchExpressions ?? [];
}

export function describeRequirement({ key, operator, values = [] }: SelectorRequirement): string {
  return operator === "In" ? `${key}=${either(values)}` : [key, operator, values.join(",")].join(" ").trim();
}

/** Completes "Its disk is …". */
export function placeOf(pv: PersistentVolume): string {
  if (isLocal(pv)) return `on node ${either(pinnedTo(pv))}`;
  if (zonesOf(pv).length > 0) return `in ${either(zonesOf(pv))}`;
  const labels = requirementsOf(pv).map(describeRequirement).join(" and ");
  return labels ? `on nodes with ${labels}` : "tied to certain nodes";
}

/** Those that tie the pod to some nodes, the local ones first. */
export function tiedVolumes(bound: readonly BoundVolume[]): BoundVolume[] {
  return bound.filter(({ pv }) => isTiedToNodes(pv)).sort((a, b) => Number(isLocal(b.pv)) - Number(isLocal(a.pv)));
}

export function placeEvidence({ claim, pv }: BoundVolume): Evidence {
  return { text: `PVC ${claim.name} is bound to PV ${pv.name}, which is ${placeOf(pv)}.`, ref: pv };
}

/** The parts of a blockage that say which volumes it is about. */
export function about(volumes: readonly BoundVolume[]): {
  claims: BoundVolume["claim"][];
  related: PersistentVolume[];
  evidence: Evidence[];
} {
  return {
    claims: volumes.map(({ claim }) => claim),
    related: volumes.map(({ pv }) => pv),
    evidence: volumes.map(placeEvidence),
  };
}

/** One sentence for one pod and for several: `rest` follows "Its disk is in eu-west-1a". */
export function disksAre(pv: PersistentVolume, rest: string): { text: string; textForMany: string } {
  return { text: `Its disk is ${placeOf(pv)}${rest}.`, textForMany: `Their disks are ${placeOf(pv)}${rest}.` };
}
