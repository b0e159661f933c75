import { evaluate } from "@/server/findings/evaluate";
import { actorSystemOf } from "@/server/inventory/actor-systems";
import { ownershipOf } from "@/server/inventory/disks/ownership";
import { watchedIdleOf } from "@/server/inventory/idle-time";
import type { Inventory } from "@/server/inventory/inventory";
import { watchedPlace } from "@/server/inventory/last-seen";
import { PolicyQuarantines, type PurgeOrder } from "@/server/inventory/quarantine";
import type { Check } from "@/server/model/plan";
import type { PolicyTerms } from "@/server/model/policy";
import type { Volume } from "@/server/model/volume";
import { ownerIsStill } from "../clouds/delete-disk";
import { rememberStep } from "../parts/remember";
import type { StepDraft } from "../playbook";

/** A bare disk is an orphan only while it is known whose it was, and nobody is there to notice a new doubt. */
export function policyChecks({ head, disks: [disk] }: Volume, inventory: Inventory): Check[] {
  if (disk !== head || actorSystemOf(disk, inventory)) return [];
  return [ownerIsStill({ target: disk, name: ownershipOf(disk, inventory).name })];
}

/** What a later text of the policy is asked about, since the quarantine itself changes both. */
export function groundsOf(volume: Volume, inventory: Inventory): PurgeOrder["grounds"] {
  const { findings } = inventory.probe(() => evaluate(volume.head, inventory)).value;
  return {
    rules: findings.flatMap(({ verdict, rule }) => (verdict === "orphan" ? rule : [])),
    idleSince: watchedIdleOf(volume, inventory, "want").since ?? inventory.now,
  };
}

export function recordPolicyStep(volume: Volume, policy: PolicyTerms, until: number, inventory: Inventory): StepDraft {
  const marked = volume.pv ?? volume.head;
  const place = watchedPlace(marked.source, inventory, volume.namespace);
  return rememberStep(
    marked,
    PolicyQuarantines,
    marked.uid,
    { place, policy: policy.name, until },
    { title: "Record which policy put it in the bin", reason: "The recycle bin shows it." },
  );
}
