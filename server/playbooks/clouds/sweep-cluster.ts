import { z } from "zod";
import { actorSystemOf } from "@/server/inventory/actor-systems";
import { pvsOfDisk } from "@/server/inventory/disks/clusters";
import { originalClaimOf, shortName } from "@/server/inventory/disks/marks";
import { ownershipOf } from "@/server/inventory/disks/ownership";
import { Disks } from "@/server/model/cloud";
import { sumOfBytes } from "@/server/model/lists";
import { count, formatBytes } from "@/server/model/words";
import { deleteOptions } from "../core/deleter";
import { canBeCopied } from "../parts/cloud-copy";
import { mergeDrafts } from "../parts/merge";
import { safetyCopyChoice } from "../parts/safety-copy";
import { commonOptions, definePlaybook, refusal, targetOf } from "../playbook";
import { diskDeletion, ownerIsStill, snapshotsOn } from "./delete-disk";

const options = commonOptions.extend({
  /** The cluster's name as its disks give it. With this, the target only names the cloud, and may be gone itself. */
  cluster: z.string().min(1).optional(),
  /** The ids of disks to leave. */
  leave: z.array(z.string()).default([]),
  deleteSnapshots: z.boolean().default(false),
});

/** Deletes what a cluster that is gone has left in one cloud. The target is any of those disks. */
export const sweepCluster = definePlaybook({
  id: "sweep-cluster",
  options,
  plan({ target, options: { cluster, leave, safetyCopy, deleteSnapshots }, planId, stopped }, inventory) {
    const name = cluster ?? ownershipOf(targetOf(inventory, target, Disks), inventory).name;
    const title = `Delete the disks left by ${name ? `cluster ${name}` : "a deleted cluster"}`;
    const disks = inventory
      .at(target)
      .list(Disks)
      .filter((disk) => {
        if (actorSystemOf(disk, inventory) || pvsOfDisk(disk, inventory).length > 0) return false;
        const owner = ownershipOf(disk, inventory);
        return owner.state === "cluster-gone" && owner.name === name;
      });
    if (!name || disks.length === 0)
      return refusal(title, {
        message: "No disk here is shown to belong to that cluster, or the cluster is not shown to be gone.",
      });

    const deleting = deleteOptions.parse({ safetyCopy, deleteSnapshots });
    const entries = disks.map((disk) => {
      const draft = diskDeletion(
        disk,
        { target: disk, options: deleting, planId, stopped },
        [ownerIsStill({ target: disk, name })],
        inventory,
      );
      const blocker = draft.blockers?.[0]?.message;
      return {
        disk,
        draft,
        blocker,
        left: blocker ?? (leave.includes(disk.name) ? "You chose to leave it." : undefined),
      };
    });
    const going = entries.flatMap(({ draft, left }) => (left ? [] : draft));
    const merged = mergeDrafts(going, {
      prompt: `Type the cluster's name to confirm that these ${count(going.length, "disk")} were its own. Their data will be destroyed.`,
      expected: name,
    });
    const hasSnapshots = disks.some((disk) => snapshotsOn(disk, inventory).length > 0);
    return {
      ...merged,
      title,
      summary: `Deletes ${count(going.length, "disk")} (${formatBytes(sumOfBytes(merged.frees))}) that ${name} left in ${target.source}. Each is checked again just before its own steps.`,
      blockers: going.length === 0 ? [{ message: "Every disk that it left is being left alone." }] : [],
      choices: [
        {
          type: "many",
          option: "leave",
          label: "Leave these alone",
          value: entries.flatMap(({ disk, left }) => (left ? disk.name : [])),
          values: entries.map(({ disk, blocker }) => ({
            value: disk.name,
            label: shortName(disk),
            help: originalClaimOf(disk, inventory.registry),
            disabled: blocker,
          })),
        },
        ...(disks.some((disk) => canBeCopied(disk, inventory)) ? [safetyCopyChoice(safetyCopy, inventory)] : []),
        ...(hasSnapshots
          ? [
              {
                type: "toggle" as const,
                option: "deleteSnapshots",
                label: "Delete their snapshots too",
                value: deleteSnapshots,
              },
            ]
          : []),
      ],
      tables: [
        {
          title: "What the cluster left",
          columns: ["Disk", "Made for PVC", "Size", "With this plan"],
          rows: entries.map(({ disk, left }) => ({
            cells: [
              shortName(disk),
              originalClaimOf(disk, inventory.registry) ?? "",
              disk.bytes ? formatBytes(disk.bytes) : "",
              left
                ? `Left alone. ${left}`
                : safetyCopy && canBeCopied(disk, inventory)
                  ? "Copied, then deleted"
                  : "Deleted",
            ],
            tone: left ? "good" : "danger",
          })),
        },
      ],
    };
  },
});
