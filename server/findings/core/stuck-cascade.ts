import { cascadeHeadOf, claimNamesUnder, claimsOfCascade, withOwnBlockers } from "@/server/inventory/cascades";
import { volumeOfClaim } from "@/server/inventory/chains/kubernetes";
import { claimDeleteBlockers } from "@/server/inventory/delete-blockers";
import { sumOfKnown } from "@/server/model/lists";
import { describeRef } from "@/server/model/ref";
import { chainOf } from "@/server/model/volume";
import { capitalize, count, listOf } from "@/server/model/words";
import type { VolumeRule } from "../rule";
import { blockerEvidence, isCoveredByNamespace, outcomeOf, rescueFirst, rescueOf } from "./terminating";

/** The plan lists every claim, and each claim's own page offers its rescue. */
const [MOST_EXPLAINED, MOST_RESCUES] = [20, 3];

export const stuckCascade: VolumeRule = {
  id: "stuck-cascade",
  title: "Delete stuck on its PVCs",
  check({ claim }, _usage, inventory) {
    const head = claim && cascadeHeadOf(claim, inventory);
    if (!claim || !head || !inventory.isOverdue(head.deletedAt) || isCoveredByNamespace(claim, inventory)) return null;
    // The first claim speaks for them all.
    if (inventory.optional(() => claimNamesUnder(head, inventory))[0] !== claim.name) return null;

    const claims = inventory.optional(() => claimsOfCascade(head, inventory));
    const volumes = claims.map((each) => inventory.optional(() => volumeOfClaim(each, inventory)));
    const blocked = withOwnBlockers(claims)
      .slice(0, MOST_EXPLAINED)
      .map((each) => ({
        each,
        ...blockerEvidence(inventory, () => claimDeleteBlockers(inventory.at(each), each)),
      }));
    const waitsFor = claims.filter((each) => each !== head).map(describeRef);
    const rescues = volumes.flatMap((volume) => rescueOf(volume, `Rescue PVC ${volume.head.name}`, inventory));
    return {
      verdict: "stuck",
      subject: head,
      consequence: `It cannot finish deleting. It waits for ${count(waitsFor.length, "PVC")} to be deleted first.`,
      summary: `${capitalize(describeRef(head))} cannot finish deleting. It was deleted with its dependents, and waits for ${listOf(waitsFor)}.`,
      evidence: [
        ...blocked.flatMap(({ each, evidence }) =>
          evidence.map((item) => ({ ...item, text: `PVC ${each.name}: ${item.text}`, ref: item.ref ?? each })),
        ),
        ...volumes
          .slice(0, MOST_EXPLAINED)
          .map((volume) => ({ text: `PVC ${volume.head.name}: ${outcomeOf(volume)}` })),
      ],
      related: [...volumes.flatMap(chainOf), ...blocked.flatMap(({ related }) => related)],
      ...rescueFirst(rescues.slice(0, MOST_RESCUES), [
        { playbook: "unblock-delete", target: head, title: "Unblock the delete" },
      ]),
      volumeIds: volumes.map(({ id }) => id),
      bytes: sumOfKnown(volumes.map(({ bytes }) => bytes)),
      monthlyCost: null,
      since: head.deletedAt,
    };
  },
};
