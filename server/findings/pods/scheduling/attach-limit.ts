import { handleOfPv } from "@/server/inventory/disk-handles";
import type { Scope } from "@/server/inventory/inventory";
import { isLocal } from "@/server/inventory/locality";
import { attachmentsOn, podsWithClaimsOn } from "@/server/inventory/nodes";
import { providerOfDriver } from "@/server/inventory/providers";
import { Nodes, type Node } from "@/server/model/kubernetes/cluster";
import { CsiNodes } from "@/server/model/kubernetes/limits";
import { Claims, PersistentVolumes, StorageClasses, type Claim } from "@/server/model/kubernetes/storage";
import { claimNamesOf, isFinished } from "@/server/model/kubernetes/workloads";
import { qualifiedName } from "@/server/model/ref";
import { count } from "@/server/model/words";
import type { Blockage } from "../blocked";
import { placeOf, tiedVolumes } from "./place";
import { rulesOut } from "./scheduler-report";
import type { WaitingPod } from "./waiting-pod";

/** What takes up one of a node's attachments. An in-tree disk counts towards the driver that has taken it over. */
interface Slot {
  driver: string;
  handle: string;
}

interface FullNode {
  node: Node;
  driver: string;
  used: number;
  limit: number;
}

function slotOf(claim: Claim, drivers: readonly string[], cluster: Scope): Slot | undefined {
  const { registry } = cluster.inventory;
  const { volumeName, storageClassName } = claim.spec;
  const pv = volumeName ? cluster.get(PersistentVolumes, volumeName) : undefined;
  if (!pv) {
    const driver = storageClassName && cluster.get(StorageClasses, storageClassName)?.provisioner;
    return driver ? { driver, handle: qualifiedName(claim) } : undefined;
  }
  if (pv.spec.csi) return { driver: pv.spec.csi.driver, handle: pv.spec.csi.volumeHandle };
  const disk = handleOfPv(pv, registry);
  const driver = disk && drivers.find((name) => providerOfDriver(name, registry)?.id === disk.provider);
  return driver ? { driver, handle: disk.id } : undefined;
}

/** As the scheduler counts: the volumes of a node's pods, and any others that are still attached to it. */
function handlesOn(cluster: Scope, nodeName: string, driver: string): string[] | undefined {
  if (!cluster.get(Nodes, nodeName)) return undefined;
  const mounted = podsWithClaimsOn(cluster, nodeName)
    .filter((pod) => !isFinished(pod))
    .flatMap((pod) => claimNamesOf(pod).flatMap((name) => cluster.get(Claims, name, pod.namespace) ?? []))
    .flatMap((claim) => slotOf(claim, [driver], cluster) ?? [])
    .flatMap((slot) => (slot.driver === driver ? slot.handle : []));
  const attached = attachmentsOn(cluster, nodeName)
    .flatMap(({ spec }) => (spec.attacher === driver && spec.source?.persistentVolumeName) || [])
    .flatMap((name) => cluster.get(PersistentVolumes, name) ?? [])
    .flatMap(({ spec }) => spec.csi?.volumeHandle ?? []);
  return [...new Set([...mounted, ...attached])].sort();
}

/** The handles that count towards a node's limit for a driver. */
export function slotsTakenOn({ source, inventory }: Scope, nodeName: string, driver: string): string[] {
  const key = `attached|${source}|${nodeName}|${driver}`;
  return inventory.derive(key, (own) => handlesOn(own.at(source), nodeName, driver)) ?? [];
}

function limitReachedOn(node: Node, slots: readonly Slot[], cluster: Scope): FullNode | undefined {
  for (const { name: driver, allocatable } of cluster.get(CsiNodes, node.name)?.spec.drivers ?? []) {
    const [limit, wanted] = [allocatable?.count, slots.filter((slot) => slot.driver === driver)];
    if (limit === undefined || wanted.length === 0) continue;
    const taken = slotsTakenOn(cluster, node.name, driver);
    const added = new Set(wanted.flatMap(({ handle }) => (taken.includes(handle) ? [] : handle))).size;
    if (added > 0 && taken.length + added > limit) return { node, driver, used: taken.length, limit };
  }
  return undefined;
}

export function attachLimit({ cluster, report, claims, bound }: WaitingPod, open: readonly Node[]): Blockage | null {
  if (!open[0] || rulesOut(report, "attach-limit")) return null;
  const drivers = cluster.get(CsiNodes, open[0].name)?.spec.drivers?.map(({ name }) => name) ?? [];
  const wanted = claims.flatMap((claim) => {
    const slot = slotOf(claim, drivers, cluster);
    return slot ? { ...slot, claim } : [];
  });
  const full: FullNode[] = [];
  for (const node of open) {
    const reached = limitReachedOn(node, wanted, cluster);
    if (!reached) return null;
    full.push(reached);
  }
  const [{ driver }] = full as [FullNode];
  const pv = tiedVolumes(bound)[0]?.pv;
  const where = pv ? ` ${placeOf(pv)}` : "";
  const named = full.toSorted((a, b) => (a.node.name < b.node.name ? -1 : 1)).slice(0, 3);
  return {
    id: `attach-limit:${driver}:${where}`,
    text: `Every node that it could run on has reached its attach limit for ${driver}.`,
    textForMany: `Every node that they could run on has reached its attach limit for ${driver}.`,
    nextStep:
      pv && isLocal(pv)
        ? `Move a pod with volumes of ${driver} off the node that has the disk, or raise the driver's limit.`
        : `Add a node${where}, or move a pod with volumes of ${driver} off one. A larger machine type may take more volumes.`,
    claims: wanted.flatMap((slot) => (slot.driver === driver ? slot.claim : [])),
    related: named.map(({ node }) => node),
    evidence: named.map((each) => ({
      text: `Node ${each.node.name} has ${count(each.used, "volume")} of ${each.driver}, and its CSINode allows ${each.limit}.`,
      ref: each.node,
    })),
  };
}
