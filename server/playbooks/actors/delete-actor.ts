import { join } from "shlex";
import type { ActorDisk } from "@/server/inventory/actor-disks";
import { volumeOfActorDisk } from "@/server/inventory/chains/actors";
import { freedBy } from "@/server/inventory/cost";
import type { Inventory } from "@/server/inventory/inventory";
import { isLive, type Actor } from "@/server/model/actor";
import { describeRef, refOf } from "@/server/model/ref";
import { capitalize, count } from "@/server/model/words";
import { typedName } from "../parts/confirmations";
import { deleteDiskStep, describeDisk } from "../parts/disks";
import { safetyCopyOf } from "../parts/safety-copy";
import { awaitGoneStep } from "../parts/steps";
import type { PlanDraft, StepDraft } from "../playbook";
import { actorDisksMayGo, actorIsAsPlanned, diskKeyOf, machinesOf, type ActorAsPlanned } from "./checks";
import { detachAll } from "./detach";
import { objectionsToDelete } from "./other-claims";

export function kubectlAte(verb: string, { name, namespace = "" }: Actor, ...flags: string[]): string {
  return join(["kubectl", "ate", verb, "actor", "-a", namespace, ...flags, "--", name]);
}

function diskGoneSteps({ disk, volume }: ActorDisk): StepDraft[] {
  if (!disk) return [];
  if (volume.handle)
    return [
      awaitGoneStep(disk, {
        title: `See ${describeDisk(disk)} go`,
        reason: "The record can go while the disk stays.",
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
  disks: ActorDisk[],
  planned: ActorAsPlanned,
  request: { safetyCopy: boolean; planId: string },
  inventory: Inventory,
): PlanDraft {
  const target = refOf(actor);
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
  const deleting = actor.state === "DELETING";
  const reason = `Substrate cannot delete a disk that is attached.${deleting ? " From here on, anyone's retry of the delete destroys it." : ""}`;
  const detach = detachAll(actor, disks, { reason, preconditions, destroysData: deleting }, inventory);
  const copied = copies.length === disks.length && copies[0]?.undo.possible;
  const data = copied
    ? "Its disks can be restored from the safety copy, in the recycle bin."
    : "No copy of its disks is made.";
  const undo = { possible: false, text: `The actor cannot be brought back. ${disks.length > 0 ? data : ""}`.trim() };

  return {
    title: `Delete ${describeRef(actor)}`,
    summary: `Deletes the actor, and with it ${count(disks.length, "disk")}.`,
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
          ...(isLive(actor) && inventory.source(actor.source)?.details.anyState === "yes" ? ["--any-state"] : []),
        ),
        deadlineSeconds: 660,
      }),
      ...disks.flatMap(diskGoneSteps),
    ],
    blockers: [
      ...disks.flatMap((disk) => objectionsToDelete(actor, disk, inventory)).map((message) => ({ message })),
      ...detach.blockers,
    ],
    choices: copies[0]?.choices ?? [],
    confirmations: [
      typedName(actor, "It and its disks will be destroyed."),
      ...detach.confirmations,
      ...sharers.map((sharer, i) => ({
        id: `sharer-${i + 1}`,
        prompt: `${capitalize(describeRef(sharer))} names the same disk, and will lose it too. Type its name.`,
        expected: sharer.name,
      })),
    ],
    affects: sharers,
    frees: freedBy(volumes, inventory),
  };
}
