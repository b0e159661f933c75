import type { Draft, ObjectRule } from "@/server/findings/rule";
import { saying, type Wording } from "@/server/findings/wording";
import type { Host } from "@/server/inventory/disks/machines";
import type { Inventory } from "@/server/inventory/inventory";
import type { Evidence } from "@/server/model/finding";
import { sumOfKnown } from "@/server/model/lists";
import { describeRef } from "@/server/model/ref";
import { capitalize, formatDuration, listOf } from "@/server/model/words";
import {
  disksOfActor,
  volumeOutcomeOf,
  usersOn,
  waitsBehind,
  diskLocationOf,
  type ActorDisk,
} from "../inventory/actor-disks";
import { hasLostWorker, isStranded } from "../inventory/actors";
import { Actors, CALL_UNDER_WAY, isLive, type Actor } from "../kinds";
import { recoveryRemedies, recoveryRemedy, waitsForADisk } from "./remedies";

function visibleDisks(actor: Actor, inventory: Inventory): ActorDisk[] {
  return inventory.optional(() => disksOfActor(actor, inventory));
}

/** The attachments that no live actor accounts for. */
function leftovers({ disk, hosts }: ActorDisk, inventory: Inventory): Host[] {
  return disk ? hosts.filter((host) => inventory.optional(() => usersOn(disk, host, inventory)).length === 0) : [];
}

function nodesOf(disks: readonly ActorDisk[], inventory: Inventory): string {
  return listOf([...new Set(disks.flatMap((disk) => leftovers(disk, inventory).map(({ label }) => label)))]);
}

function locationEvidence(actor: Actor, found: ActorDisk, inventory: Inventory): Evidence {
  const { record, history, cloud, disagree } = diskLocationOf(actor, found, inventory);
  const accounts = `its record names ${record ?? "no node"}, and Unberth ${history ? `last saw it on ${history}` : "never saw it on a node"}`;
  if (!cloud)
    return {
      text: `Volume ${found.volume.name}: ${accounts}. No connected cloud lists the disk. Add its cloud to see where it is attached.`,
      missing: true,
    };
  return {
    text: `Volume ${found.volume.name}: ${accounts}. The cloud has it attached to ${listOf(cloud) || "nothing"}${disagree ? ", and Unberth goes by the cloud" : ""}.`,
    ref: found.disk,
  };
}

function draftOn(actor: Actor, disks: ActorDisk[], words: Wording, inventory: Inventory): Draft {
  const sizes = disks.flatMap(({ disk }) => disk?.bytes ?? []);
  return {
    verdict: "stuck",
    ...words,
    evidence: [
      ...(actor.crash ? [{ text: `It crashed: ${actor.crash}` }] : []),
      ...disks.map((disk) => locationEvidence(actor, disk, inventory)),
    ],
    related: disks.flatMap(({ disk }) => disk ?? []),
    volumeIds: disks.map(({ volumeId }) => volumeId),
    bytes: sumOfKnown(sizes),
    remedies: recoveryRemedies(actor, inventory),
    since: actor.changedAt,
  };
}

function timeInState({ state, changedAt }: Actor, { now }: Inventory): string | undefined {
  return changedAt === null ? undefined : `It has been ${state} for ${formatDuration(now - changedAt)}.`;
}

function isOverdueIn(state: string, actor: Actor, inventory: Inventory): boolean {
  return actor.state === state && inventory.isOverdue(actor.changedAt);
}

function isBlockedBy(waiter: Actor, disk: ActorDisk, inventory: Inventory): boolean {
  return (
    isOverdueIn("RESUMING", waiter, inventory) &&
    leftovers(disk, inventory).some((host) => waitsBehind(waiter, host, inventory))
  );
}

export const deletingActor: ObjectRule<Actor> = {
  id: "deleting-actor",
  title: "Actor stuck in DELETING",
  kind: Actors,
  check(actor, inventory) {
    if (!isOverdueIn("DELETING", actor, inventory)) return null;
    const disks = visibleDisks(actor, inventory);
    const doomed = disks.filter(
      (disk) => inventory.optional(() => volumeOutcomeOf(actor, disk, inventory)) !== "stays",
    );
    const nodes = nodesOf(doomed, inventory);
    const cause = nodes
      ? `Its disk is still attached to ${nodes}.`
      : "Substrate never retries a failed delete by itself.";
    const words = saying(describeRef(actor), `cannot finish deleting. ${cause}`, timeInState(actor, inventory));
    return draftOn(actor, disks, words, inventory);
  },
};

export const blockedActor: ObjectRule<Actor> = {
  id: "blocked-shared-disk",
  title: "Shared disk held on the old node",
  kind: Actors,
  check(actor, inventory) {
    if (!isOverdueIn("RESUMING", actor, inventory)) return null;
    const held = visibleDisks(actor, inventory).filter((disk) => isBlockedBy(actor, disk, inventory));
    const formers = [...new Set(held.flatMap(({ sharers }) => sharers.filter((sharer) => !isLive(sharer))))];
    // The delete is then the cause, and has the finding.
    if (held.length === 0 || formers.some((former) => isOverdueIn("DELETING", former, inventory))) return null;
    const by = formers[0] && `${capitalize(describeRef(formers[0]))} (${formers[0].state}) left it there.`;
    const draft = draftOn(
      actor,
      held,
      saying(describeRef(actor), `cannot resume. Its disk is still attached to ${nodesOf(held, inventory)}.`, by),
      inventory,
    );
    return {
      ...draft,
      related: [...(draft.related ?? []), ...formers],
      remedies: [recoveryRemedy(formers[0] ?? actor, "free")],
    };
  },
};

export const strandedActor: ObjectRule<Actor> = {
  id: "stranded-actor",
  title: "Actor stuck between two states",
  kind: Actors,
  check(actor, inventory) {
    // One that waits for a disk on another node is not at fault. If that attachment is left over, it has its own finding.
    if (!isStranded(actor, inventory) || waitsForADisk(actor, inventory)) return null;
    const disks = visibleDisks(actor, inventory);
    if (disks.length === 0) return null;
    const nodes = listOf([...new Set(disks.flatMap(({ hosts }) => hosts.map(({ label }) => label)))]);
    const words = saying(
      describeRef(actor),
      `is stuck in ${actor.state}. Substrate never retries a failed ${CALL_UNDER_WAY.get(actor.state)} by itself.`,
      timeInState(actor, inventory),
      nodes && `Its disk is attached to ${nodes}.`,
    );
    const draft = draftOn(actor, disks, words, inventory);
    // With no cloud to ask, the cause may be a disk that a crashed actor left on another node.
    const former = disks.flatMap(({ disk, sharers }) => (disk ? [] : sharers)).find(({ state }) => state === "CRASHED");
    const free = former && actor.state === "RESUMING" ? [recoveryRemedy(former, "free")] : [];
    return {
      ...draft,
      evidence: [
        ...draft.evidence,
        {
          text: "The log of Substrate's API server has the call's error. A node agent that is down is a common cause.",
        },
      ],
      remedies: [...free, ...(draft.remedies ?? [])],
    };
  },
};

export const crashedActor: ObjectRule<Actor> = {
  id: "crashed-actor",
  title: "Crashed actor holds a disk",
  kind: Actors,
  check(actor, inventory) {
    if (!isOverdueIn("CRASHED", actor, inventory)) return null;
    // A disk that another actor is waiting for is in that actor's finding.
    const disks = visibleDisks(actor, inventory).filter(
      (disk) => !disk.sharers.some((sharer) => isBlockedBy(sharer, disk, inventory)),
    );
    const attached = disks.filter((disk) => leftovers(disk, inventory).length > 0);
    if (attached.length > 0)
      return draftOn(
        actor,
        attached,
        saying(describeRef(actor), `crashed, and its disk is still attached to ${nodesOf(attached, inventory)}.`),
        inventory,
      );
    const unseen = disks.filter(({ disk, sharers }) => !disk && !sharers.some(isLive));
    return unseen.length > 0
      ? {
          ...draftOn(
            actor,
            unseen,
            saying(describeRef(actor), "crashed, and its disk may still be attached. Unberth cannot see the disk."),
            inventory,
          ),
          verdict: "unknown",
        }
      : null;
  },
};

export const workerGone: ObjectRule<Actor> = {
  id: "worker-gone",
  title: "Actor's worker is gone",
  kind: Actors,
  check(actor, inventory) {
    if (!hasLostWorker(actor, inventory) || !inventory.isOverdue(actor.changedAt)) return null;
    const worker = actor.worker?.pod ?? actor.worker?.name;
    return draftOn(
      actor,
      visibleDisks(actor, inventory),
      saying(
        describeRef(actor),
        `is ${actor.state} on a worker that no longer exists.`,
        worker ? `That worker was ${worker}.` : undefined,
      ),
      inventory,
    );
  },
};
