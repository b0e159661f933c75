import type { Evidence } from "@/server/model/finding";
import {
  backendOfDriver,
  backendOfObject,
  backends,
  type BackendSnapshot,
  type BackendVolume,
} from "@/server/model/kubernetes/backends";
import { Nodes, type Node } from "@/server/model/kubernetes/cluster";
import { PersistentVolumes, type PersistentVolume } from "@/server/model/kubernetes/storage";
import { describeRef, kindId } from "@/server/model/ref";
import { listOf } from "@/server/model/words";
import { defineIndex } from "./fact-index";
import type { Scope } from "./inventory";
import { isNodeDown } from "./nodes";

const NODE_ID_LABEL = "openebs.io/nodeid";
const SNAPSHOT_VOLUME_LABEL = "openebs.io/persistent-volume";

/** The volume that a clone still leans on. ZFS spells it `volume@snapshot`; Longhorn `vol://volume`. */
function originOf({ spec, status }: BackendVolume): string[] {
  if (spec.snapname) return spec.snapname.split("@", 1);
  // A full copy stands alone once it is made. A linked clone never does.
  const leans = spec.cloneMode === "linked-clone" || status.cloneStatus?.state !== "completed";
  return (leans && /^(?:vol|snap):\/\/([^/]+)/.exec(spec.dataSource ?? "")?.slice(1)) || [];
}

function volumeOfSnapshot({ labels, spec, status }: BackendSnapshot): string[] {
  const volume = labels[SNAPSHOT_VOLUME_LABEL] ?? spec.volume;
  return volume && status.userCreated !== false ? [volume] : [];
}

// The objects' namespace is configurable, so they are found by name alone.
const indexes = new Map(
  backends.map(({ volumes, snapshots }) => [
    volumes.id,
    {
      byName: defineIndex(volumes, ({ name }) => [name]),
      byOrigin: defineIndex(volumes, originOf),
      snapshots: defineIndex(snapshots, volumeOfSnapshot),
    },
  ]),
);

const pvsByBackendName = defineIndex(PersistentVolumes, ({ spec: { csi } }) =>
  csi?.volumeHandle && backendOfDriver(csi.driver) ? [`${csi.driver}/${csi.volumeHandle.toLowerCase()}`] : [],
);

const nodesByOwnerId = defineIndex(Nodes, ({ name, labels }) => [...new Set([name, labels[NODE_ID_LABEL] ?? name])]);

export function backendVolumeOf(cluster: Scope, { spec: { csi } }: PersistentVolume): BackendVolume | undefined {
  const index = indexes.get(backendOfDriver(csi?.driver)?.volumes.id ?? "")?.byName;
  return index && csi?.volumeHandle ? cluster.find(index, csi.volumeHandle.toLowerCase())[0] : undefined;
}

export function pvsOfBackendVolume(cluster: Scope, object: BackendVolume): readonly PersistentVolume[] {
  return cluster.find(pvsByBackendName, `${backendOfObject(object)?.driver}/${object.name}`);
}

export function snapshotsInside(cluster: Scope, object: BackendVolume): readonly BackendSnapshot[] {
  const index = indexes.get(kindId(object))?.snapshots;
  return index ? cluster.find(index, object.name) : [];
}

/** While there is one, the volume cannot be destroyed. */
export function clonesOf(cluster: Scope, object: BackendVolume): readonly BackendVolume[] {
  const index = indexes.get(kindId(object))?.byOrigin;
  return index ? cluster.find(index, object.name) : [];
}

/** The node whose agent alone can destroy the data. A replacement node may have taken over the id. */
export function agentNodeOf(cluster: Scope, { spec: { ownerNodeID } }: BackendVolume): Node | undefined {
  const nodes = ownerNodeID ? cluster.find(nodesByOwnerId, ownerNodeID) : [];
  return nodes.find(({ labels }) => labels[NODE_ID_LABEL] === ownerNodeID) ?? nodes[0];
}

export interface BackendBlocker extends Evidence {
  /** True when no agent is left that could ever destroy the data. */
  forGood: boolean;
}

/** What keeps a backend's object from going once it is deleted. */
export function blockerOfBackend(object: BackendVolume, cluster: Scope): BackendBlocker | null {
  const { ownerNodeID } = object.spec;
  const node = agentNodeOf(cluster, object);
  if (ownerNodeID && !node)
    return { text: `Only the agent on node ${ownerNodeID} can destroy it, and that node is gone.`, forGood: true };
  if (node && isNodeDown(node))
    return {
      text: `Only the agent on node ${node.name} can destroy it, and that node is down.`,
      ref: node,
      forGood: false,
    };
  const [clone] = clonesOf(cluster, object);
  if (clone)
    return {
      text: `It cannot be destroyed while its clone, ${describeRef(clone)}, exists.`,
      ref: clone,
      forGood: false,
    };
  const foreign = object.finalizers.filter((finalizer) => finalizer !== backendOfObject(object)?.finalizer);
  return foreign.length > 0
    ? { text: `Its agent waits for the finalizer ${listOf(foreign)} to go first.`, forGood: false }
    : null;
}
