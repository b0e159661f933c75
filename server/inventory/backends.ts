import type { Backend, BackendVolumeInfo } from "@/server/extension-points/backend";
import type { Registry } from "@/server/extension-points/registry";
import type { Evidence } from "@/server/model/finding";
import { Nodes, type Node } from "@/server/model/kubernetes/cluster";
import type { KubeObject } from "@/server/model/kubernetes/object";
import { PersistentVolumes, type PersistentVolume } from "@/server/model/kubernetes/storage";
import { describeRef, kindId, type Ref } from "@/server/model/ref";
import { listOf } from "@/server/model/words";
import { defineIndex } from "./fact-index";
import type { Scope } from "./inventory";
import { isNodeDown } from "./nodes";
import { perRegistry, suppliedFor } from "./registered";

type OfKind = Pick<Ref, "kind" | "group">;

export const backendsIn = suppliedFor("backends");

export function backendOfDriver(driver: string | undefined, registry: Registry): Backend | undefined {
  return backendsIn(registry).find((backend) => backend.driver === driver);
}

/** The system that an object is a volume of. */
export function backendOfObject(object: OfKind, registry: Registry): Backend | undefined {
  const id = kindId(object);
  return backendsIn(registry).find(({ volumes }) => volumes.id === id);
}

/** Empty for an object that is no backend's volume. */
export function backendVolumeInfo(object: KubeObject, registry: Registry): BackendVolumeInfo {
  return backendOfObject(object, registry)?.describe(object) ?? {};
}

const keysOf = (key: string | undefined): string[] => (key ? [key] : []);

// The objects' namespace is configurable, so no key has it.
const indexesIn = perRegistry(
  (registry) =>
    new Map(
      backendsIn(registry).map((backend) => {
        const { volumes, snapshots } = backend;
        const indexes = {
          byHandle: defineIndex(volumes, (volume) => keysOf(backend.describe(volume).handle?.toLowerCase())),
          byOrigin: defineIndex(volumes, (volume) => keysOf(backend.describe(volume).dependsOn)),
          snapshots: snapshots && defineIndex(snapshots.kind, (snapshot) => keysOf(snapshots.volumeOf(snapshot))),
        };
        return [volumes.id, indexes];
      }),
    ),
);

const handleKey = (driver: string, handle: string): string => `${driver}/${handle.toLowerCase()}`;

const pvsByHandle = defineIndex(PersistentVolumes, ({ spec: { csi } }, registry) =>
  csi?.volumeHandle && backendOfDriver(csi.driver, registry) ? [handleKey(csi.driver, csi.volumeHandle)] : [],
);

const nodesByOwnerId = defineIndex(Nodes, ({ name, labels }, registry) => [
  ...new Set([name, ...backendsIn(registry).flatMap(({ nodeIdLabel }) => keysOf(nodeIdLabel && labels[nodeIdLabel]))]),
]);

export function backendVolumeOf(cluster: Scope, { spec: { csi } }: PersistentVolume): KubeObject | undefined {
  const { registry } = cluster.inventory;
  const index = indexesIn(registry).get(backendOfDriver(csi?.driver, registry)?.volumes.id ?? "")?.byHandle;
  return index && csi?.volumeHandle ? cluster.find(index, csi.volumeHandle.toLowerCase())[0] : undefined;
}

export function pvsWithHandle(cluster: Scope, { driver }: Backend, handle: string): readonly PersistentVolume[] {
  return cluster.find(pvsByHandle, handleKey(driver, handle));
}

export function pvsOfBackendVolume(cluster: Scope, object: KubeObject): readonly PersistentVolume[] {
  const backend = backendOfObject(object, cluster.inventory.registry);
  return backend ? pvsWithHandle(cluster, backend, backend.describe(object).handle ?? "") : [];
}

export function snapshotsInside(cluster: Scope, object: Ref): readonly KubeObject[] {
  const index = indexesIn(cluster.inventory.registry).get(kindId(object))?.snapshots;
  return index ? cluster.find(index, object.name) : [];
}

/** While there is one, the volume cannot be destroyed. */
export function clonesOf(cluster: Scope, object: Ref): readonly KubeObject[] {
  const index = indexesIn(cluster.inventory.registry).get(kindId(object))?.byOrigin;
  return index ? cluster.find(index, object.name) : [];
}

/** The node whose agent alone can destroy the data. A replacement node may have taken over the id. */
export function agentNodeOf(cluster: Scope, object: KubeObject): Node | undefined {
  const backend = backendOfObject(object, cluster.inventory.registry);
  const [id, label] = [backend?.describe(object).ownerNode, backend?.nodeIdLabel];
  const nodes = id ? cluster.find(nodesByOwnerId, id) : [];
  return nodes.find(({ labels }) => label && labels[label] === id) ?? nodes.find(({ name }) => name === id);
}

export interface BackendBlocker extends Evidence {
  /** True when no agent is left that could ever destroy the data. */
  forGood: boolean;
}

/** What keeps a backend's object from going once it is deleted. */
export function blockerOfBackend(object: KubeObject, cluster: Scope): BackendBlocker | null {
  const { registry } = cluster.inventory;
  const { ownerNode } = backendVolumeInfo(object, registry);
  const node = agentNodeOf(cluster, object);
  if (ownerNode && !node)
    return { text: `Only the agent on node ${ownerNode} can destroy it, and that node is gone.`, forGood: true };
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
  const foreign = object.finalizers.filter((finalizer) => finalizer !== backendOfObject(object, registry)?.finalizer);
  return foreign.length > 0
    ? { text: `Its agent waits for the finalizer ${listOf(foreign)} to be removed first.`, forGood: false }
    : null;
}
