import { z } from "zod";
import { usageOf } from "@/server/holders/usage";
import { agentNodeOf, backendOfDriver, backendsIn, pvsOfBackendVolume } from "@/server/inventory/backends";
import { volumesHeadedBy } from "@/server/inventory/chains";
import { volumeOfPv } from "@/server/inventory/chains/kubernetes";
import type { Inventory, Scope } from "@/server/inventory/inventory";
import { podsNaming } from "@/server/inventory/links";
import { localPvsOn } from "@/server/inventory/nodes";
import { quarantineOf } from "@/server/inventory/quarantine";
import { describeGap } from "@/server/model/fact";
import { Nodes, type Node } from "@/server/model/kubernetes/cluster";
import type { KubeObject } from "@/server/model/kubernetes/object";
import { uniqueBy } from "@/server/model/lists";
import { describeRef, qualifiedName } from "@/server/model/ref";
import { describeHold, type Volume } from "@/server/model/volume";
import { capitalize } from "@/server/model/words";
import { storedRef, strings } from "../../arguments";
import { defineCheck, failed, met } from "../../check";
import { isScratchOf } from "../../parts/pod-effects";
import { isMarkedToKeep } from "../../parts/reasons-to-keep";
import type { NodeReplicas } from "./move";
import type { OldVolumePlan } from "./old-volumes";

/** Something that is still on a node's drives once the plan has destroyed all that it will. */
export interface Leftover {
  /** What the option `leave` calls it. */
  key: string;
  /** Its name, for use inside a sentence. */
  name: string;
  why:
    | "replica"
    | "only-copy"
    | "unproven"
    | "idle"
    | "unclaimed"
    | "kept"
    | "dropped"
    | "replicated"
    | "scratch"
    | "spare";
  /** Why it stays, in whole sentences. */
  text: string;
  volume: Volume;
  /** True only when it is proved that nothing wants it. */
  unwanted?: boolean;
}

type Verdict = Pick<Leftover, "why" | "text" | "unwanted">;

/** A drive that was set up ahead of time, and that no claim has. */
function isSpare(volume: Volume, inventory: Inventory): boolean {
  const { spec, status } = volume.pv ?? {};
  const free = status?.phase === "Available" && spec?.local !== undefined && !spec.claimRef;
  return free && !isMarkedToKeep(volume, inventory) && !quarantineOf(volume);
}

function verdictOnClaimed(volume: Volume, inventory: Inventory): Verdict {
  const { claim, pv } = volume;
  if (backendOfDriver(pv?.spec.csi?.driver, inventory.registry)?.replication)
    return { why: "replicated", text: "Its storage system moves its own copies, and this plan does not." };
  if (claim && podsNaming(inventory.at(claim), claim).some((pod) => isScratchOf(pod, claim)))
    return { why: "scratch", text: "It is ephemeral, and is deleted with its pod." };
  const usage = usageOf(volume, inventory);
  if (usage.state === "unwanted") return { why: "idle", text: "Nothing wants it.", unwanted: true };
  return usage.state === "unproven"
    ? { why: "unproven", text: `It may be wanted. ${usage.gaps.slice(0, 1).map(describeGap).join("")}` }
    : { why: "only-copy", text: "It is the last copy of its data: no operator that Unberth knows would rebuild it." };
}

function verdictOnUnclaimed(volume: Volume, inventory: Inventory): Verdict {
  if (isSpare(volume, inventory)) return { why: "spare", text: "It is spare capacity, which no PVC has." };
  const usage = usageOf(volume, inventory);
  const holders = usage.state === "held" ? usage.holders.map(describeHold) : [];
  const state = volume.pv ? `It is ${volume.pv.status.phase ?? "unbound"}, with no PVC,` : "It has no PV,";
  return {
    why: "unclaimed",
    text: [`${state} and may still have data.`, ...holders.slice(0, 1)].join(" "),
    unwanted: usage.state === "unwanted",
  };
}

function leftoverOf(
  volume: Volume,
  site: NodeReplicas,
  disposals: readonly OldVolumePlan[],
  inventory: Inventory,
): Leftover[] {
  const { head, claim, pv } = volume;
  const record = pv ?? head;
  const byRecord = { volume, key: pv?.name ?? `${head.kind}/${head.name}`, name: describeRef(record) };
  const result = pv && disposals.find((each) => each.volume.pv?.uid === pv.uid)?.result;
  if (result === "destroyed") return [];
  if (result) {
    const outcome = result === "kept" ? "is kept" : "only its record can be removed";
    return [{ ...byRecord, why: result, text: `It has the old data of ${describeRef(head)}, and ${outcome}.` }];
  }
  if (!claim) return [{ ...byRecord, ...verdictOnUnclaimed(volume, inventory) }];
  const name = describeRef(claim);
  const move = site.moves.find(({ replica }) => replica.claims.some(({ uid }) => uid === claim.uid));
  return move
    ? [{ volume, key: move.key, name, why: "replica", text: `It belongs to ${move.key}, which is not rebuilt.` }]
    : [{ volume, key: qualifiedName(claim), name, ...verdictOnClaimed(volume, inventory) }];
}

function backendObjectsOn(node: Node, cluster: Scope): KubeObject[] {
  return backendsIn(cluster.inventory.registry)
    .flatMap(({ volumes, replication }) => (!replication && cluster.serves(volumes) ? cluster.list(volumes) : []))
    .filter((object) => agentNodeOf(cluster, object)?.uid === node.uid);
}

/** Every volume on a node's drives, whether it has a claim, only a PV, or only its backend's object. */
function volumesOn(node: Node, objects: readonly KubeObject[], cluster: Scope): Volume[] {
  const { inventory } = cluster;
  const pvs = [...localPvsOn(cluster, node), ...objects.flatMap((object) => pvsOfBackendVolume(cluster, object))];
  return [
    ...uniqueBy(pvs, ({ uid }) => uid).map((pv) => volumeOfPv(pv, inventory)),
    ...objects.flatMap((object) => volumesHeadedBy(object, inventory)),
  ];
}

export interface LocalDrives {
  leftovers: Leftover[];
  /** The UIDs of every PV and backend object there when the plan was made. */
  known: string[];
}

/** In place the drives are about to be wiped, so a backend that cannot be read blocks the plan. */
export function drivesOf(
  site: NodeReplicas,
  disposals: readonly OldVolumePlan[],
  inPlace: boolean,
  cluster: Scope,
): LocalDrives {
  const read = (): KubeObject[] => backendObjectsOn(site.node, cluster);
  const objects = inPlace ? read() : cluster.inventory.optional(read);
  const volumes = volumesOn(site.node, objects, cluster);
  return {
    leftovers: volumes.flatMap((volume) => leftoverOf(volume, site, disposals, cluster.inventory)),
    known: [...volumes.flatMap(({ pv }) => pv ?? []), ...objects].map(({ uid }) => uid),
  };
}

export const hasNoNewVolumes = defineCheck({
  type: "node-volumes-known",
  args: z.object({ node: storedRef, known: strings }),
  text: ({ node }) => `The drives of node ${node.name} hold no volume that the plan does not name.`,
  judge({ node: ref, known }, inventory) {
    const [node, cluster] = [inventory.resolve(ref, Nodes), inventory.at(ref)];
    const added = (node ? volumesOn(node, backendObjectsOn(node, cluster), cluster) : []).find(
      (volume) => !known.includes((volume.pv ?? volume.head).uid) && !isSpare(volume, inventory),
    );
    return added
      ? failed(`${capitalize(describeRef(added.head))} is on node ${ref.name}, and the plan does not name it.`)
      : met();
  },
});
