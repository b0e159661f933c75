import { freedBy } from "@/server/inventory/cost";
import type { Inventory } from "@/server/inventory/inventory";
import { describeRef, refOf } from "@/server/model/ref";
import { capitalize, count, listOf, sentences } from "@/server/model/words";
import { typedName } from "@/server/playbooks/parts/confirmations";
import { deleteDiskStep, describeDisk } from "@/server/playbooks/parts/disks";
import { safetyCopyOf } from "@/server/playbooks/parts/safety-copy";
import { awaitGoneStep } from "@/server/playbooks/parts/steps";
import type { PlanDraft, StepDraft } from "@/server/playbooks/playbook";
import { volumeOutcomeOf, type ActorDisk } from "../inventory/actor-disks";
import { volumeOfActorDisk } from "../inventory/chain";
import { borrowedBy } from "../inventory/shared-volumes";
import { isLive, type Actor } from "../kinds";
import { actorDisksMayGo, actorIsAsPlanned, diskKeyOf, machinesOf, type ActorAsPlanned } from "./checks";
import { detachAll, withoutMounted } from "./detach";
import { kubectlAte } from "./kubectl-ate";
import { objectionsToDelete, objectionsToDetach } from "./other-claims";

function summaryOf(doomed: readonly ActorDisk[], kept: readonly ActorDisk[]): string {
  const names = listOf(kept.map(({ volume }) => volume.shared ?? volume.name));
  return sentences(
    `Deletes the actor${doomed.length > 0 ? `, and with it ${count(doomed.length, "disk")}` : ""}.`,
    names && (kept.length === 1 ? `Shared volume ${names} stays.` : `Shared volumes ${names} stay.`),
  );
}

function diskGoneSteps({ disk, volume }: ActorDisk): StepDraft[] {
  if (!disk) return [];
  if (volume.handle)
    return [
      awaitGoneStep(disk, {
        title: `Wait until ${describeDisk(disk)} is deleted`,
        reason: "Substrate can delete the actor and leave its disk behind.",
        deadlineSeconds: 900,
      }),
    ];
  return [
    deleteDiskStep(disk, { reason: "The actor's record never got this disk's handle, so Substrate leaves it behind." }),
  ];
}

/** The copy comes first: once the disk is detached, anyone's retry of the delete destroys it. */
export function deleteActorPlan(
  actor: Actor,
  all: ActorDisk[],
  planned: ActorAsPlanned,
  request: { safetyCopy: boolean; planId: string },
  inventory: Inventory,
): PlanDraft {
  const target = refOf(actor);
  const fates = new Map(all.map((disk) => [disk, volumeOutcomeOf(actor, disk, inventory)]));
  const disks = all.filter((disk) => fates.get(disk) !== "stays");
  const kept = all.filter((disk) => fates.get(disk) === "stays");
  const sharers = [...new Set(disks.flatMap((disk) => disk.sharers))];
  const mayGo = actorDisksMayGo({
    target,
    disks: disks.map(diskKeyOf),
    sharers: sharers.map(({ uid }) => uid),
    machines: disks.flatMap(machinesOf),
  });
  const preconditions = [actorIsAsPlanned(planned), mayGo];
  const volumes = disks.flatMap(({ disk }) => (disk ? volumeOfActorDisk(disk, inventory) : []));
  const copies = volumes.map((volume) =>
    safetyCopyOf(volume, { wanted: request.safetyCopy, planId: request.planId, preconditions }, inventory),
  );
  const deleting = actor.state === "DELETING" && disks.length > 0;
  const why = disks.length > 0 ? "Substrate cannot delete a disk that is attached." : "";
  const whyKept = kept.length > 0 ? "Nothing would detach a shared disk once the actor is deleted." : "";
  const risk = deleting ? "From here on, anyone's retry of the delete destroys its disks." : "";
  // A shared disk that someone else has attached is no obstacle to the delete.
  const leftOver = kept.filter((disk) => objectionsToDetach(actor, disk, inventory).length === 0);
  const detach = detachAll(
    actor,
    withoutMounted(actor, [...leftOver, ...disks], inventory),
    { reason: sentences(why, whyKept, risk), preconditions, destroysData: deleting },
    inventory,
  );
  const copied = copies.length === disks.length && copies[0]?.undo.possible;
  const data = copied
    ? "Its disks can be restored from the safety copy, in the recycle bin."
    : "No copy of its disks is made.";
  const undo = { possible: false, text: sentences("The actor cannot be brought back.", disks.length > 0 ? data : "") };

  return {
    title: `Delete ${describeRef(actor)}`,
    summary: summaryOf(disks, kept),
    undo,
    steps: [
      ...copies.flatMap(({ steps }) => steps),
      ...detach.steps,
      awaitGoneStep(target, {
        title: `Delete ${describeRef(actor)}`,
        reason: "The actor is read again first, and its UID and version are sent where the server takes them.",
        preconditions: [actorIsAsPlanned({ ...planned, mayBeGone: true }), mayGo],
        act: { type: "delete-actor", target, states: [...new Set([actor.state, "DELETING"])] },
        command: kubectlAte(
          "delete",
          actor,
          inventory,
          isLive(actor) && inventory.source(actor.source)?.details.anyState === "yes" ? ["--any-state"] : [],
        ),
        deadlineSeconds: 660,
      }),
      ...disks.filter((disk) => fates.get(disk) === "goes").flatMap(diskGoneSteps),
    ],
    blockers: [
      ...disks.flatMap((disk) => objectionsToDelete(actor, disk, inventory)).map((message) => ({ message })),
      ...detach.blockers,
    ],
    warnings: disks.flatMap(({ volume: { shared } }) =>
      shared
        ? `Shared volume ${shared} is set to be deleted with its last actor, and no other is sure to keep it.`
        : [],
    ),
    choices: copies[0]?.choices ?? [],
    confirmations: [
      typedName(actor, disks.length > 0 ? "It and its disks will be destroyed." : "It will be destroyed."),
      ...detach.confirmations,
      ...sharers.map((sharer, i) => ({
        id: `sharer-${i + 1}`,
        prompt: `${capitalize(describeRef(sharer))} names the same disk, and will lose it too. Type its name.`,
        expected: sharer.name,
      })),
    ],
    locks: all.flatMap(({ volume }) => borrowedBy(actor, volume, inventory) ?? []),
    affects: sharers,
    frees: freedBy(volumes, inventory),
  };
}
