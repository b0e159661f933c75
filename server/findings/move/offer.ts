import type { Inventory } from "@/server/inventory/inventory";
import { goesWithPod, whyNotMovable } from "@/server/inventory/movability";
import type { Remedy } from "@/server/model/finding";
import type { Claim } from "@/server/model/kubernetes/storage";
import { MOST_IN_A_MOVE } from "@/server/model/limits";
import { moveRequest } from "@/server/model/move";
import type { OptionsOf } from "@/server/model/playbook-id";
import { count } from "@/server/model/words";

/** The title is a button's. */
const LONGEST_NAME = 24;

/**
 * One plan for those of the claims that can be moved, or nothing. `to` ends its title: "to eu-west-1a". It leaves no
 * gap, and offers no claim whose PV could not be read.
 */
export function offerMove(
  claims: readonly Claim[],
  to: string,
  options: OptionsOf<"move-volume">,
  inventory: Inventory,
): Remedy[] {
  const canMove = (claim: Claim): boolean =>
    !goesWithPod(claim) && inventory.probe(() => whyNotMovable(claim, inventory)).value === null;
  const [first, ...others] = claims.filter(canMove).slice(0, MOST_IN_A_MOVE);
  if (!first) return [];
  const isNamed = others.length === 0 && first.name.length <= LONGEST_NAME;
  const what = isNamed ? first.name : count(others.length + 1, "PVC");
  return [{ ...moveRequest(first, others, options), title: `Move ${what} ${to}` }];
}
