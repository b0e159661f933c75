import { podsNaming } from "@/server/inventory/links";
import { perList } from "@/server/inventory/per-list";
import { Claims } from "@/server/model/kubernetes/storage";
import { isActive, isFinished, type Pod } from "@/server/model/kubernetes/workloads";
import { heldBy, type HolderSource } from "../holder-source";
import { heldByEach } from "../many-holders";

const byState = perList((all: readonly Pod[]) => ({
  finished: all.filter((pod) => !isActive(pod) && isFinished(pod)),
  unplaced: all.filter((pod) => !isActive(pod) && !isFinished(pod)),
  unfinished: all.filter((pod) => !isFinished(pod)),
}));

export const pods: HolderSource = {
  id: "pods",
  holdsClaim(claim, cluster) {
    const { finished, unplaced } = byState(podsNaming(cluster, claim));
    return [
      ...heldByEach(finished, cluster.inventory, (pod) => heldBy(pod, "It has finished, and still names this PVC.")),
      ...heldByEach(unplaced, cluster.inventory, (pod) =>
        heldBy(pod, "It is waiting for a node, and names this PVC.", { overrulable: false }),
      ),
    ];
  },

  holdsVolume({ claim, pv }, inventory) {
    const { namespace, name } = pv?.spec.claimRef ?? {};
    if (claim || !pv || !name || inventory.at(pv).get(Claims, name, namespace)) return [];
    const { unfinished } = byState(inventory.optional(() => podsNaming(inventory.at(pv), { namespace, name })));
    return heldByEach(unfinished, inventory, (pod) =>
      heldBy(pod, `It still names PVC ${namespace}/${name}, whose data this is.`),
    );
  },
};
