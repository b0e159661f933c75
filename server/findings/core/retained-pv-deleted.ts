import { monthlyCostOf } from "@/server/inventory/cost";
import { driverTraitsOf } from "@/server/inventory/drivers";
import type { Inventory } from "@/server/inventory/inventory";
import { DeletedPvs, isAccountedFor, leakedPvOf, LeakedPvs, type LeakedPv } from "@/server/inventory/leaked-pvs";
import { pinnedTo } from "@/server/inventory/locality";
import type { Evidence } from "@/server/model/finding";
import { Claims, PersistentVolumes, type PersistentVolume } from "@/server/model/kubernetes/storage";
import { parseQuantity } from "@/server/model/quantity";
import { qualifiedName } from "@/server/model/ref";
import { formatDuration, listOf } from "@/server/model/words";
import { isInSightOfCloud } from "../clouds/missing-disk";
import type { ObjectRule } from "../rule";

function evidenceOf(
  { handle, deletedAt, notBefore }: LeakedPv,
  pv: PersistentVolume,
  inventory: Inventory,
): Evidence[] {
  const ago = (time: number): string => formatDuration(inventory.now - time);
  const when =
    notBefore === undefined
      ? `${ago(deletedAt)} ago`
      : `between ${ago(notBefore)} and ${ago(deletedAt)} ago, while Unberth was not watching`;
  const [driver, nodes] = [pv.spec.csi?.driver, pv.spec.local || pv.spec.hostPath ? pinnedTo(pv) : []];
  const where = `${driver ? `, with driver ${driver}` : ""}${nodes.length > 0 ? `, on node ${listOf(nodes)}` : ""}`;
  return [
    { text: `The PV was deleted ${when}. No plan of Unberth's deleted it.` },
    driverTraitsOf(pv.spec, inventory.registry)?.dataGoesWithPv
      ? { text: "Its policy was Retain, but this driver may destroy a volume when its PV is deleted.", missing: true }
      : { text: "Its policy was Retain, so Kubernetes left the disk where it was." },
    ...(handle ? [{ text: `Its handle was ${handle}${where}.` }] : []),
    { text: "No source lists this disk, so Unberth cannot see whether it exists, or who uses it now.", missing: true },
  ];
}

/** A claim that outlived its PV is Lost, and has a finding of its own. */
function hasItsClaim(pv: PersistentVolume, inventory: Inventory): boolean {
  const { namespace, name, uid } = pv.spec.claimRef ?? {};
  const claim = name ? inventory.optional(() => inventory.at(pv).get(Claims, name, namespace)) : undefined;
  return claim !== undefined && claim.uid === uid;
}

export const retainedPvDeleted: ObjectRule = {
  id: "retained-pv-deleted",
  title: "Retained PV was deleted",
  kind: DeletedPvs,
  check({ name: key }, inventory) {
    const leak = inventory.recall(LeakedPvs, key);
    const pv = leak && leakedPvOf(leak, inventory);
    if (!pv || !inventory.at(pv).hasRead(PersistentVolumes)) return null;
    if (isAccountedFor(pv, inventory) || isInSightOfCloud(pv, inventory) || hasItsClaim(pv, inventory)) return null;
    const { claimRef, capacity, storageClassName = null } = pv.spec;
    const of = claimRef?.name ? `PVC ${qualifiedName({ ...claimRef, name: claimRef.name })}` : undefined;
    const target = { source: pv.source, kind: DeletedPvs.kind, name: pv.name, uid: pv.uid };
    const bytes = parseQuantity(capacity?.storage);
    const links = { head: pv, pv, disks: [], attachments: [], users: [], nodes: [] };
    const volume = { ...links, id: key, namespace: null, bytes, storageClass: storageClassName };
    return {
      verdict: "unknown",
      subject: pv,
      consequence: "Its disk probably still exists, and nothing tracks it. The PV was deleted outside Unberth.",
      summary: `The disk of ${of ? `former ${of}` : "a deleted PV"} probably still exists${leak.handle ? `: ${leak.handle}` : ""}. PV ${pv.name} was deleted outside Unberth.`,
      evidence: evidenceOf(leak, pv, inventory),
      nextStep:
        "Look for the disk in your storage system. Re-create the PV to use or delete it from here, or dismiss this if the disk is gone or belongs elsewhere.",
      ...(leak.owner !== null && { owner: leak.owner }),
      bytes,
      monthlyCost: inventory.optional(() => monthlyCostOf(volume, inventory)),
      since: leak.deletedAt,
      remedies: [
        { playbook: "recreate-pv", target, title: "Re-create the PV" },
        { playbook: "dismiss-deleted-pv", target, title: "Dismiss" },
      ],
    };
  },
};
