import { expansionOf } from "@/server/inventory/expansion";
import { qualifiedName } from "@/server/model/ref";
import { formatBytes } from "@/server/model/words";
import type { VolumeRule } from "../rule";
import { stallOf } from "./stall";

export const expansionStalled: VolumeRule = {
  id: "expansion-stalled",
  title: "Expansion has stalled",
  check({ claim }, _usage, inventory) {
    if (!claim || claim.deletedAt !== null) return null;
    // The claim alone shows that nothing is being done. Its PV only says why.
    const { value: expansion } = inventory.probe(() => expansionOf(claim, inventory));
    const stall = expansion && inventory.probe(() => stallOf(claim, expansion, inventory)).value;
    if (!expansion || !stall) return null;
    const { text, brief, driver, ...rest } = stall;
    const [has, wants] = [expansion.capacity, expansion.requested].map(formatBytes);
    return {
      verdict: "stuck",
      consequence: `It stays at ${has}, though it requests ${wants}. ${brief}`,
      summary: `PVC ${qualifiedName(claim)} stays at ${has}, though it requests ${wants}. ${text}`,
      evidence: [{ text: expansion.summary, ref: claim }],
      group: driver
        ? {
            id: `no-resizer:${claim.source}:${driver}`,
            title: `Expansions that wait for a resizer of ${driver}`,
            note: "These PVCs do not grow. No resizer has begun on their requests.",
          }
        : undefined,
      ...rest,
    };
  },
};
