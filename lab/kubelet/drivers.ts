import type { Kube } from "../kube/client";
import { isReady, ownedBy } from "../kube/objects";
import { reconcile } from "../kube/reconcile";
import type { Node, ObjectOf } from "../kube/types";

/** The CSIDriver annotation, `key=value`, that keeps its node plugin to the nodes with that label. */
export const NODE_PLUGIN_SELECTOR = "lab.test/node-plugin-selector";

/** The CSIDriver annotation with the most volumes that its node plugin takes on a node. */
export const ATTACH_LIMIT = "lab.test/attach-limit";

export function runsOn({ metadata }: ObjectOf<"CSIDriver">, node: Node): boolean {
  const [key, value] = metadata.annotations?.[NODE_PLUGIN_SELECTOR]?.split("=") ?? [];
  return key === undefined || node.metadata.labels?.[key] === value;
}

/** Gives each Ready node a CSINode with the drivers that run there. An entry that is already in it stays as it is. */
export async function startRegistration(kube: Kube): Promise<void> {
  const [nodes, drivers, csiNodes] = await Promise.all([
    kube.watch("Node"),
    kube.watch("CSIDriver"),
    kube.watch("CSINode"),
  ]);

  reconcile(kube, nodes, [drivers, csiNodes], async (node) => {
    if (!isReady(node)) return;
    const { name } = node.metadata;
    const csiNode = csiNodes.get(name);
    const registered = csiNode?.spec.drivers ?? [];
    const added = drivers
      .all()
      .filter((driver) => runsOn(driver, node) && !registered.some((each) => each.name === driver.metadata.name))
      .map(({ metadata }) => {
        const limit = metadata.annotations?.[ATTACH_LIMIT];
        return { name: metadata.name, nodeID: name, ...(limit && { allocatable: { count: Number(limit) } }) };
      });
    const spec = { drivers: [...registered, ...added] };
    const metadata = { name, ownerReferences: ownedBy(node) };
    if (!csiNode) await kube.create({ apiVersion: "storage.k8s.io/v1", kind: "CSINode", metadata, spec });
    else if (added.length > 0) await kube.update(csiNode, { spec });
  });
}
