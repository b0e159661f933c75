import { volumeOfPv } from "@/server/inventory/chains/kubernetes";
import type { Inventory } from "@/server/inventory/inventory";
import { boundClaim } from "@/server/inventory/links";
import type { Incoming } from "@/server/inventory/moves";
import { keepOf } from "@/server/inventory/owner-questions";
import { oldPvOf, whyNotFor } from "@/server/inventory/swap-state";
import type { Act, Edit, KubernetesAct } from "@/server/model/act";
import type { Json } from "@/server/model/json";
import { Claims, PersistentVolumes, type Claim } from "@/server/model/kubernetes/storage";
import { KEEP_ANNOTATION, KEEP_TAG, SCRATCH_LABEL } from "@/server/model/marks";
import { describeAnswer } from "@/server/model/owner-words";
import type { Judgement } from "@/server/model/plan";
import { describeRef, refOf, type Ref } from "@/server/model/ref";
import { capitalize } from "@/server/model/words";
import { annotation } from "../../bin/quarantine";
import { QUARANTINE_MARKS } from "../../bin/take-back";
import { defineCheck, defineSelection, failed, met, pending } from "../../check";
import { phaseIs } from "../../parts/steps";
import type { StepDraft } from "../../playbook";
import { dangerOfDelete } from "../../repairs/set-reclaim-policy";
import { comment } from "../../shell/command";
import { whyOverQuota } from "../back/quota";
import { movingInMark, patchAsSeen, setPolicy, swapArgs, type Swap } from "./marks";
import { incomingOf, NO_NEW_PV } from "./new-pv";
import { livingOwners, manifestOf } from "./successor";

/** Whichever claim has the name. */
export const byName = (claim: Ref): Ref => refOf({ ...claim, uid: undefined });

export function creationOf({ pv, mark }: Incoming, target: Ref, inventory: Inventory): KubernetesAct {
  const claim = { ...mark.claim, namespace: target.namespace ?? "", name: target.name };
  const manifest = manifestOf({ claim, owners: livingOwners(mark.owners, target, inventory) }, pv.name);
  return { type: "create", target, manifest };
}

/** A quota counts the old claim until its controller has caught up, and the API server would refuse the new one. */
function whyNoRoom({ mark }: Incoming, target: Ref, inventory: Inventory): string | null {
  return whyOverQuota([{ claim: target, spec: mark.claim.spec }], inventory, "the new PVC");
}

export const createsClaimAgain = defineSelection({
  type: "create-claim-again",
  args: swapArgs,
  text: ({ claim }) => `${capitalize(describeRef(claim))} is created on the new PV, unless something else has made it.`,
  select(swap, inventory) {
    const [incoming, target] = [incomingOf(swap, inventory), byName(swap.claim)];
    if (!incoming || inventory.resolve(target) || whyNoRoom(incoming, target, inventory)) return [];
    return [creationOf(incoming, target, inventory)];
  },
});

function judgeBinding(incoming: Incoming, target: Ref, inventory: Inventory): Judgement {
  const [claim, { pv }] = [inventory.resolve(target, Claims), incoming];
  if (!claim) return pending(whyNoRoom(incoming, target, inventory) ?? `There is no ${describeRef(target)} yet.`);
  const why = whyNotFor(pv, claim);
  if (why)
    return failed(
      `Something else made ${describeRef(target)} again, and that PVC ${why}. It does not have the data, so do not start the workload on it. The data is safe on PV ${pv.name}.`,
    );
  const isBound = claim.status.phase === "Bound" && pv.status.phase === "Bound" && pv.spec.claimRef?.uid === claim.uid;
  return isBound ? met(`It is bound to PV ${pv.name}.`) : pending(`It is not bound to PV ${pv.name} yet.`);
}

export const claimIsOnNewPv = defineCheck({
  type: "claim-on-new-pv",
  args: swapArgs,
  text: ({ claim }) => `${capitalize(describeRef(claim))} is bound to the new PV.`,
  judge(swap, inventory) {
    const incoming = incomingOf(swap, inventory);
    return incoming ? judgeBinding(incoming, byName(swap.claim), inventory) : failed(NO_NEW_PV);
  },
});

/** A claim that something else made keeps what it says, and gains what it lacks. */
function completes(claim: Claim, { mark }: Incoming, inventory: Inventory): Act[] {
  const has = { labels: claim.labels, annotations: { ...claim.annotations, ...claim.bulkyAnnotations } };
  const missing = (field: "labels" | "annotations"): Edit[] =>
    Object.entries(mark.claim[field]).flatMap(([key, value]) =>
      key in has[field] ? [] : { op: "set", path: ["metadata", field, key], value },
    );
  const owners = claim.owners.length === 0 ? livingOwners(mark.owners, claim, inventory) : [];
  const edits = [
    ...missing("labels"),
    ...missing("annotations"),
    ...owners.map((owner): Edit => ({ op: "add-item", path: ["metadata", "ownerReferences"], value: owner as Json })),
  ];
  return edits.length > 0 ? [{ type: "patch", target: refOf(claim), expect: [], edits }] : [];
}

/** A mark on the claim moves with its annotations. One on the old PV or its disk would stay behind, as would an owner's Keep. */
function keepMarkFor(incoming: Incoming, inventory: Inventory): string | undefined {
  const old = oldPvOf(incoming, inventory);
  if (!old) return undefined;
  const volume = inventory.optional(() => volumeOfPv(old, inventory));
  const mark = old.annotations[KEEP_ANNOTATION] ?? volume.disks.flatMap(({ tags }) => tags?.[KEEP_TAG] ?? [])[0];
  const kept = keepOf(volume, inventory);
  return mark ?? (kept && describeAnswer(kept.answer));
}

export const settlesNewPv = defineSelection({
  type: "settle-new-pv",
  args: swapArgs,
  text: () => "Once it is bound, the new PV loses its marks and gets its reclaim policy.",
  select(swap, inventory) {
    const incoming = incomingOf(swap, inventory);
    const claim = incoming && boundClaim(inventory.at(incoming.pv), incoming.pv);
    if (!incoming || !claim || judgeBinding(incoming, byName(swap.claim), inventory).state !== "met") return [];
    const { pv, mark } = incoming;
    const kept = KEEP_ANNOTATION in pv.annotations ? undefined : keepMarkFor(incoming, inventory);
    // Recycle is never set, nor Delete where a person would be refused it.
    const toDelete = mark.policy === "Delete" && kept === undefined && !dangerOfDelete(pv, inventory);
    const edits: Edit[] = [
      ...QUARANTINE_MARKS.filter((key) => key in pv.annotations).map((key) => annotation(key, null)),
      ...(SCRATCH_LABEL in pv.labels ? [{ op: "unset" as const, path: ["metadata", "labels", SCRATCH_LABEL] }] : []),
      ...(kept === undefined ? [] : [annotation(KEEP_ANNOTATION, kept)]),
      ...(toDelete ? [setPolicy("Delete")] : []),
      movingInMark(null),
    ];
    return [...completes(claim, incoming, inventory), patchAsSeen(pv, edits, [phaseIs("Bound")])];
  },
});

export const swapHasEnded = defineCheck({
  type: "swap-ended",
  args: swapArgs,
  text: ({ claim }) => `${capitalize(describeRef(claim))} is bound to its new PV, which has lost its mark.`,
  judge(swap, inventory) {
    const incoming = incomingOf(swap, inventory);
    if (incoming) return failed(`PV ${incoming.pv.name} is no longer bound to ${describeRef(swap.claim)}.`);
    const claim = inventory.resolve(byName(swap.claim), Claims);
    const pv = claim?.spec.volumeName && inventory.at(claim).get(PersistentVolumes, claim.spec.volumeName);
    return pv ? met(`PV ${pv.name} is set to ${pv.spec.persistentVolumeReclaimPolicy}.`) : failed(NO_NEW_PV);
  },
});

/** A `repair` and no act, since a controller may make the claim in the same instant, and that is looked at and not failed. */
export function createAgainStep(swap: Swap): StepDraft {
  const repair = createsClaimAgain(swap);
  return {
    title: `Create ${describeRef(swap.claim)} again`,
    reason:
      "It has the same name, labels, annotations and ownerReferences, and names the PV that was reserved for it, so that it can bind to no other.",
    target: swap.pv,
    repair,
    done: [claimIsOnNewPv(swap)],
    waitsFor: "the PVC to be bound",
    command: comment(repair.text),
  };
}

export function settleStep(swap: Swap): StepDraft {
  return {
    title: `Give the PV of ${describeRef(swap.claim)} its reclaim policy`,
    reason: "This comes last, once the PV is bound: Delete on a PV with no PVC would destroy the data.",
    target: swap.pv,
    select: settlesNewPv(swap),
    done: [swapHasEnded(swap)],
    waitsFor: "the change to be confirmed",
    deadlineSeconds: 60,
  };
}
