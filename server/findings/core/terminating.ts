import { cascadeHeadOf } from "@/server/inventory/cascades";
import {
  claimDeleteBlockers,
  describeBlocker,
  describeBlockerInBrief,
  pvDeleteBlockers,
  type DeleteBlocker,
} from "@/server/inventory/delete-blockers";
import { describeByClaim } from "@/server/inventory/describe-volume";
import { deletedOwnersOf } from "@/server/inventory/generated-volumes";
import type { Inventory } from "@/server/inventory/inventory";
import { describeGap, gapsByCause } from "@/server/model/fact";
import type { Evidence, Remedy } from "@/server/model/finding";
import { Namespaces } from "@/server/model/kubernetes/cluster";
import type { KubeObject } from "@/server/model/kubernetes/object";
import { reclaimPolicyOf } from "@/server/model/kubernetes/storage";
import { refOf, type Ref } from "@/server/model/ref";
import type { Volume } from "@/server/model/volume";
import { capitalize, formatDuration, sentences } from "@/server/model/words";
import type { Draft, VolumeRule } from "../rule";

/** What keeps an object Terminating. */
interface Blocking {
  evidence: Evidence[];
  related: Ref[];
  /** The first blocker, in a short sentence with no names. */
  brief?: string;
}

/** A finalizer is called spent only when everything that it could be waiting for was read. */
export function blockerEvidence(inventory: Inventory, read: () => DeleteBlocker[]): Blocking {
  const { value, gaps } = inventory.probe(read);
  const known = value
    .filter(({ type }) => type !== "spent" || gaps.length === 0)
    .toSorted((a, b) => Number("object" in b) - Number("object" in a));
  return {
    evidence: [
      ...known.map((blocker) => ({
        text: describeBlocker(blocker),
        ref: "object" in blocker ? blocker.object : undefined,
      })),
      ...gapsByCause(gaps).map((gap) => ({ text: describeGap(gap), missing: true })),
    ],
    related: known.flatMap((blocker) => ("object" in blocker ? blocker.object : [])),
    brief: known[0] && describeBlockerInBrief(known[0]),
  };
}

const NO_BLOCKER = "Unberth cannot see what blocks it.";

export function stuckTerminating(object: KubeObject, { brief, ...found }: Blocking, inventory: Inventory): Draft {
  const waited = formatDuration(inventory.now - (object.deletedAt ?? 0));
  return {
    verdict: "stuck",
    consequence: `It cannot finish deleting. ${brief ?? NO_BLOCKER}`,
    summary: `${capitalize(describeByClaim(object))} cannot finish deleting, and has been Terminating for ${waited}. ${found.evidence[0]?.text ?? NO_BLOCKER}`,
    ...found,
    since: object.deletedAt,
    remedies: [{ playbook: "unblock-delete", target: refOf(object), title: "Unblock the delete" }],
  };
}

export function outcomeOf({ claim, pv }: Volume): string {
  if (!pv && claim?.status.phase === "Bound")
    return "When the delete goes through, the disk may be destroyed: Unberth cannot see its PV, or that PV's policy.";
  return pv && reclaimPolicyOf(pv) !== "Retain"
    ? "When the delete goes through, the disk is destroyed."
    : "When the delete goes through, no data is destroyed.";
}

export function rescueOf(volume: Volume, title: string, inventory: Inventory): Remedy[] {
  const { claim, pv, users } = volume;
  return claim && pv && users.some(({ active }) => active) && deletedOwnersOf(volume, inventory).length === 0
    ? [{ playbook: "rescue-volume", target: claim, title }]
    : [];
}

/** Unblocking stops pods and may destroy their data, while a rescued claim can still be deleted. */
export function rescueFirst(rescues: Remedy[], others: Remedy[] = []): Pick<Draft, "nextStep" | "remedies"> {
  const nextStep =
    "A PVC that is being deleted is still in use. Rescue it, unless you are sure that the delete was meant. Only then unblock it.";
  return { ...(rescues.length > 0 && { nextStep }), remedies: [...rescues, ...others] };
}

/** The namespace is then the top of the chain, and its finding covers this object. */
export function isCoveredByNamespace(object: KubeObject, inventory: Inventory): boolean {
  const namespace = inventory.optional(() => inventory.at(object).get(Namespaces, object.namespace ?? ""));
  return namespace?.deletedAt != null && inventory.isOverdue(namespace.deletedAt);
}

/** Where an operator is tearing a volume down, this takes the subject of its finding, and so gives way to it. */
function stuckVolume(volume: Volume, object: KubeObject, read: () => DeleteBlocker[], inventory: Inventory): Draft {
  const blocking = blockerEvidence(inventory, read);
  const draft = stuckTerminating(object, blocking, inventory);
  const willDestroy = volume.claim && volume.pv && reclaimPolicyOf(volume.pv) !== "Retain";
  return {
    ...draft,
    ...(willDestroy && { consequence: sentences("Its delete is stuck, and will destroy the data.", blocking.brief) }),
    subject: deletedOwnersOf(volume, inventory).find(
      ({ owner, coversVolume }) => coversVolume && inventory.isOverdue(owner.deletedAt),
    )?.owner,
    evidence: [...draft.evidence, { text: outcomeOf(volume) }],
    ...rescueFirst(rescueOf(volume, "Rescue the PVC", inventory), draft.remedies),
  };
}

export const terminatingClaim: VolumeRule = {
  id: "terminating-claim",
  title: "PVC stuck Terminating",
  check(volume, _usage, inventory) {
    const { claim } = volume;
    if (!claim || claim.deletedAt === null || !inventory.isOverdue(claim.deletedAt)) return null;
    const head = cascadeHeadOf(claim, inventory);
    if (isCoveredByNamespace(claim, inventory) || (head && inventory.isOverdue(head.deletedAt))) return null;
    return stuckVolume(volume, claim, () => claimDeleteBlockers(inventory.at(claim), claim), inventory);
  },
};

export const terminatingPv: VolumeRule = {
  id: "terminating-pv",
  title: "PV stuck Terminating",
  check(volume, _usage, inventory) {
    const { claim, pv } = volume;
    if (claim || !pv || pv.deletedAt === null || !inventory.isOverdue(pv.deletedAt)) return null;
    // Bound with no claim in sight: it may well be in use, which `deletedPvInUse` reports.
    if (pv.status.phase === "Bound") return null;
    return stuckVolume(volume, pv, () => pvDeleteBlockers(inventory.at(pv), pv), inventory);
  },
};
