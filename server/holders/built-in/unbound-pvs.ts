import { defineIndex } from "@/server/inventory/fact-index";
import type { Scope } from "@/server/inventory/inventory";
import { claimsNaming, pvsAwaitedBy } from "@/server/inventory/links";
import { homeNodes, isLocal } from "@/server/inventory/locality";
import { perList } from "@/server/inventory/per-list";
import { ITS_CLAIM } from "@/server/inventory/unread-use";
import { Namespaces, Nodes } from "@/server/model/kubernetes/cluster";
import { Claims, StorageClasses, type Claim, type PersistentVolume } from "@/server/model/kubernetes/storage";
import { parseQuantity } from "@/server/model/quantity";
import type { Holder } from "@/server/model/volume";
import { danglingMark } from "../dangling-marks";
import { heldBy, heldByMark, type HolderSource } from "../holder-source";
import { heldByEach } from "../many-holders";

const NO_PROVISIONER = "kubernetes.io/no-provisioner";

/** A plan that deletes a claim expects its successor, and sets this holder aside. */
export const SUCCESSOR_HOLDER = "successor";

const uidsIn = perList((pvs: readonly PersistentVolume[]) => new Set(pvs.map(({ uid }) => uid)));

function successorHolders(pv: PersistentVolume, cluster: Scope): Holder[] {
  const { namespace, name } = pv.spec.claimRef ?? {};
  const claim = name ? cluster.get(Claims, name, namespace) : undefined;
  if (!claim || !uidsIn(pvsAwaitedBy(cluster, claim)).has(pv.uid)) return [];
  return [{ ...heldBy(claim, "It has the name of this PV's last PVC, and is Pending."), id: SUCCESSOR_HOLDER }];
}

/** A local PV whose node has left can serve no claim. With no node in sight at all, that shows nothing. */
export function hasLostItsNode(pv: PersistentVolume, cluster: Scope): boolean {
  if (!isLocal(pv) || !cluster.hasRead(Nodes)) return false;
  return homeNodes(cluster, pv).length === 0 && cluster.list(Nodes).length > 0;
}

const waitingClaimsByClass = defineIndex(Claims, ({ spec, status }) =>
  status.phase === "Pending" && !spec.volumeName ? [spec.storageClassName ?? ""] : [],
);

const requestOf = ({ spec }: Claim): number => parseQuantity(spec.resources?.requests?.storage) ?? 0;

const smallestFirst = perList((claims: readonly Claim[]) =>
  claims.map((claim) => ({ claim, request: requestOf(claim) })).sort((a, b) => a.request - b.request),
);

function fittingClaims({ spec }: PersistentVolume, cluster: Scope): Holder[] {
  const waiting = smallestFirst(cluster.find(waitingClaimsByClass, spec.storageClassName ?? ""));
  const capacity = parseQuantity(spec.capacity?.storage) ?? Infinity;
  let fitting = 0;
  for (let step = 2 ** Math.floor(Math.log2(waiting.length)); step >= 1; step /= 2) {
    const last = waiting[fitting + step - 1];
    if (last && last.request <= capacity) fitting += step;
  }
  const reason = "It is Pending, and could bind to this PV.";
  return heldByEach(waiting, cluster.inventory, ({ claim }) => heldBy(claim, reason), fitting);
}

/** With no namespace in sight at all, a missing one shows nothing. */
function lacksNamespace(name: string, cluster: Scope): boolean {
  const missing = (): boolean => !cluster.get(Namespaces, name) && cluster.list(Namespaces).length > 0;
  return cluster.hasRead(Namespaces) && cluster.inventory.optional(missing);
}

export const RESERVED_HOLDER = "reserved";

function reservation(pv: PersistentVolume, namespace: string, name: string, cluster: Scope): Holder {
  const [key, claim] = [`${namespace}/${name}`, cluster.get(Claims, name, namespace)];
  const inVain = (why: string): Holder =>
    danglingMark(RESERVED_HOLDER, "A reservation", `It is reserved for PVC ${key}, but ${why}.`);
  const taken = claim?.spec.volumeName;
  if (taken && taken !== pv.name) return inVain(`that has PV ${taken}`);
  if (!claim && lacksNamespace(namespace, cluster)) return inVain(`there is no namespace ${namespace}`);
  return heldByMark(RESERVED_HOLDER, `PVC ${key}`, "This PV is reserved for a PVC of that name.", key);
}

function availableHolders(pv: PersistentVolume, cluster: Scope): Holder[] {
  const { claimRef, storageClassName = "", local } = pv.spec;
  if (claimRef?.name) return [reservation(pv, claimRef.namespace ?? "", claimRef.name, cluster)];

  if (hasLostItsNode(pv, cluster)) return [];
  const pooled =
    storageClassName !== "" && cluster.get(StorageClasses, storageClassName)?.provisioner === NO_PROVISIONER;
  const spare =
    local || isLocal(pv) || pooled
      ? [
          {
            id: "spare",
            title: "The pool of spare capacity",
            reason: "It was set up ahead of time for future PVCs.",
            overrulable: true,
          },
        ]
      : [];
  return [...spare, ...fittingClaims(pv, cluster)];
}

/** What wants a PV that no claim is bound to. */
export const unboundPvs: HolderSource = {
  id: "unbound-pvs",
  holdsVolume({ claim, pv }, inventory) {
    if (claim || !pv) return [];
    const cluster = inventory.at(pv);
    const naming = claimsNaming(cluster, pv).map((other) =>
      heldBy(other, "It asks for this PV by name.", { overrulable: false }),
    );
    const { phase } = pv.status;
    if (phase === "Released" || phase === "Failed") return [...naming, ...successorHolders(pv, cluster)];
    if (phase === "Available") return [...naming, ...availableHolders(pv, cluster)];
    // Either the binding is half made, or the claim is in a part of the cluster that we were not shown.
    const reason = `PV ${pv.name} is ${phase ?? "in no phase"}, yet Unberth sees no PVC bound to it.`;
    inventory.addGap({
      source: pv.source,
      kind: ITS_CLAIM,
      state: "partial",
      reason,
      fix: "Include the PVC's namespace, or wait for the PV to be Released.",
    });
    return naming;
  },
};
