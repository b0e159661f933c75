import { hasLostItsNode } from "@/server/holders/built-in/unbound-pvs";
import { formerClaimOf } from "@/server/holders/former-claim";
import { settledManagersOf } from "@/server/holders/managers/settled";
import { searchEvidence } from "@/server/holders/search/holders";
import { describeByClaim } from "@/server/inventory/describe-volume";
import type { Scope } from "@/server/inventory/inventory";
import { pinnedTo } from "@/server/inventory/locality";
import { reclaimPolicyOf, type PersistentVolume } from "@/server/model/kubernetes/storage";
import { listOf } from "@/server/model/words";
import { orphanDraft } from "../disuse";
import type { VolumeRule } from "../rule";

const UNSHARED = { text: "No PVC asks for it, no attachment names it, and no wanted PV shares its disk." };

function formerClaim({ spec }: PersistentVolume): string {
  return spec.claimRef?.name ? `PVC ${spec.claimRef.namespace}/${spec.claimRef.name}` : "its PVC";
}

function inPhase(
  id: string,
  title: string,
  phases: readonly string[],
  consequence: string,
  words: (pv: PersistentVolume, cluster: Scope) => [what: string, cause: string],
): VolumeRule {
  return {
    id,
    title,
    ...(!phases.includes("Bound") && { forPolicies: true }),
    check(volume, usage, inventory) {
      const { claim, pv } = volume;
      if (claim || !pv || pv.deletedAt !== null || !phases.includes(pv.status.phase ?? "Pending")) return null;
      const [what, cause] = words(pv, inventory.at(pv));
      const former = inventory.optional(() => formerClaimOf(volume, inventory));
      const searched = former ? searchEvidence(inventory.at(pv), former) : [];
      const settled = settledManagersOf(volume, inventory).map(({ evidence }) => evidence);
      return orphanDraft(volume, usage, inventory, {
        consequence,
        what,
        evidence: [{ text: cause }, UNSHARED, ...searched, ...settled],
      });
    },
  };
}

export const releasedPv = inPhase(
  "released-pv",
  "Released PV",
  ["Released"],
  "Nothing uses it. Its PVC was deleted, and the PV was left behind.",
  (pv) => [
    `Nothing uses ${describeByClaim(pv)}. PV ${pv.name} was left behind when its PVC was deleted`,
    `Its PVC was deleted. Its policy is ${reclaimPolicyOf(pv)}, and no new PVC can bind to it.`,
  ],
);

export const failedPv = inPhase(
  "failed-pv",
  "Failed PV",
  ["Failed"],
  "Nothing uses it. Its PVC was deleted, and Kubernetes failed to reclaim the PV.",
  (pv) => [
    `Nothing uses ${describeByClaim(pv)}. PV ${pv.name} could not be reclaimed after its PVC was deleted`,
    `Its phase is Failed: ${pv.status.message ?? "no reason is given."}`,
  ],
);

export const neverClaimedPv = inPhase(
  "never-claimed-pv",
  "Unbound PV",
  ["Available"],
  "Nothing uses it. No PVC is bound to it, and none asks for it.",
  (pv, cluster) => [
    `Nothing uses PV ${pv.name}, and no PVC is bound to it`,
    hasLostItsNode(pv, cluster)
      ? `It is Available only on node ${listOf(pinnedTo(pv))}, which is no longer in the cluster.`
      : "It is Available, reserved for nobody, and not part of a pool of spare capacity.",
  ],
);

/** Always ends as unknown: such a PV's holders can never be read in full. */
export const claimlessPv = inPhase(
  "claimless-pv",
  "PV with no visible PVC",
  ["Bound", "Pending"],
  "It may be in use. Unberth cannot see its PVC.",
  (pv) => [
    `PV ${pv.name} names ${formerClaim(pv)}, which Unberth cannot see`,
    `Its phase is ${pv.status.phase ?? "not set"}.`,
  ],
);
