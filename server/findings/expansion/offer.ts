import { sizeOwnersOf } from "@/server/holders/size-owners";
import { whyNotExpandable } from "@/server/inventory/expandability";
import { expansionOf } from "@/server/inventory/expansion";
import type { Inventory } from "@/server/inventory/inventory";
import { presentSize, sizeLimitsOf, suggestedSize } from "@/server/inventory/size-limits";
import type { Remedy } from "@/server/model/finding";
import type { Claim } from "@/server/model/kubernetes/storage";
import { parseQuantity } from "@/server/model/quantity";
import { refOf } from "@/server/model/ref";
import { formatBytes } from "@/server/model/words";

/** Ready to be spread into a rule's draft. With no remedy, the next step says why. With one, it says where else the size is set, if anywhere. */
export interface ExpansionOffer {
  remedies: Remedy[];
  nextStep?: string;
}

function cannot({ text, nextStep }: { text: string; nextStep: string }): ExpansionOffer {
  return { remedies: [], nextStep: `The PVC cannot be expanded. ${text} ${nextStep}` };
}

/** The remedy for a claim that needs more room, or why there is none and what to do. It leaves no gap. */
export function offerExpansion(claim: Claim, inventory: Inventory): ExpansionOffer {
  const obstacle = whyNotExpandable(claim, inventory);
  if (obstacle) return cannot(obstacle);
  const expansion = inventory.probe(() => expansionOf(claim, inventory)).value;
  if (expansion)
    return { remedies: [], nextStep: `An expansion is under way, and must end first. ${expansion.summary}` };
  const limits = sizeLimitsOf(claim, inventory);
  const size = suggestedSize(claim, limits);
  const bytes = parseQuantity(size) ?? presentSize(claim);
  const limit = limits.find(({ largest }) => largest < bytes);
  if (limit) return cannot(limit);
  const title = `Expand to ${formatBytes(bytes)}`;
  return {
    remedies: [{ playbook: "expand-volume", target: refOf(claim), title, options: { size } }],
    nextStep: sizeOwnersOf(claim, size, inventory)[0],
  };
}
