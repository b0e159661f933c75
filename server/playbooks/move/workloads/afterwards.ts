import { setsOf } from "@/server/inventory/claim-workloads";
import { managersOf } from "@/server/holders/managers/signs";
import type { Inventory } from "@/server/inventory/inventory";
import type { Claim } from "@/server/model/kubernetes/storage";
import type { StatefulSet } from "@/server/model/kubernetes/workloads";
import type { Blocker } from "@/server/model/plan";
import { parseQuantity } from "@/server/model/quantity";
import { describeRef } from "@/server/model/ref";
import { capitalize, listOf } from "@/server/model/words";
import { reconcilersOf } from "./reconcilers";

/** What a claim will ask for once it has moved. */
export interface NewRequest {
  storageClass?: string;
  size?: string;
}

type Request = { storageClassName?: string; resources?: { requests?: Record<string, string> } };

/** The settings to change in a record that says `given`, for it to say `wanted`. */
function differences(given: Request | undefined, { storageClass, size }: NewRequest): string[] {
  const isOtherSize = size !== undefined && parseQuantity(size) !== parseQuantity(given?.resources?.requests?.storage);
  return [
    ...(storageClass !== undefined && storageClass !== given?.storageClassName
      ? [`storageClassName: ${storageClass}`]
      : []),
    ...(isOtherSize ? [`storage: ${size}`] : []),
  ];
}

function templateWarning(set: StatefulSet, claim: Claim, wanted: NewRequest, inventory: Inventory): string[] {
  const template = set.spec.volumeClaimTemplates?.find(({ metadata }) =>
    claim.name.startsWith(`${metadata?.name}-${set.name}-`),
  );
  // A template that names no class gave the claim the one that it has.
  const changes = differences({ storageClassName: claim.spec.storageClassName, ...template?.spec }, wanted);
  if (changes.length === 0) return [];
  const operator = set.owners.find(({ controller }) => controller);
  const [reconciler] = reconcilersOf(set, inventory);
  const again = reconciler
    ? `have ${reconciler.name} create it again, with ${listOf(changes)} ${reconciler.record}`
    : `create it again with ${listOf(changes)}`;
  const fix = operator
    ? `${operator.kind} ${operator.name} makes that set, so set ${listOf(changes)} there.`
    : `A template cannot be edited: after the move, delete the set with --cascade=orphan, which leaves its pods running, and ${again}.`;
  return [
    `The PVC template ${template?.metadata?.name} of ${describeRef(set)} will disagree with its moved PVCs. They work as they are, but a new replica gets the old kind of volume. ${fix}`,
  ];
}

function operatorWarning(claim: Claim, changes: string[], { registry }: Inventory): string[] {
  const owner = claim.owners.find(({ controller }) => controller);
  const name = owner ? `${owner.kind} ${owner.name}` : managersOf(claim, registry)[0]?.name;
  if (!name) return [];
  const after = changes.length > 0 ? ` Set ${listOf(changes)} there too, or it may try to change the PVC back.` : "";
  return [
    `${capitalize(describeRef(claim))} is managed by ${name}. If that makes the PVC again in the moment that it is gone, the swap stops, and the data stays on both volumes.${after}`,
  ];
}

/** Who has a record of this claim that the move makes wrong, and what to change there. */
export function disagreementsOver(
  claim: Claim,
  wanted: NewRequest,
  inventory: Inventory,
): { warnings: string[]; blockers: Blocker[] } {
  const name = describeRef(claim);
  const changes = differences(claim.spec, wanted);
  const sets = setsOf(inventory.at(claim), claim);
  // A set's claims carry its labels, and are in nobody's record.
  const reconcilers = sets.length > 0 ? [] : reconcilersOf(claim, inventory);
  const recorded = reconcilers.map(({ name: who, record, when }) =>
    changes.length > 0
      ? `${capitalize(who)} has ${name} ${record}. Once it has moved, set ${listOf(changes)} there, and drop any volumeName. Until then it fails ${when}, since a PVC cannot be changed back.`
      : `${capitalize(who)} has ${name} ${record}. If it has a volumeName there, drop that, or it fails ${when}.`,
  );
  return {
    warnings: [
      ...recorded,
      ...sets.flatMap(({ set }) => templateWarning(set, claim, wanted, inventory)),
      ...(reconcilers.length + sets.length === 0 ? operatorWarning(claim, changes, inventory) : []),
    ],
    blockers: reconcilers.flatMap(({ name: who, record, replacesBy }) =>
      replacesBy
        ? {
            message: `${capitalize(who)} would delete the moved PVC and make an empty one, since ${replacesBy} applies to ${name}. Remove that ${record} first.`,
          }
        : [],
    ),
  };
}
