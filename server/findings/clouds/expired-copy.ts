import { holdersOfCopy } from "@/server/holders/copy-usage";
import { asSafetyCopy } from "@/server/inventory/safety-copies";
import { DiskCopies } from "@/server/model/cloud";
import type { Kind } from "@/server/model/fact";
import { Snapshots } from "@/server/model/kubernetes/snapshots";
import { formatDuration } from "@/server/model/words";
import type { ObjectRule } from "../rule";

function expiredRule(id: string, kind: Kind): ObjectRule {
  return {
    id,
    title: "Expired safety copy",
    kind,
    check(fact, inventory) {
      const copy = asSafetyCopy(fact, inventory);
      if (copy?.expiresAt == null || copy.state === "deleting" || !inventory.isOlderThan(copy.expiresAt - 1, 1))
        return null;
      if (holdersOfCopy(copy.fact, inventory).length > 0) return null;
      return {
        verdict: "orphan",
        consequence: "This safety copy has expired. It may be the last copy of that data.",
        summary: `The safety copy of ${copy.of} expired ${formatDuration(inventory.now - copy.expiresAt)} ago. It may be the last copy of that data.`,
        evidence: [
          {
            text: `A plan of Unberth's made this ${copy.form}, to be kept until ${new Date(copy.expiresAt).toISOString().slice(0, 10)}.`,
          },
        ],
        bytes: copy.bytes,
        monthlyCost: copy.monthlyCost,
        idle: { since: copy.expiresAt, known: true, basis: "its expiry" },
        remedies: [{ playbook: "delete-copy", target: fact, title: "Delete the copy" }],
      };
    },
  };
}

export const expiredCopy = expiredRule("expired-safety-copy", DiskCopies);
export const expiredSnapshot = expiredRule("expired-safety-snapshot", Snapshots);
