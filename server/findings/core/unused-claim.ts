import { settledManagersOf } from "@/server/holders/managers/settled";
import { searchEvidence } from "@/server/holders/search/holders";
import { sayUnreadUse, unreadUseOf, USE_UNKNOWN } from "@/server/inventory/unread-use";
import { reclaimPolicyOf } from "@/server/model/kubernetes/storage";
import { isUnwantedInScope } from "@/server/model/out-of-sight";
import { qualifiedName, refOf } from "@/server/model/ref";
import { orphanDraft } from "../disuse";
import type { VolumeRule } from "../rule";

export const unusedClaim: VolumeRule = {
  id: "unused-claim",
  title: "Unused PVC",
  forPolicies: true,
  check(volume, usage, inventory) {
    const { claim, pv } = volume;
    if (!claim || claim.deletedAt !== null || usage.state === "in-use" || unreadUseOf(volume, usage)) return null;
    if (isUnwantedInScope(usage)) return null;
    const storage = pv
      ? `It is bound to PV ${pv.name}, whose policy is ${reclaimPolicyOf(pv)}.`
      : claim.status.phase === "Bound"
        ? `It says that it is bound to PV ${claim.spec.volumeName}, and Unberth sees no such binding.`
        : "It is bound to no volume, so it holds no data.";
    return orphanDraft(volume, usage, inventory, {
      consequence: "Nothing uses it. No pod mounts it, and no workload refers to it.",
      what: `Nothing uses or wants PVC ${qualifiedName(claim)}`,
      evidence: [
        { text: "No pod names it, and no workload's template does." },
        { text: "No StatefulSet, ownerReference, clone or snapshot holds it." },
        ...searchEvidence(inventory.at(claim), claim),
        ...settledManagersOf(volume, inventory).map(({ evidence }) => evidence),
        { text: storage, ref: pv },
      ],
    });
  },
};

/** A claim that would be an orphan if nothing beyond the namespaces that we read wanted it. */
export const claimUnusedInNamespace: VolumeRule = {
  id: "claim-unused-in-namespace",
  title: "Unused in its namespace",
  check(volume, usage, inventory) {
    const { claim } = volume;
    if (claim?.deletedAt !== null || !isUnwantedInScope(usage) || unreadUseOf(volume, usage)) return null;
    const draft = orphanDraft(volume, usage, inventory, {
      consequence: "It may still be wanted. Nothing in its namespace uses it, but the rest of the cluster is not read.",
      what: `PVC ${qualifiedName(claim)} may still be wanted. Nothing in its namespace uses it, but the rest of the cluster is not read`,
      evidence: [
        { text: "No pod names it, and nothing else that can be read in its namespace holds it." },
        ...settledManagersOf(volume, inventory).map(({ evidence }) => evidence),
      ],
    });
    const target = refOf(claim);
    return (
      draft && { ...draft, verdict: "unknown", remedies: [{ playbook: "delete-orphan", target, title: "Delete" }] }
    );
  },
};

/** A claim that would be an orphan if no pod used it, which we could not read. */
export const claimOfUnknownUse: VolumeRule = {
  id: "claim-of-unknown-use",
  title: USE_UNKNOWN,
  check(volume, usage, inventory) {
    const unread = unreadUseOf(volume, usage);
    if (!unread || usage.state !== "unproven" || volume.claim?.deletedAt !== null) return null;
    if (!inventory.isOlderThan(usage.idle.since, inventory.settings.graceMs)) return null;
    return { verdict: "unknown", ...sayUnreadUse(volume, unread), evidence: [] };
  },
};
