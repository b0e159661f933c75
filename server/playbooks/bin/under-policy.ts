import { evaluate } from "@/server/findings/evaluate";
import { volumeOfRef } from "@/server/inventory/chains";
import type { Inventory } from "@/server/inventory/inventory";
import { PurgeOrders, quarantineOf, type PurgeOrder } from "@/server/inventory/quarantine";
import { isFault } from "@/server/model/fault";
import type { Plan, Step } from "@/server/model/plan";
import type { Policy } from "@/server/model/policy";
import { describeRef, type Ref } from "@/server/model/ref";
import { chainOf, type Volume } from "@/server/model/volume";
import type { DraftRequest } from "../draft";
import { makePlan } from "../make-plan";
import { TYPED_NAME } from "../parts/confirmations";
import { whyNotIdleEnough } from "../parts/grace";

export interface PolicyTrial {
  /** Why the policy may not quarantine it: a blocker, or something that its consent does not cover. */
  refusal: string | null;
  /** Whether its purge would make a safety copy first. */
  safetyCopy: boolean;
}

/** The only plan that a policy asks for. It has no way to name an overrule. */
export function quarantineRequest({ name, hash, idleForMs, purgeAfterMs }: Policy, target: Ref): DraftRequest {
  return {
    playbook: "quarantine",
    target,
    options: { purge: purgeAfterMs !== null },
    policy: { terms: { name, hash, idleForMs }, quarantineMs: purgeAfterMs ?? undefined },
  };
}

function orderIn({ act }: Step): PurgeOrder | null {
  return act?.type === "remember" && act.topic === PurgeOrders.id ? (act.value as PurgeOrder | null) : null;
}

/** A person may quarantine what no rule calls an orphan, such as a disk of doubtful origin. A policy may not. */
function whyNoOrphan(volume: Volume, inventory: Inventory): string | null {
  const { volumes, findings } = evaluate(volume.head, inventory);
  const usage = volumes.find((each) => each.volume.id === volume.id)?.usage;
  const doubt = findings.find(({ verdict }) => verdict === "unknown");
  if (doubt) return doubt.summary;
  const isOrphan = findings.some(
    ({ verdict, remedies }) => verdict === "orphan" && remedies.some(({ playbook }) => playbook === "quarantine"),
  );
  if (usage?.state !== "unwanted") return "It is not known to be unwanted.";
  const tooSoon = whyNotIdleEnough(usage.idle, inventory);
  return tooSoon ? `It ${tooSoon}` : isOrphan ? null : "No rule calls it an orphan.";
}

/** Safety rule 11: where a policy's plan goes beyond what its text agrees to, or null. */
export function beyondPolicy(plan: Plan, policy: Policy, inventory: Inventory): string | null {
  if (policy.action !== "quarantine") return "The policy only notifies.";
  const volume = volumeOfRef(plan.target, inventory);
  if (volume && quarantineOf(volume)) return "It is in the recycle bin already.";
  const [blocker] = plan.blockers;
  if (blocker) return blocker.message;
  if (!volume || volume.head.uid !== plan.target.uid)
    return `${describeRef(plan.target)} is only part of a volume, and a policy takes whole volumes.`;

  const purges = policy.purgeAfterMs !== null;
  const destroying = plan.steps.find((step) => step.destroysData && !(purges && orderIn(step)));
  if (destroying) return `"${destroying.title}" would destroy data, and a policy never deletes directly.`;
  const links = new Set(chainOf(volume).map(({ uid }) => uid));
  const other = plan.steps.find(({ act }) => act && act.type !== "create" && !links.has(act.target.uid));
  if (other) return `It would also change ${describeRef(other.target)}, which is no part of the volume.`;
  const owner = volume.claim && volume.pv?.owners[0];
  if (owner) return `Its PV belongs to ${owner.kind} ${owner.name}, and may be deleted with it even with Retain.`;
  const unanswered = plan.confirmations.find(({ id }) => !(purges && id === TYPED_NAME));
  if (unanswered) return `It needs a confirmation that only a person can give: ${unanswered.prompt}`;
  return inventory.withGrace(policy.idleForMs, () => whyNoOrphan(volume, inventory));
}

/** What would come of `quarantineUnderPolicy`, by the cache. It stores nothing. */
export function trialUnderPolicy(policy: Policy, target: Ref, inventory: Inventory): PolicyTrial {
  try {
    const plan = makePlan({ id: "trial", ...quarantineRequest(policy, target) }, inventory);
    const safetyCopy = plan.steps.some((step) => orderIn(step)?.safetyCopy);
    return { refusal: beyondPolicy(plan, policy, inventory), safetyCopy };
  } catch (error) {
    if (!isFault(error) || error.code === "internal") throw error;
    return { refusal: error.message, safetyCopy: false };
  }
}
