import { backendsIn } from "@/server/inventory/backends";
import { cascadeHeadOf, claimsOfCascade } from "@/server/inventory/cascades";
import type { Inventory } from "@/server/inventory/inventory";
import { DeletedPvs } from "@/server/inventory/leaked-pvs";
import { boundClaim, claimsNaming, podsNaming, pvsSharingDisk, warningsAbout } from "@/server/inventory/links";
import { perRegistry } from "@/server/inventory/registered";
import type { Fact } from "@/server/model/fact";
import { Namespaces, Nodes, Warnings } from "@/server/model/kubernetes/cluster";
import { isKubeObject } from "@/server/model/kubernetes/object";
import { SnapshotClasses, SnapshotContents } from "@/server/model/kubernetes/snapshots";
import { Attachments, Claims, CsiDrivers, PersistentVolumes, StorageClasses } from "@/server/model/kubernetes/storage";
import { Pods, templatedKinds } from "@/server/model/kubernetes/workloads";
import { uniqueBy } from "@/server/model/lists";
import { refKey } from "@/server/model/ref";
import type { Volume } from "@/server/model/volume";
import { rulesIn } from "../index";
import { isWaiting, type ObjectChain } from "./chain";

/** The kinds that are reached by their links, or whose findings name no pod and no volume. These are never listed. */
const unlistedIn = perRegistry((registry) => {
  const linked = [Pods, Claims, PersistentVolumes, Attachments, Nodes, Namespaces, Warnings, ...templatedKinds];
  const ofBackends = backendsIn(registry).flatMap(({ volumes, snapshots }) => [volumes, snapshots?.kind ?? []].flat());
  const apart = [SnapshotContents, SnapshotClasses, StorageClasses, CsiDrivers, DeletedPvs];
  return new Set([...linked, ...ofBackends, ...apart].map(({ id }) => id));
});

function neighboursOfVolume({ head, claim, pv, backend, attachments, disks }: Volume, inventory: Inventory): Fact[] {
  const cluster = inventory.at(head);
  const former = pv?.spec.claimRef;
  const named = claim ?? (former?.name ? { namespace: former.namespace, name: former.name } : undefined);
  const cascade = claim && cascadeHeadOf(claim, inventory);
  return [
    head,
    pv,
    backend,
    ...attachments,
    ...disks,
    ...(named ? podsNaming(cluster, named).filter(isWaiting) : []),
    // The first of these claims speaks for them all, and so does one of the PVs on a disk.
    ...(cascade ? claimsOfCascade(cascade, inventory) : []),
    ...(pv ? pvsSharingDisk(inventory, pv).map((other) => boundClaim(inventory.at(other), other) ?? other) : []),
    // The claims that wait for a PV, or have lost it.
    ...(pv && !claim ? [named && cluster.get(Claims, named.name, named.namespace), ...claimsNaming(cluster, pv)] : []),
  ].filter((fact) => fact !== undefined);
}

/** A class that is being deleted looks through the whole cluster for its users, which is wasted on any other volume. */
function mentions({ claim, pv }: Volume, { name }: Fact): boolean {
  return JSON.stringify([claim?.spec, claim?.status, pv?.spec]).includes(JSON.stringify(name));
}

/** Whatever else has rules, such as a class or an operator's object, can wait for a pod or a volume only to be deleted. */
function beingDeleted({ object, volumes }: ObjectChain, namespace: string | undefined, inventory: Inventory): Fact[] {
  if (volumes.length === 0) return [];
  const unlisted = unlistedIn(inventory.registry);
  const kinds = new Set(rulesIn(inventory.registry).objectRules.map(({ kind }) => kind));
  return [...kinds]
    .filter(({ id, system, namespaced }) => system === "kubernetes" && !unlisted.has(id) && (namespace || !namespaced))
    .flatMap((kind) => inventory.at(object).list(kind, kind.namespaced ? namespace : undefined))
    .filter((fact) => isKubeObject(fact) && fact.deletedAt !== null)
    .filter((fact) => fact.namespace !== undefined || volumes.some((volume) => mentions(volume, fact)));
}

/** Every object whose findings can name a link of the chain. */
export function neighboursOf(chain: ObjectChain, inventory: Inventory): Fact[] {
  const { object, workloads, pods, volumes, nodes } = chain;
  const namespace = object.namespace ?? volumes[0]?.namespace ?? undefined;
  const all = [
    ...workloads,
    // What only a controller's complaint shows is a finding of that event.
    ...workloads.flatMap((each) => warningsAbout(inventory, each)),
    ...pods,
    ...nodes,
    ...volumes.flatMap((volume) => neighboursOfVolume(volume, inventory)),
    namespace ? inventory.at(object).get(Namespaces, namespace) : undefined,
    ...beingDeleted(chain, namespace, inventory),
  ];
  return uniqueBy(
    all.filter((fact) => fact !== undefined),
    refKey,
  );
}
