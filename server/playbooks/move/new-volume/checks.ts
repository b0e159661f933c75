import { z } from "zod";
import type { Inventory } from "@/server/inventory/inventory";
import { boundPv, podsNaming, pvsOnStorageOf, pvsSharingDisk, warningsAbout } from "@/server/inventory/links";
import { NewVolumes } from "@/server/inventory/move-notes";
import { isNodeDown } from "@/server/inventory/nodes";
import { nodesReaching, refusalOf } from "@/server/inventory/placement";
import { foldersOf } from "@/server/inventory/storage-places";
import { zoneOfNode } from "@/server/inventory/zones";
import { SELECTED_NODE } from "@/server/model/kubernetes/binding";
import { Nodes } from "@/server/model/kubernetes/cluster";
import { Claims, PersistentVolumes, type PersistentVolume } from "@/server/model/kubernetes/storage";
import type { Placement } from "@/server/model/kubernetes/workloads";
import { SCRATCH_LABEL } from "@/server/model/marks";
import { describeRef, type Ref } from "@/server/model/ref";
import { capitalize, sentences } from "@/server/model/words";
import { oneTarget, storedRef } from "../../arguments";
import { defineCheck, failed, goneOrReplaced, met } from "../../check";
import { hasFields } from "../../parts/checks";
import { phaseIs } from "../../parts/steps";
import { placeOfPv } from "../planning/places";
import { isOnAnyNode } from "../source-nodes";
import { newVolumeArgs, storedPlacement, temporaryClaimOf, type NewVolumeArgs } from "./record";

export const spareIsFree = defineCheck({
  type: "spare-pv-free",
  args: oneTarget,
  text: ({ target }) => `PV ${target.name} is still Available.`,
  judge({ target }, inventory) {
    const pv = inventory.resolve(target, PersistentVolumes);
    if (!pv) return goneOrReplaced(target);
    const isFree = pv.status.phase === "Available" && !pv.spec.claimRef && pv.deletedAt === null;
    return isFree ? met() : failed(`PV ${pv.name} is no longer Available.`);
  },
  shell: ({ target }, kubectl) => hasFields.shell?.({ target, expect: [phaseIs("Available")] }, kubectl) ?? null,
});

export const nodeTakesPods = defineCheck({
  type: "destination-node-takes-pods",
  args: z.object({ target: storedRef, placement: storedPlacement }),
  text: ({ target }) => `Node ${target.name} is ready, and the workload's pods may run on it.`,
  judge({ target, placement }, inventory) {
    const node = inventory.resolve(target, Nodes);
    if (!node) return goneOrReplaced(target);
    return isNodeDown(node) || refusalOf(node, placement)
      ? failed(`Node ${node.name} is no longer ready, or has been cordoned, tainted or labelled since.`)
      : met();
  },
});

export const temporaryClaimBinds = defineCheck({
  type: "temporary-claim-binds",
  args: z.object({ target: storedRef, node: z.string().optional() }),
  text: ({ target }) => `${capitalize(describeRef(target))} is bound.`,
  judge({ target, node }, inventory) {
    const claim = inventory.resolve(target, Claims);
    // This is how a provisioner asks for another node, and with no pod the scheduler will never give it one.
    if (node && claim?.status.phase === "Pending" && !(SELECTED_NODE in claim.annotations))
      return failed(
        sentences(`No volume could be made for node ${node}.`, warningsAbout(inventory, claim)[0]?.message),
      );
    return hasFields.judge({ target, expect: [phaseIs("Bound")] }, inventory);
  },
  shell: ({ target }, kubectl) => hasFields.shell?.({ target, expect: [phaseIs("Bound")] }, kubectl) ?? null,
});

/** Their keys miss this where one PV names its node differently from the other, or not at all. */
function overlapOnANode(a: PersistentVolume, b: PersistentVolume, inventory: Inventory): boolean {
  const [x, y] = [a, b].map(({ spec }) => (spec.local ?? spec.hostPath)?.path).map((path) => path && foldersOf(path));
  if (!x || !y || !x.every((folder, i) => i >= y.length || folder === y[i])) return false;
  return nodesReaching(inventory.at(a), [a, b]).length > 0;
}

/** Why writing to `pv` could write to `old`, or to what another PV has. */
function whyNotApart(pv: PersistentVolume, old: PersistentVolume, inventory: Inventory): string | null {
  const isOn = (a: PersistentVolume, b: PersistentVolume): boolean =>
    pvsOnStorageOf(inventory.at(b), b).some(({ uid }) => uid === a.uid);
  if (isOn(pv, old) || isOn(old, pv) || overlapOnANode(pv, old, inventory))
    return `PV ${pv.name} is the storage of PV ${old.name} under another name, or one lies within the other.`;
  const [sharer] = pvsSharingDisk(inventory, pv);
  return sharer ? `PV ${sharer.name} uses the same storage as the new PV, ${pv.name}.` : null;
}

function notedPvOf(args: NewVolumeArgs, inventory: Inventory): PersistentVolume | undefined {
  const claim = temporaryClaimOf(args, inventory);
  const pv = claim?.deletedAt === null ? boundPv(inventory.at(claim), claim) : undefined;
  return pv?.deletedAt === null && pv.uid === inventory.recall(NewVolumes, args.token)?.pv.uid ? pv : undefined;
}

const lost = ({ temporary }: NewVolumeArgs): string =>
  `The temporary ${describeRef(temporary)} or its PV has been deleted or replaced.`;

export const newVolumeIsOurs = defineCheck({
  type: "new-volume-ours",
  args: newVolumeArgs.extend({ pv: storedRef }),
  text: ({ pv }) => `The new volume is apart from PV ${pv.name} and from every other, and only helpers have it.`,
  judge({ pv: oldRef, ...args }, inventory) {
    const [pv, old] = [notedPvOf(args, inventory), inventory.resolve(oldRef, PersistentVolumes)];
    if (!old) return goneOrReplaced(oldRef);
    if (!pv) return failed(lost(args));
    if (pv.uid !== args.spare?.uid && !inventory.recall(NewVolumes, args.token)?.provisioned)
      return failed(`Kubernetes gave the new PVC PV ${pv.name}, which was there before and is not in this plan.`);
    const stranger = podsNaming(inventory.at(pv), args.temporary).find(
      ({ labels }) => labels[SCRATCH_LABEL] !== args.token,
    );
    if (stranger) return failed(`${capitalize(describeRef(stranger))} names the new volume's PVC.`);
    const overlap = whyNotApart(pv, old, inventory);
    return overlap ? failed(overlap) : met();
  },
});

function pvsOf(claims: readonly Ref[], inventory: Inventory): PersistentVolume[] {
  return claims.flatMap((ref) => {
    const claim = inventory.resolve(ref, Claims);
    return (claim && boundPv(inventory.at(claim), claim)) ?? [];
  });
}

const text = z.string().optional();

export const newVolumeIsInPlace = defineCheck({
  type: "new-volume-in-place",
  args: newVolumeArgs.extend({
    where: z.object({ zone: text, node: text, awayFrom: text }),
    placements: z.array(storedPlacement),
    companions: z.array(storedRef),
  }),
  text: () => "The new volume is where it was asked to be, and the workload's pods can run on a node that mounts it.",
  judge({ where: { zone, node, awayFrom }, placements, companions, ...args }, inventory) {
    const pv = notedPvOf(args, inventory);
    if (!pv) return failed(lost(args));
    if (isOnAnyNode(pv, inventory))
      return failed(
        `PV ${pv.name} is a host path that names no node, so a pod on another node would not see the data.`,
      );
    const [cluster, seen] = [inventory.at(pv), `PV ${pv.name} is ${placeOfPv(pv, inventory).phrase}`];
    const asked = nodesReaching(cluster, [pv]).filter(
      (each) => each.name !== awayFrom && (!node || each.name === node) && (!zone || zoneOfNode(each) === zone),
    );
    if (asked.length === 0 && (zone ?? node ?? awayFrom)) return failed(`${seen}, which is not what was asked for.`);
    const together = nodesReaching(cluster, [pv, ...pvsOf(companions, inventory)]).filter((each) => !isNodeDown(each));
    const isOpen = (placement: Placement): boolean => together.some((each) => !refusalOf(each, placement));
    return placements.every(isOpen) &&
      asked.some((each) => together.includes(each) && placements.some((placement) => !refusalOf(each, placement)))
      ? met(`${seen}.`)
      : failed(`${seen}, where the workload's pods cannot run with their other volumes.`);
  },
});
