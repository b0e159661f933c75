import type { ActorSystem } from "@/server/extension-points/actor-system";
import type { VolumeEntry } from "@/server/findings/cache";
import { actorSystemsIn } from "@/server/inventory/actor-systems";
import { handleOfPv } from "@/server/inventory/disk-handles";
import { zoneOfNode, zonesOf } from "@/server/inventory/zones";
import { isActor } from "@/server/model/actor";
import { Disks } from "@/server/model/cloud";
import type { Kind } from "@/server/model/fact";
import { Nodes } from "@/server/model/kubernetes/cluster";
import type { KubeObject } from "@/server/model/kubernetes/object";
import {
  Attachments,
  Claims,
  PersistentVolumes,
  reclaimPolicyOf,
  type Attachment,
} from "@/server/model/kubernetes/storage";
import { Pods } from "@/server/model/kubernetes/workloads";
import { isOutOfScope } from "@/server/model/out-of-sight";
import { kindId, lastPart, qualifiedName, refKey } from "@/server/model/ref";
import type { User, Volume } from "@/server/model/volume";
import { capitalize } from "@/server/model/words";
import { WITHOUT } from "./grouping";
import type { Viewer } from "./viewer";
import { nodeStateOf, type NodeState } from "./volume-groups";
import { formerClaimOf, formerPvOf, handleOf, lastOwnerOf, pathOf, reservationOf } from "./volume-labels";

const MOST_ITEMS = 4;
const CANNOT_START = "Cannot start";
const UNREAD = "Could not be read";

export interface ChainItem {
  name: string;
  state: string | null;
  /** True when its state is itself a fault. */
  faulty: boolean;
  note: string | null;
}

export interface ChainLink {
  role: "Workload" | "Actor" | "PVC" | "PV" | "Attachment" | "Node" | "Disk";
  items: ChainItem[];
  more: number;
  /** What stands in for a link that is missing. */
  gap: { title: string; note: string | null } | null;
}

const NODE_STATES: Record<NodeState, string> = {
  ready: "Ready",
  cordoned: "Cordoned",
  "not-ready": "Not ready",
  gone: "Gone",
};
export const FAULTS = new Set([
  CANNOT_START,
  "Terminating",
  "Lost",
  "Failed",
  "Not ready",
  "Gone",
  "Attach failed",
  "Detach failed",
  "Error",
  "Deleting",
]);

function item(name: string, state: string | null | undefined, note?: string | null): ChainItem {
  const worded = state && state === state.toUpperCase() ? state.toLowerCase() : state;
  const shown = worded ? capitalize(worded) : null;
  return { name, state: shown, faulty: FAULTS.has(shown ?? ""), note: note ?? null };
}

function userItem({ ref, workload, state, worker }: User, actorSystems: readonly ActorSystem[]): ChainItem {
  const itself = worker ? `${ref.kind} on ${worker}` : ref.kind;
  const shown = item(workload.name, state, ref.uid === workload.uid ? itself : `${workload.kind}, pod ${ref.name}`);
  const system = actorSystems.find(({ actors }) => actors.id === kindId(ref));
  return system?.faultyStates.includes(state) ? { ...shown, faulty: true } : shown;
}

function link(role: ChainLink["role"], items: ChainItem[], title: string, note: string | null = null): ChainLink {
  return {
    role,
    items: items.slice(0, MOST_ITEMS),
    more: Math.max(0, items.length - MOST_ITEMS),
    gap: items.length > 0 ? null : { title, note },
  };
}

export function phaseOf({ deletedAt, status }: KubeObject<object, { phase?: string }>): string | undefined {
  return deletedAt === null ? status.phase : "Terminating";
}

export function attachmentState({ deletedAt, status }: Attachment): string {
  if (deletedAt !== null) return status.detachError ? "Detach failed" : "Detaching";
  if (status.attached) return "Attached";
  return status.attachError ? "Attach failed" : "Attaching";
}

function diskLink(volume: Volume, { inventoryService }: Viewer, withoutPv: string): ChainLink {
  const { pv, disks, head } = volume;
  const read = disks.map((disk) =>
    item(disk.displayName || disk.name, disk.state, [disk.type, disk.zone].filter(Boolean).join(", ") || null),
  );
  if (volume.unlistedDisk) return link("Disk", [item(volume.unlistedDisk, "Not read")], "");
  if (read.length > 0 || !pv) return link("Disk", read, withoutPv);
  const name = handleOf(volume) ?? pathOf(volume);
  const provider = handleOfPv(pv, inventoryService.inventory().registry)?.provider;
  const clouds = inventoryService
    .inventory()
    .peers(head, "cloud")
    .filter(({ source, inventory }) => inventory.source(source)?.type === provider);
  const searched =
    clouds.length > 0 && clouds.every(({ source }) => !inventoryService.facts.gap({ source, kind: Disks }));
  if (searched) return link("Disk", [], "Not in any source", name);
  return link(
    "Disk",
    name ? [item(name, "Not read", [pv.spec.csi?.driver, ...zonesOf(pv)].filter(Boolean).join(", ") || null)] : [],
    "Not read",
  );
}

/** The fixed chain from workload to disk. A gap says "none" only of a kind that was read in full. */
export function chainView(entry: VolumeEntry, viewer: Viewer): ChainLink[] {
  const { volume, unreadUse } = entry;
  const { head, claim, pv, backend, users, attachments, disks, nodes, namespace } = volume;
  const system = viewer.inventoryService.inventory().source(head.source)?.system;
  const inCluster = system === "kubernetes";
  const none = (kind: Kind, words: string): string => {
    const query = { source: head.source, kind, namespace: kind.namespaced ? (namespace ?? undefined) : undefined };
    const gap = inCluster && viewer.inventoryService.facts.gap(query);
    if (!gap) return words;
    return isOutOfScope(gap) ? "Out of sight" : UNREAD;
  };
  const [former, formerPv, owner] = [formerClaimOf, formerPvOf, lastOwnerOf].map((of) =>
    of(volume, viewer.inventoryService),
  );

  const reserved = reservationOf(volume);
  const actorSystems = actorSystemsIn(viewer.inventoryService.registry);
  const blocked = new Set(entry.findings.flatMap(({ cause, subject }) => (cause ? refKey(subject) : [])));
  const isBlocked = ({ ref }: User): boolean => blocked.has(refKey(ref));
  const userItems = users
    .toSorted((a, b) => Number(isBlocked(b)) - Number(isBlocked(a)) || Number(b.active) - Number(a.active))
    .map((user) => userItem(isBlocked(user) ? { ...user, state: CANNOT_START } : user, actorSystems));
  const attached =
    attachments.length > 0
      ? attachments.map((attachment) =>
          item(attachment.spec.nodeName, attachmentState(attachment), attachment.spec.attacher),
        )
      : disks.flatMap((disk) =>
          disk.attachments.map(({ machine, device }) => item(lastPart(machine), "Attached", device)),
        );
  const nodeItems = nodes.map((name) => {
    const source = volume.nodeSource ?? head.source;
    const state = nodeStateOf(viewer, source, name);
    const node = viewer.inventoryService.inventory().at(source).get(Nodes, name);
    return item(name, state && NODE_STATES[state], node && zoneOfNode(node));
  });
  // An actor's system attaches its disks itself, so a claim and a PV are not missing from its chain.
  const inActorSystem = actorSystems.some(({ actors }) => actors.system === system);
  const ofActor = !claim && !pv && (inActorSystem || users.some(({ ref }) => isActor(ref)));

  return [
    link(
      ofActor ? "Actor" : "Workload",
      userItems,
      unreadUse ? UNREAD : none(Pods, "Nothing uses it"),
      owner && owner.kind !== Claims.kind ? `Last used by ${owner.kind} ${qualifiedName(owner)}` : null,
    ),
    ...(ofActor
      ? []
      : [
          link(
            "PVC",
            claim ? [item(claim.name, phaseOf(claim), claim.spec.accessModes?.join(", "))] : [],
            none(Claims, "No PVC"),
            former ? `Was ${qualifiedName(former)}` : reserved && `Reserved for ${reserved}`,
          ),
          link(
            "PV",
            pv ? [item(pv.name, phaseOf(pv), `Reclaim policy: ${reclaimPolicyOf(pv)}`)] : [],
            none(PersistentVolumes, "No PV"),
            claim?.spec.volumeName ? `Names ${claim.spec.volumeName}` : formerPv && `Was ${formerPv.name}`,
          ),
        ]),
    link("Attachment", attached, none(Attachments, "None")),
    link("Node", nodeItems, WITHOUT.node(entry)),
    backend && disks.length === 0
      ? link("Disk", [item(backend.name, null, backend.kind)], "")
      : diskLink(volume, viewer, claim?.spec.volumeName ? none(PersistentVolumes, "No disk") : "No disk"),
  ];
}
