import { orphanDraft } from "@/server/findings/disuse";
import type { VolumeRule } from "@/server/findings/rule";
import { saying } from "@/server/findings/wording";
import { shortName } from "@/server/inventory/disks/marks";
import type { Remedy } from "@/server/model/finding";
import { refOf } from "@/server/model/ref";
import { listOf } from "@/server/model/words";
import { ActorHistories, actorsOfDisk, makerOf } from "../inventory/actors";
import { isActorDisk } from "../inventory/disk-names";
import { sharedVolumesOfDisk } from "../inventory/shared-volumes";

export const abandonedActorDisk: VolumeRule = {
  id: "abandoned-actor-disk",
  title: "Disk of a deleted actor",
  check(volume, usage, inventory) {
    const [disk] = volume.disks;
    if (
      !disk ||
      disk !== volume.head ||
      !isActorDisk(disk, inventory.registry) ||
      disk.state === "deleting" ||
      actorsOfDisk(disk, inventory).length > 0 ||
      sharedVolumesOfDisk(disk, inventory).length > 0
    )
      return null;
    const maker = makerOf(disk, inventory.registry);
    const owner = maker ? "actor" : "shared volume";
    const known = inventory.recall(ActorHistories, maker ?? "");
    const origin = known
      ? { text: `Unberth saw actor ${known.atespace}/${known.name}, for which it was made.` }
      : {
          text: `Unberth ${maker ? "never saw the actor" : "keeps no record of the shared volume"} that it was made for. Substrate puts no mark on a disk, so another installation in this account would look the same.`,
        };

    const onlyAttached = usage.state === "held" && usage.holders.every(({ id }) => id.startsWith("attached"));
    if (onlyAttached && inventory.isOverdue(disk.createdAt)) {
      for (const gap of usage.gaps) inventory.addGap(gap);
      const words = saying(
        `disk ${shortName(disk)}`,
        `may be in use. It is attached to ${listOf(volume.nodes) || "a machine"}, but Unberth sees no ${owner} that has it.`,
      );
      const remedies: Remedy[] =
        usage.gaps.length > 0 ? [] : [{ playbook: "delete-orphan", target: refOf(disk), title: "Detach and delete" }];
      return { verdict: "unknown", ...words, evidence: [origin], remedies };
    }
    const draft = orphanDraft(volume, usage, inventory, {
      consequence: `Nothing uses it. The ${owner} that it was made for is gone.`,
      what: `Nothing uses disk ${shortName(disk)}. The ${owner} that it was made for is gone`,
      evidence: [
        { text: `No ${owner} has the UID in its name, and no actor or shared volume names the disk.` },
        origin,
      ],
    });
    // Quarantine exists to bring a claim back, and an actor cannot be brought back.
    return draft && { ...draft, remedies: draft.remedies?.filter(({ playbook }) => playbook === "delete-orphan") };
  },
};
