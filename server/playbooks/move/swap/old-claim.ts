import type { Inventory } from "@/server/inventory/inventory";
import { podsNaming } from "@/server/inventory/links";
import { movedOn } from "@/server/inventory/moves";
import { whyMayBeOutdated } from "@/server/inventory/swap-state";
import { Claims, PersistentVolumes, type Claim } from "@/server/model/kubernetes/storage";
import { isFinished, type Pod } from "@/server/model/kubernetes/workloads";
import type { Check } from "@/server/model/plan";
import { describeRef, refOf } from "@/server/model/ref";
import { capitalize, listOf } from "@/server/model/words";
import { oneTarget } from "../../arguments";
import { defineCheck, defineSelection, failed, goneOrReplaced, met, pending } from "../../check";
import { isGone } from "../../parts/checks";
import { phaseIs } from "../../parts/steps";
import type { StepDraft } from "../../playbook";
import { movingInMark, patchAsSeen, pointAt, swapArgs, type Swap } from "./marks";
import { incomingOf, newPvIsReserved, NO_NEW_PV } from "./new-pv";
import { obstaclesToReplacing } from "./obstacles";
import { oldPvIsKept } from "./old-pv";
import { whyTooBulky } from "./successor";

const named = (pods: readonly Pod[]): string => capitalize(listOf(pods.map(describeRef)));

export const claimIsReplaceable = defineCheck({
  type: "claim-replaceable",
  args: oneTarget,
  text: ({ target }) =>
    `${capitalize(describeRef(target))} has no finalizer of another controller, and no snapshot or clone of it is being made.`,
  judge({ target }, inventory) {
    const claim = inventory.resolve(target, Claims);
    if (!claim) return goneOrReplaced(target);
    const obstacle = obstaclesToReplacing(claim, inventory)[0] ?? whyTooBulky(claim);
    return obstacle ? failed(obstacle) : met();
  },
});

/** Even a finished pod keeps a claim from being deleted, once it has had a node. */
export const noPodNames = defineCheck({
  type: "no-pod-names-claim",
  args: oneTarget,
  text: ({ target }) => `No pod names ${describeRef(target)}.`,
  judge({ target }, inventory) {
    const pods = podsNaming(inventory.at(target), target).filter((pod) => pod.spec.nodeName ?? !isFinished(pod));
    return pods.length > 0 ? failed(`${named(pods)} asked for ${describeRef(target)}.`) : met();
  },
});

export const swapIsOnTime = defineCheck({
  type: "swap-on-time",
  args: swapArgs,
  text: ({ claim }) => `The swap of ${describeRef(claim)} began only moments ago.`,
  judge({ pv, claim }, inventory) {
    const releaseBy = movedOn(inventory.resolve(pv, PersistentVolumes))?.releaseBy ?? 0;
    return inventory.now < releaseBy
      ? met()
      : failed(`The swap was held up for minutes, in which ${describeRef(claim)} may have been written to unseen.`);
  },
});

export const deletesOldClaim = defineSelection({
  type: "delete-old-claim",
  args: swapArgs,
  text: ({ claim }) => `${capitalize(describeRef(claim))} is deleted. Whatever it owns stays.`,
  select({ claim, pv }) {
    const expect = [{ path: ["spec", "volumeName"], value: pv.name }, phaseIs("Bound")];
    return [{ type: "delete", target: claim, expect, propagation: "Orphan" }];
  },
});

/** No look can cover the moment between the last one and the delete. These are the pods that came in it. */
function latePodsOn(claim: Claim | undefined, inventory: Inventory): Pod[] {
  return claim ? podsNaming(inventory.at(claim), claim).filter(({ spec }) => spec.nodeName) : [];
}

export const withdrawsOutdatedCopy = defineSelection({
  type: "withdraw-outdated-copy",
  args: swapArgs,
  text: ({ claim }) =>
    `If a pod has taken ${describeRef(claim)}, the new PV is marked as outdated and loses its reservation.`,
  select(swap, inventory) {
    const late = latePodsOn(inventory.resolve(swap.claim, Claims), inventory);
    const incoming = late.length > 0 ? incomingOf(swap, inventory) : undefined;
    if (!incoming || incoming.mark.outdatedBy) return [];
    const { pv, mark } = incoming;
    return [patchAsSeen(pv, [movingInMark({ ...mark, outdatedBy: named(late) }), ...pointAt(mark.formerClaim)])];
  },
});

export const oldClaimWentUnused = defineCheck({
  type: "old-claim-went-unused",
  args: swapArgs,
  text: ({ claim, pv }) =>
    `${capitalize(describeRef(claim))} is gone with no pod having taken it, and ${describeRef(pv)} is Released.`,
  judge(swap, inventory) {
    const incoming = incomingOf(swap, inventory);
    if (!incoming) return failed(NO_NEW_PV);
    const old = inventory.resolve(swap.pv, PersistentVolumes);
    const doubt = whyMayBeOutdated(incoming, old);
    if (doubt) return failed(`${doubt} The swap has stopped, so that nothing is lost. Both PVs are kept.`);
    const gone = isGone.judge({ target: swap.claim }, inventory);
    if (gone.state !== "met") return gone;
    return old?.status.phase === "Bound" ? pending(`PV ${old.name} is not Released yet.`) : met();
  },
});

export function deleteOldClaimStep(swap: Swap, stillStopped: readonly Check[]): StepDraft {
  const claim = refOf(swap.claim);
  return {
    title: `Delete ${describeRef(claim)}`,
    reason: "A PVC cannot change its PV, so it is made again. From here on the swap is finished, and no longer undone.",
    target: claim,
    meanwhile: [
      oldPvIsKept(swap),
      newPvIsReserved(swap),
      swapIsOnTime(swap),
      claimIsReplaceable({ target: claim }),
      ...stillStopped,
      noPodNames({ target: claim }),
    ],
    select: deletesOldClaim(swap),
    commits: true,
    done: [oldClaimWentUnused(swap)],
    repair: withdrawsOutdatedCopy(swap),
    waitsFor: `${describeRef(claim)} to be deleted`,
  };
}
