import { pendingClonesOf, unreadySnapshotsOf } from "@/server/inventory/delete-blockers";
import { heldBy, type HolderSource } from "../holder-source";
import { heldByEach } from "../many-holders";

export const copiesInProgress: HolderSource = {
  id: "copies-in-progress",
  holdsClaim: (claim, cluster) => [
    ...pendingClonesOf(cluster, claim).map((clone) =>
      heldBy(clone, "It is being cloned from this PVC.", { overrulable: false }),
    ),
    ...heldByEach(unreadySnapshotsOf(cluster, claim), cluster.inventory, (snapshot) =>
      heldBy(snapshot, "It is a snapshot of this PVC that is not ready.", { overrulable: false }),
    ),
  ],
};
