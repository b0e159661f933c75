import type { Registry } from "@/server/extension-points/registry";
import type { Disk } from "@/server/model/cloud";
import type { Evidence } from "@/server/model/finding";
import { PersistentVolumes } from "@/server/model/kubernetes/storage";
import { HOUR, listOf } from "@/server/model/words";
import type { Inventory, Scope } from "../inventory";
import { inEveryCluster } from "./clusters";
import { doubtThatGone, signOfLife } from "./gone-clusters";
import { clusterServiceTitle, clustersOn, isUniqueClusterName } from "./managed-clusters";
import { diskOriginOf, clusterTagsOf, diskMakerOf, isDriverMade, soleTagOf } from "./marks";
import { ownerOverrideOf } from "./owner-overrides";
import { inferTagOwner } from "./tag-inference";

/** Whose a disk is, given that no PV names it. Only `unknown` stands between such a disk and being an orphan. */
export interface Ownership {
  state: "cluster-read" | "cluster-gone" | "machine-gone" | "unknown";
  /** The owner as the disk or a person names it. */
  name: string | null;
  /** The source id of the connected cluster that it belongs to. */
  cluster?: string;
  /** True when we worked it out, and a person has yet to agree. */
  inferred: boolean;
  evidence: Evidence[];
}

export function unknownOwner(name: string | null, text: string): Ownership {
  return { state: "unknown", name, inferred: false, evidence: [{ text, missing: true }] };
}

/** For a cluster that `doubtThatGone` has cleared. `born` says how the disk names it. */
export function goneOwner(name: string, born: string, cloud: Scope): Ownership {
  return {
    state: "cluster-gone",
    name,
    inferred: true,
    evidence: [
      { text: born },
      { text: `${clusterServiceTitle(cloud)} does not list ${name}, and none of its servers is left.` },
    ],
  };
}

/** A cluster can vouch for a disk only if it was read no earlier than the disk was. */
function vouched(disk: Disk, ownership: Ownership & { cluster: string }, inventory: Inventory): Ownership {
  const [cloud, cluster] = [inventory.source(disk.source), inventory.source(ownership.cluster)];
  if (cluster?.live) return ownership;
  const exportedAt = cluster?.asOf ?? Infinity;
  const tooOld =
    (disk.createdAt ?? 0) > exportedAt || (cloud?.asOf ?? 0) > exportedAt + Math.max(inventory.settings.graceMs, HOUR);
  if (!cloud?.live && !tooOld) return ownership;
  return unknownOwner(
    ownership.name,
    `It looks to belong to ${ownership.cluster}, but that is an export older than the list of disks, and a PV may have named it since.`,
  );
}

function byOverride(disk: Disk, inventory: Inventory): Ownership | undefined {
  const settled = ownerOverrideOf(disk, inventory);
  if (!settled || settled.owner === "other") return undefined;
  const { name } = settled;
  const evidence = [
    {
      text: `It is on the record as belonging to ${name}${settled.owner === "gone" ? ", which is gone" : ""}: ${settled.note}`,
    },
  ];
  if (settled.owner === "gone") {
    const alive = signOfLife(disk, soleTagOf(disk, inventory.registry)?.name ?? name, inventory);
    return alive && settled.scope === "tag"
      ? unknownOwner(name, `${name} is on the record as gone, but that looks wrong. ${alive}`)
      : { state: "cluster-gone", name, inferred: false, evidence };
  }
  const connected =
    inventory.peers(disk, "kubernetes").some(({ source }) => source === name) &&
    (inventory.source(name)?.identity ?? null) === settled.identity;
  if (!connected)
    return unknownOwner(name, `It is on the record as belonging to ${name}, and that cluster is no longer connected.`);
  return vouched(disk, { state: "cluster-read", name, cluster: name, inferred: false, evidence }, inventory);
}

function whyNoTag(disk: Disk, registry: Registry): string {
  const tags = clusterTagsOf(disk, registry).map(({ name }) => `"${name}"`);
  if (disk.tags === null) return "The export has no tags, so it cannot tell whose the disk is.";
  if (tags.length > 1) return `Its tags name several clusters: ${listOf(tags)}.`;
  if (tags.length === 1) return `Its cluster tag is ${tags[0]}, a default or shared value that identifies no cluster.`;
  return isDriverMade(disk, registry)
    ? "A CSI driver made it, but did not tag it with a cluster."
    : "No CSI driver has marked it. It may be hand-made, for a machine or for a cluster that is not connected.";
}

/** Why a disk's tags may be those of another disk, which it was copied from. */
function signOfCopy(disk: Disk, inventory: Inventory): string | null {
  const restorer = diskMakerOf(disk, "restore", inventory.registry);
  if (restorer) return `${restorer.title} restored it, perhaps into another cluster`;
  const { pv: name } = diskOriginOf(disk, inventory.registry);
  const [pv] = name
    ? inEveryCluster(disk, inventory, (cluster) => [cluster.get(PersistentVolumes, name) ?? []].flat())
    : [];
  return pv ? `the PV that its tags name, ${pv.name} in ${pv.source}, uses another disk` : null;
}

function byTag(disk: Disk, inventory: Inventory): Ownership {
  const tag = soleTagOf(disk, inventory.registry);
  if (!tag) return unknownOwner(null, whyNoTag(disk, inventory.registry));
  const { name } = tag;
  // Installers put a cluster's tag on disks that never have a PV, such as etcd's.
  if (!isDriverMade(disk, inventory.registry) && !disk.bootable)
    return unknownOwner(name, `It is tagged for ${name}, but no CSI driver made it, so it may be wanted without a PV.`);
  const copied = signOfCopy(disk, inventory);
  if (copied)
    return unknownOwner(name, `It is tagged for ${name}, but ${copied}, and a copy keeps its original's tags.`);
  const inference = inferTagOwner(disk, tag, inventory);
  const cloud = inventory.at(disk);
  const tagged = `It is tagged for cluster ${name}.`;
  if (inference.state === "disputed") {
    // A new cluster often takes over the keepers of a deleted one, tags and all.
    const inherited = inference.adopted && isUniqueClusterName(cloud, name) && !doubtThatGone(disk, name, inventory);
    return inherited ? goneOwner(name, tagged, cloud) : unknownOwner(name, `${tagged} ${inference.why}`);
  }
  if (inference.state === "unseen") {
    const doubt = doubtThatGone(disk, name, inventory);
    return doubt
      ? unknownOwner(name, `${tagged} No PV of a connected cluster names a disk with that tag. ${doubt}`)
      : goneOwner(name, tagged, cloud);
  }
  const evidence = [
    {
      text: `${tagged} The disks that the PVs of ${inference.cluster} name have that tag, and no other cluster shows it.`,
    },
  ];
  return vouched(
    disk,
    { state: "cluster-read", name, cluster: inference.cluster, inferred: true, evidence },
    inventory,
  );
}

export function ownershipOf(disk: Disk, inventory: Inventory): Ownership {
  const settled = byOverride(disk, inventory);
  if (settled) return settled;
  const { rootDisks } = clustersOn(disk.provider, inventory.registry);
  const machine = rootDisks?.machineOf(disk, inventory.registry);
  return rootDisks && machine ? rootDisks.ownershipOf(disk, machine, inventory) : byTag(disk, inventory);
}
