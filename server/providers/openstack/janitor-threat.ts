import type { VolumeRule } from "@/server/findings/rule";
import { describeByClaim } from "@/server/inventory/describe-volume";
import { isSparedBy } from "@/server/inventory/disks/cleaners";
import { quarantineOf } from "@/server/inventory/quarantine";
import { clusterRef } from "@/server/model/kubernetes/cluster";
import { reclaimPolicyOf } from "@/server/model/kubernetes/storage";
import { CINDER_CLUSTER_TAG } from "./disk-tags";
import { janitor, JANITOR_KEEP_TAG, janitorNameOf } from "./janitor";

export const janitorThreat: VolumeRule = {
  id: "janitor-ignores-retain",
  title: "Retain will not stop the janitor",
  check(volume, usage, inventory) {
    const {
      head,
      pv,
      disks: [disk],
    } = volume;
    if (!pv || !disk || reclaimPolicyOf(pv) !== "Retain" || isSparedBy(janitor, disk) || quarantineOf(volume))
      return null;
    // An orphan has a finding already, and is not what anyone means to protect.
    if (usage.state === "unwanted" && inventory.isOlderThan(usage.idle.since, inventory.settings.graceMs)) return null;
    const cluster = janitorNameOf(disk, inventory.at(pv), inventory);
    if (!cluster) return null;
    const everything = clusterRef(pv.source);
    return {
      verdict: "at-risk",
      consequence: "The data may be lost when the cluster is deleted. The Cluster API janitor ignores Retain.",
      summary: `The data of ${describeByClaim(head)} may be lost when cluster ${cluster} is deleted. The Cluster API janitor ignores Retain.`,
      evidence: [
        {
          text: `The janitor deletes every volume with ${CINDER_CLUSTER_TAG}=${cluster}, and never looks at the reclaim policy.`,
          ref: disk,
        },
        { text: `The disk does not have ${JANITOR_KEEP_TAG}=true, the one mark that it respects.` },
        {
          text: "The janitor can be told to keep all volumes, but only on the management cluster, which Unberth cannot see.",
          missing: true,
        },
      ],
      remedies: [{ playbook: "protect-from-janitor", target: head, title: "Protect it" }],
      group: {
        id: `janitor:${pv.source}`,
        title: `Retain volumes of ${pv.source} that the janitor would destroy`,
        note: "Their data may be lost when the cluster is deleted. The Cluster API janitor ignores Retain.",
        remedy: { playbook: "protect-from-janitor", target: everything, title: "Protect them all" },
      },
    };
  },
};
