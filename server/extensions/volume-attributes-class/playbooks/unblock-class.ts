import type { Inventory } from "@/server/inventory/inventory";
import type { Remedy } from "@/server/model/finding";
import { AttributesClasses, type AttributesClass } from "@/server/model/kubernetes/classes";
import type { Blocker } from "@/server/model/plan";
import { describeRef, refOf } from "@/server/model/ref";
import { capitalize, count } from "@/server/model/words";
import type { Unblocker } from "@/server/playbooks/core/unblocker";
import { awaitGoneStep } from "@/server/playbooks/parts/steps";
import { assess } from "../findings/assess";
import { holdersOf, type ClassHolder } from "../findings/holders";
import { remedyOf } from "../findings/remedies";
import { CLASS_PROTECTION } from "../marks";
import { CLEAR_CONSENT, clearStatusStep } from "./clear-class-status";

const MOST_BLOCKERS = 10;

function remedyFor(holder: ClassHolder, name: string, inventory: Inventory): Remedy | undefined {
  if (holder.type === "pv")
    return { playbook: "delete-orphan", target: refOf(holder.object), title: "Review deleting the PV" };
  const { state, moves } = assess(holder.object, inventory);
  const leaving = state.current === name ? ["follow", "change"] : ["roll-back", "stay"];
  const move = moves.find((each) => leaving.includes(each.type) && !(each.type === "follow" && each.to === name));
  return move && remedyOf(move, holder.object);
}

/** Only stale targets are released here. Where a claim should go instead is its owner's choice. */
export const classUnblocker: Unblocker<AttributesClass> = {
  kind: AttributesClasses,
  plan(attributes, _request, inventory) {
    const { name, finalizers } = attributes;
    const holders = holdersOf(attributes, inventory);
    const stale = holders.flatMap((holder) => (holder.type === "stale-target" ? holder.object : []));
    const real = holders.filter(({ type }) => type !== "stale-target");
    const blockers: Blocker[] = [
      ...real.slice(0, MOST_BLOCKERS).map((holder) => ({
        message: `${capitalize(describeRef(holder.object))} ${holder.how}.`,
        remedy: remedyFor(holder, name, inventory),
      })),
      ...(real.length > MOST_BLOCKERS
        ? [
            {
              message: `The VolumeAttributesClasses tab under Volumes lists ${count(real.length - MOST_BLOCKERS, "more holder")}, and moves PVCs in batches.`,
            },
          ]
        : []),
      ...finalizers
        .filter((finalizer) => finalizer !== CLASS_PROTECTION)
        .map((finalizer) => ({
          message: `Finalizer ${finalizer} belongs to another controller, which has to remove it.`,
        })),
    ];
    return {
      title: `Unblock the delete of VolumeAttributesClass ${name}`,
      summary: `Its delete finishes by itself once no PVC or PV names it. ${stale.length > 0 ? `This clears the stale target of ${count(stale.length, "PVC")}. ` : ""}No data is touched.`,
      undo: {
        possible: false,
        text: "The pending delete cannot be taken back. Once it has finished, the name can be used again.",
      },
      steps: [
        ...stale.map(clearStatusStep),
        awaitGoneStep(attributes, {
          reason:
            "Its finalizer is left to the controller manager, which removes it once no PVC or PV names the class.",
        }),
      ],
      blockers,
      confirmations: stale.length > 0 ? [CLEAR_CONSENT] : [],
    };
  },
};
