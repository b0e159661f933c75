import { z } from "zod";
import { volumeOfPv } from "@/server/inventory/chains/kubernetes";
import { pvsOfDisk } from "@/server/inventory/disks/clusters";
import { straysOf } from "@/server/inventory/disks/strays";
import { Disks } from "@/server/model/cloud";
import type { Remedy } from "@/server/model/finding";
import { reclaimPolicyOf } from "@/server/model/kubernetes/storage";
import { describeRef, refOf } from "@/server/model/ref";
import { chainOf, type Volume } from "@/server/model/volume";
import { listOf } from "@/server/model/words";
import { storedRef, strings } from "../arguments";
import { defineCheck, failed, met } from "../check";
import { typedName } from "../parts/confirmations";
import { detachFrom } from "../parts/detach";
import { describeDisk } from "../parts/disks";
import { reasonsToKeep, reclaimGuards } from "../parts/reasons-to-keep";
import { safetyCopyOf } from "../parts/safety-copy";
import { commonOptions, definePlaybook, refusal, targetOf } from "../playbook";

/** A provisioner keeps trying to delete such a disk, and only the attachment is stopping it. */
function awaitsReclaim({ claim, pv }: Volume): boolean {
  if (!pv || reclaimPolicyOf(pv) !== "Delete") return false;
  return claim ? claim.deletedAt !== null : pv.status.phase !== "Available";
}

/** With `harmless`, the plan has said that the detach destroys nothing. */
export const attachmentIsStray = defineCheck({
  type: "attachment-stray",
  args: z.object({ target: storedRef, machines: strings, harmless: z.boolean() }),
  text: ({ target, machines }) => `Nothing wants ${describeRef(target)} on ${listOf(machines)}.`,
  judge({ target, machines, harmless }, inventory) {
    const disk = inventory.resolve(target, Disks);
    if (!disk) return failed("The disk is gone.");
    if (harmless && pvsOfDisk(disk, inventory).some((pv) => awaitsReclaim(volumeOfPv(pv, inventory))))
      return failed("Its PV is now waiting to be deleted, so the detach would destroy its data.");
    const strays = new Set(straysOf(disk, inventory).map(({ attachment }) => attachment.machine));
    const wanted = disk.attachments.find(({ machine }) => machines.includes(machine) && !strays.has(machine));
    return wanted ? failed(`The disk is now wanted on ${wanted.machine}.`) : met();
  },
});

/** Frees a disk from the machines that hold it for no reason that we can see. */
export const detachDisk = definePlaybook({
  id: "detach-disk",
  options: commonOptions,
  plan({ target, options, planId }, inventory) {
    const disk = targetOf(inventory, target, Disks);
    const title = `Detach ${describeDisk(disk)}`;
    const strays = straysOf(disk, inventory);
    if (strays.length === 0)
      return refusal(title, {
        message:
          disk.attachments.length > 0
            ? "No attachment is left over: each is still needed, or is on a machine that Unberth cannot check."
            : "It is attached to no machine.",
      });

    const pvs = pvsOfDisk(disk, inventory);
    const volumes = pvs.map((pv) => volumeOfPv(pv, inventory));
    const doomed = volumes.find(awaitsReclaim);
    const machines = strays.map(({ attachment }) => attachment.machine);
    const preconditions = [
      attachmentIsStray({ target: disk, machines, harmless: !doomed }),
      ...(doomed?.pv ? reclaimGuards(doomed, doomed.pv, inventory) : []),
    ];
    const retain: Remedy = {
      playbook: "set-reclaim-policy",
      target: refOf(doomed?.pv ?? disk),
      title: "Set it to Retain",
      options: { policy: "Retain" },
    };
    const objections = (doomed ? reasonsToKeep(doomed, inventory) : []).map((blocker) => ({
      ...blocker,
      remedy: retain,
    }));
    const copy = doomed && safetyCopyOf(doomed, { wanted: options.safetyCopy, planId, preconditions }, inventory);
    const reason = "Nothing in a cluster knows of this attachment, so only the cloud can end it.";
    const detach = detachFrom(disk, strays, {
      reason,
      preconditions,
      destroysData: doomed !== undefined,
    });
    return {
      title,
      summary: `Detaches it from ${listOf(strays.map(({ label }) => label))}. ${doomed ? "Its PV is waiting to be deleted, so the provisioner will then destroy it." : "Its data is not touched."}`,
      undo: copy?.undo ?? { possible: true, text: "The disk can be attached again." },
      steps: [...(copy?.steps ?? []), ...detach.steps],
      blockers: [...objections, ...detach.blockers],
      choices: copy?.choices ?? [],
      confirmations: [...(doomed ? [typedName(disk)] : []), ...detach.confirmations],
      locks: volumes.flatMap(chainOf),
    };
  },
});
