import type { Inventory } from "@/server/inventory/inventory";
import type { Claim } from "@/server/model/kubernetes/storage";
import type { StatefulSet } from "@/server/model/kubernetes/workloads";
import { parseQuantity } from "@/server/model/quantity";
import { describeRef } from "@/server/model/ref";
import { capitalize } from "@/server/model/words";
import { setsOf } from "@/server/inventory/claim-workloads";
import { holderSources } from "./index";
import { managersOf } from "./managers/signs";

function templateMismatch(set: StatefulSet, claim: Claim, size: string): string[] {
  const template = set.spec.volumeClaimTemplates?.find(({ metadata }) =>
    claim.name.startsWith(`${metadata?.name}-${set.name}-`),
  );
  const given = template?.spec?.resources?.requests?.storage;
  if ((parseQuantity(given) ?? Infinity) >= (parseQuantity(size) ?? 0)) return [];
  const operator = set.owners.find(({ controller }) => controller);
  const change = operator
    ? `${operator.kind} ${operator.name} makes that set, so set ${size} there.`
    : `To change that, delete the set with --cascade=orphan, which leaves its pods running, and create it again with ${size}.`;
  return [
    `${capitalize(describeRef(set))} will still give a new replica ${given}, and its other PVCs do not grow with this one. ${change}`,
  ];
}

/** For an operator that no extension speaks for. */
function unknownOwner(claim: Claim, size: string, { registry }: Inventory): string[] {
  const owner = claim.owners.find(({ controller }) => controller);
  if (owner?.kind === "Pod")
    return [
      `This PVC is deleted with pod ${owner.name}. Set ${size} in the pod's volumeClaimTemplate, or the next pod gets the old size.`,
    ];
  const name = owner ? `${owner.kind} ${owner.name}` : managersOf(claim, registry)[0]?.name;
  return name ? [`This PVC is managed by ${name}. If that has a size of its own, set it to ${size} too.`] : [];
}

/** Who else has a record of this claim's size, each with what to change there so that it says `size` too. */
export function sizeOwnersOf(claim: Claim, size: string, inventory: Inventory): string[] {
  const cluster = inventory.at(claim);
  return inventory.probe(() => {
    const known = holderSources(inventory.registry).flatMap((source) => source.ownsSize?.(claim, size, cluster) ?? []);
    const sets = setsOf(cluster, claim);
    if (known.length === 0 && sets.length === 0) return unknownOwner(claim, size, inventory);
    return [...known, ...sets.flatMap(({ set }) => templateMismatch(set, claim, size))];
  }).value;
}
