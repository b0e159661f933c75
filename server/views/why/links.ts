import { claimNamesInTemplate, isPod, isStorage, isWaiting, type ObjectChain } from "@/server/findings/why/chain";
import { handleOfPv } from "@/server/inventory/disk-handles";
import type { Inventory, Scope } from "@/server/inventory/inventory";
import { attachmentsOf } from "@/server/inventory/links";
import { isLocal } from "@/server/inventory/locality";
import { isNodeDown } from "@/server/inventory/nodes";
import { topOwner } from "@/server/inventory/owners";
import { zoneOfNode, zonesOf } from "@/server/inventory/zones";
import { Nodes } from "@/server/model/kubernetes/cluster";
import { percentOf } from "@/server/model/kubernetes/readings";
import { Claims, PersistentVolumes, reclaimPolicyOf, type Claim } from "@/server/model/kubernetes/storage";
import { claimNamesOf, isPodReady, type Pod } from "@/server/model/kubernetes/workloads";
import { qualifiedName, refKey } from "@/server/model/ref";
import type { Volume } from "@/server/model/volume";
import { count, formatBytes } from "@/server/model/words";
import { attachmentState, FAULTS, phaseOf } from "../volume-chain";
import { handleOf, pathOf } from "../volume-labels";
import { volumeUseOf } from "../volume-use";

/** One line of the chain. */
export interface Link {
  role: "Workload" | "Pod" | "Node" | "Claim" | "PV" | "Attachment" | "Disk";
  /** Null where there is none, or none was read. `state` says which. */
  name: string | null;
  state: string | null;
  /** True when its state is itself a fault. */
  faulty: boolean;
  details: string[];
}

const MOST_PODS = 3;
const [GONE, UNREAD] = ["Gone", "Not read"];
const MISSING = "Does not exist";

function link(role: Link["role"], name: string | null, state?: string | null, ...details: unknown[]): Link {
  const faulty = state === MISSING || FAULTS.has(state ?? "");
  const texts = details.filter((detail): detail is string => typeof detail === "string" && detail !== "");
  return { role, name, state: state ?? null, faulty, details: texts };
}

/** "None" is said only of what was read. */
function absence(read: () => unknown, { inventory }: Scope, word: string): string {
  return inventory.probe(read).gaps.length > 0 ? UNREAD : word;
}

function nodeLink(name: string, cluster: Scope): Link {
  const read = () => cluster.get(Nodes, name);
  const node = read();
  if (!node) return link("Node", name, absence(read, cluster, GONE));
  const state = isNodeDown(node) ? "Not ready" : node.spec.unschedulable ? "Cordoned" : "Ready";
  return link("Node", name, state, zoneOfNode(node));
}

function podLinks(pod: Pod, cluster: Scope): Link[] {
  const { nodeName } = pod.spec;
  const readiness = pod.status.phase === "Running" && (isPodReady(pod) ? "ready" : "not ready");
  return [
    link("Pod", pod.name, phaseOf(pod) ?? "Pending", readiness),
    nodeName ? nodeLink(nodeName, cluster) : link("Node", null, "Not scheduled"),
  ];
}

function claimLink(claim: Claim, volume: Volume, name: string, inventory: Inventory): Link {
  const { bytes, storageClass } = volume;
  const share = volumeUseOf(volume, inventory)?.share ?? null;
  const size = [bytes !== null && formatBytes(bytes), share !== null && `${percentOf(share)}% full`];
  const modes = claim.spec.accessModes ?? [];
  return link("Claim", name, phaseOf(claim), ...size, ...modes, storageClass && `StorageClass ${storageClass}`);
}

function formerClaimLink({ pv }: Volume, cluster: Scope): Link {
  const { namespace, name, uid } = pv?.spec.claimRef ?? {};
  if (!name) return link("Claim", null, "None");
  const read = () => cluster.get(Claims, name, namespace);
  const state = uid && read()?.uid !== uid ? GONE : "Not bound";
  return link("Claim", qualifiedName({ namespace, name }), absence(read, cluster, state));
}

function diskLinks(volume: Volume, { registry }: Inventory): Link[] {
  const { pv, backend, disks } = volume;
  if (disks.length > 0) return disks.map(({ name, state, type, zone }) => link("Disk", name, state, type, zone));
  const name = handleOf(volume) ?? (pv && handleOfPv(pv, registry)?.id) ?? pathOf(volume);
  return name ? [link("Disk", name, null, backend?.kind)] : [];
}

/** From the PV down. */
function storageLinks(volume: Volume, shownNodes: ReadonlySet<string | undefined>, cluster: Scope): Link[] {
  const { claim, pv, attachments, nodes } = volume;
  if (!pv) {
    const name = claim?.spec.volumeName;
    if (!name) return [link("PV", null, "None yet")];
    const read = () => cluster.get(PersistentVolumes, name);
    return [link("PV", name, read() ? "Not bound to it" : absence(read, cluster, MISSING))];
  }
  const driver = pv.spec.csi?.driver ?? (["local", "hostPath", "nfs"] as const).find((type) => pv.spec[type]);
  // A volume that many nodes share has an attachment to each.
  const shown = attachments
    .toSorted((a, b) => Number(shownNodes.has(b.spec.nodeName)) - Number(shownNodes.has(a.spec.nodeName)))
    .slice(0, MOST_PODS);
  const more = attachments.length - shown.length;
  const home = isLocal(pv) && `on node ${nodes.join(" or ")}`;
  return [
    link("PV", pv.name, phaseOf(pv), driver, ...zonesOf(pv), home, `policy ${reclaimPolicyOf(pv)}`),
    ...shown.map((each) => link("Attachment", each.spec.nodeName, attachmentState(each))),
    ...(more > 0 ? [link("Attachment", null, `and ${more} more`)] : []),
    ...(shown.length === 0 && pv.spec.csi
      ? [
          link(
            "Attachment",
            null,
            absence(() => attachmentsOf(cluster, pv.name), cluster, "None"),
          ),
        ]
      : []),
    ...diskLinks(volume, cluster.inventory),
  ];
}

function userLinks({ object, pods }: ObjectChain, shown: readonly Pod[], cluster: Scope): Link[] {
  let last = "";
  const links = (shown.length > 0 || isStorage(object) ? shown : [object]).flatMap((user) => {
    const top = isPod(object) || isStorage(object) ? topOwner(cluster.inventory, user) : object;
    const isNew = refKey(top) !== last && !(isPod(user) && top.uid === user.uid);
    last = refKey(top);
    return [
      ...(isNew ? [link("Workload", top.name, null, top.kind)] : []),
      ...(isPod(user) ? podLinks(user, cluster) : []),
    ];
  });
  const rest = pods.slice(shown.length);
  const waiting = rest.filter(isWaiting).length;
  if (rest.length === 0) return links;
  return [
    ...links,
    link("Pod", null, `and ${count(rest.length, "more", "more")}`, waiting > 0 && `${waiting} not ready`),
  ];
}

/** The chain from workload to disk. Of a workload's pods it follows `lead`, which stands for the rest. */
export function linksOf(chain: ObjectChain, lead: Pod | undefined, inventory: Inventory): Link[] {
  const { object, volumes } = chain;
  const cluster = inventory.at(object);
  const pods = lead ? [lead, ...chain.pods.filter((pod) => pod !== lead)] : chain.pods;
  const shown = pods.slice(0, isStorage(object) ? MOST_PODS : 1);
  const nodes = new Set(shown.map(({ spec }) => spec.nodeName));
  const users = userLinks({ ...chain, pods }, shown, cluster);
  const linksFrom = (volume: Volume): Link[] => {
    const { claim } = volume;
    const name = claim && (object.namespace ? claim.name : qualifiedName(claim));
    const top = claim && name ? claimLink(claim, volume, name, inventory) : formerClaimLink(volume, cluster);
    return [top, ...storageLinks(volume, nodes, cluster)];
  };
  if (isStorage(object)) return [...users, ...volumes.flatMap(linksFrom)];
  const names = new Set(shown[0] ? claimNamesOf(shown[0]) : claimNamesInTemplate(object));
  const below = [...names].flatMap((name) => {
    const volume = volumes.find(({ claim }) => claim?.name === name);
    const read = () => cluster.get(Claims, name, object.namespace);
    return volume ? linksFrom(volume) : link("Claim", name, absence(read, cluster, MISSING));
  });
  return [...users, ...below];
}
