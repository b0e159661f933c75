import { volumeOfRef } from "@/server/inventory/chains";
import type { Inventory } from "@/server/inventory/inventory";
import { Fault } from "@/server/model/fault";
import { describePolicy, type Policy, type PolicyTerms } from "@/server/model/policy";
import type { Principal } from "@/server/model/principal";
import type { Ref } from "@/server/model/ref";
import { chainOf } from "@/server/model/volume";
import { formatDuration } from "@/server/model/words";
import { beyondPolicy, quarantineRequest } from "@/server/playbooks/bin/under-policy";
import type { Alongside } from "./apply";
import { requireMayAct } from "./policies-in-force";
import type { RunRow } from "./run-record";
import type { Runs } from "./runs";

/** An operator for one volume's sources and namespace, and for what has no namespace there, such as its PV. */
export function policyPrincipal({ name }: Pick<PolicyTerms, "name">, target: Ref, inventory: Inventory): Principal {
  const volume = volumeOfRef(target, inventory);
  const sources = [...new Set((volume ? chainOf(volume) : [target]).map(({ source }) => source))];
  const namespaces = [...new Set([volume?.namespace ?? target.namespace ?? "", ""])];
  const grants = [{ role: "operator" as const, sources, namespaces }];
  return { id: `policy:${name}`, name: `unberth for policy ${name}`, via: "system", groups: [], grants };
}

/**
 * Plans and starts one quarantine under a policy's standing consent, with its order to purge if the policy gives one.
 * `alongside` runs in the transaction that creates the run. If it throws, there is no run. Throws `forbidden` where
 * the policy may not do it, and otherwise as applying any plan does.
 */
export async function quarantineUnderPolicy(
  runs: Runs,
  policy: Policy,
  target: Ref,
  alongside: Alongside,
): Promise<RunRow> {
  const { inventoryService } = runs.services;
  const principal = policyPrincipal(policy, target, inventoryService.inventory(target.source));
  const stored = await runs.plan(principal, quarantineRequest(policy, target));
  const beyond = beyondPolicy(stored.plan, policy, inventoryService.inventory(target.source));
  if (beyond) throw new Fault("forbidden", beyond);
  const reason = `Under ${describePolicy(policy)}, for orphans that have been idle for ${formatDuration(policy.idleForMs)}.`;
  return runs.apply(principal, stored, { policy: policy.name, reason }, async (transaction, run) => {
    await requireMayAct(runs.services, transaction.db, policy);
    await alongside(transaction, run);
  });
}
