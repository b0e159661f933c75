import { replicaOf } from "@/server/holders/replicas";
import { podsNaming } from "@/server/inventory/links";
import { homeNodes, isLocal, pinnedTo } from "@/server/inventory/locality";
import { isFinished, isPodReady } from "@/server/model/kubernetes/workloads";
import { describeRef } from "@/server/model/ref";
import { listOf } from "@/server/model/words";
import type { VolumeRule } from "../rule";
import { saying } from "../wording";
import { waitingSince } from "./stranded-pod";

/** A claim that nothing wants is an orphan wherever its node is, so this speaks only of wanted ones. */
export const localVolumeWithoutNode: VolumeRule = {
  id: "local-volume-without-node",
  title: "Local volume whose node is gone",
  check({ claim, pv }, usage, inventory) {
    if (!claim || !pv || claim.deletedAt !== null || !isLocal(pv)) return null;
    if (usage.state !== "in-use" && usage.state !== "held") return null;
    const cluster = inventory.at(pv);
    if (homeNodes(cluster, pv).length > 0) return null;
    const pods = podsNaming(cluster, claim).filter((pod) => !isFinished(pod));
    // A ready pod shows that the data is within reach, and that only a label has changed.
    if (pods.some(isPodReady) || !pods.every((pod) => inventory.isOverdue(waitingSince(pod)))) return null;
    const home = listOf(pinnedTo(pv));
    const rebuildable = inventory.optional(() => replicaOf(claim, cluster)) !== undefined;
    return {
      verdict: "stuck",
      ...saying(
        describeRef(claim),
        `cannot be mounted. It is stored on node ${home}, which is no longer in the cluster.`,
      ),
      evidence: [
        { text: `The node affinity of PV ${pv.name} matches the labels of no node.`, ref: pv },
        ...pods.map((pod) => ({ text: `Pod ${pod.name} can run nowhere else.`, ref: pod })),
        { text: `If the machine comes back with its drives and its labels, so does the data.` },
      ],
      nextStep: rebuildable
        ? `Bring node ${home} back if you can. If it is gone for good, rebuild the replica elsewhere.`
        : `Bring node ${home} back with its drives and its labels. If it is gone for good, delete the PVC and restore its data from a backup.`,
      related: pods,
      remedies: rebuildable
        ? [{ playbook: "rebuild-replica", target: claim, title: "Rebuild the replica elsewhere" }]
        : [],
      since: pods[0] ? waitingSince(pods[0]) : null,
    };
  },
};
