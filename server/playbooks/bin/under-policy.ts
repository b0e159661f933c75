import type { Inventory } from "@/server/inventory/inventory";
import type { Policy } from "@/server/model/policy";
import type { Ref } from "@/server/model/ref";

export interface PolicyTrial {
  /** Why the policy may not quarantine it: a blocker, or something that its consent does not cover. */
  refusal: string | null;
  /** Whether its purge would make a safety copy first. */
  safetyCopy: boolean;
}

export function trialUnderPolicy(_policy: Policy, _target: Ref, _inventory: Inventory): PolicyTrial {
  throw new Error("TODO(consent)");
}
