import { z } from "zod";
import { RECOVERIES, RECOVERY_TITLES, recoveryRefusal, type Recovery } from "@/server/findings/actors/remedies";
import { disksOfActor, waitsBehind, whereaboutsOf, type ActorDisk } from "@/server/inventory/actor-disks";
import { hasLostWorker } from "@/server/inventory/actors";
import type { Inventory } from "@/server/inventory/inventory";
import { Actors, isLive, type Actor } from "@/server/model/actor";
import type { PlanTable } from "@/server/model/plan";
import { describeRef, refOf } from "@/server/model/ref";
import { capitalize, listOf } from "@/server/model/words";
import { typedName } from "../parts/confirmations";
import { commonOptions, definePlaybook, refusal, targetOf, type PlanDraft } from "../playbook";
import { actorIsAsPlanned, actorReaches, type ActorAsPlanned } from "./checks";
import { deleteActorPlan, kubectlAte } from "./delete-actor";
import { detachAll } from "./detach";

const HELP: Record<Recovery, string> = {
  revert: "Keeps the disks and ends SUSPENDED. Execution state since the last durable snapshot is lost.",
  free: "Detaches its disks, and leaves the actor and its data as they are.",
  delete: "Destroys the actor and its disks.",
};

function freePlan(actor: Actor, disks: ActorDisk[], planned: ActorAsPlanned, inventory: Inventory): PlanDraft {
  const detach = detachAll(
    actor,
    disks,
    {
      reason: "Substrate has lost track of this attachment, and will never end it.",
      preconditions: [actorIsAsPlanned(planned)],
    },
    inventory,
  );
  const idle =
    detach.steps.length === 0 && detach.blockers.length === 0
      ? [{ message: "None of its disks has an attachment that is left over." }]
      : [];
  return {
    ...detach,
    title: `Free the disks of ${describeRef(actor)}`,
    summary: HELP.free,
    undo: { possible: true, text: "No data is touched. The next resume attaches the disk again." },
    blockers: [...detach.blockers, ...idle],
  };
}

function revertPlan(actor: Actor, disks: ActorDisk[], planned: ActorAsPlanned, inventory: Inventory): PlanDraft {
  const [target, preconditions] = [refOf(actor), [actorIsAsPlanned(planned)]];
  const detach = detachAll(
    actor,
    disks,
    { reason: "A revert detaches only from a node that the record still names.", preconditions },
    inventory,
  );
  return {
    title: `Revert ${describeRef(actor)}`,
    summary: HELP.revert,
    undo: { possible: false, text: "The lost execution state cannot be brought back. The disks are not touched." },
    steps: [
      ...detach.steps,
      {
        title: `Revert ${describeRef(actor)}`,
        reason: "The call takes no preconditions, so the actor is read again just before it.",
        target,
        preconditions,
        act: { type: "revert-actor", target, states: [...new Set([actor.state, "REVERTING"])] },
        command: kubectlAte("revert", actor),
        // A request may wake it the moment that it is suspended.
        done: [
          actorReaches({ target, states: planned.workerless ? ["SUSPENDED"] : ["SUSPENDED", "RESUMING", "RUNNING"] }),
        ],
        waitsFor: `${describeRef(actor)} to be SUSPENDED`,
        deadlineSeconds: 660,
      },
    ],
    blockers: detach.blockers,
    confirmations: [
      typedName(actor, "It loses its execution state since the last durable snapshot."),
      ...detach.confirmations,
    ],
  };
}

function whereaboutsTable(actor: Actor, disks: ActorDisk[], inventory: Inventory): PlanTable {
  const rows = disks.map((found): PlanTable["rows"][number] => {
    const { record, history, cloud, disagree } = whereaboutsOf(actor, found, inventory);
    return {
      cells: [
        found.volume.name,
        record ?? "No node",
        history ?? "Never seen",
        cloud ? listOf(cloud) || "Detached" : "Not connected",
      ],
      tone: disagree ? "warning" : undefined,
    };
  });
  return {
    title: "Where its disks are attached",
    columns: ["Volume", "Its record", "Our history", "The cloud (trusted)"],
    rows,
  };
}

export const recoverActor = definePlaybook({
  id: "recover-actor",
  options: commonOptions.extend({ action: z.enum(RECOVERIES).optional() }),
  plan({ target, options, planId }, inventory) {
    const actor = targetOf(inventory, target, Actors);
    const disks = disksOfActor(actor, inventory);
    const action = options.action ?? RECOVERIES.find((each) => !recoveryRefusal(actor, each, inventory)) ?? "delete";
    const workerless = hasLostWorker(actor, inventory);
    const waiting =
      action === "free" && disks.some(({ hosts }) => hosts.some((host) => waitsBehind(actor, host, inventory)));
    const alive = isLive(actor) && !workerless && !waiting && !(action === "revert" && actor.state === "REVERTING");
    const problem =
      recoveryRefusal(actor, action, inventory) ??
      (alive && `${capitalize(describeRef(actor))} is ${actor.state}. Suspend it first.`);

    const planned = { target: refOf(actor), state: actor.state, workerless };
    const planners = {
      free: freePlan,
      revert: revertPlan,
      delete: () => deleteActorPlan(actor, disks, planned, { ...options, planId }, inventory),
    };
    const draft = problem
      ? refusal(`Recover ${describeRef(actor)}`, { message: problem })
      : planners[action](actor, disks, planned, inventory);
    const values = RECOVERIES.map((value) => ({
      value,
      label: RECOVERY_TITLES[value],
      help: HELP[value],
      disabled: recoveryRefusal(actor, value, inventory),
    }));
    return {
      ...draft,
      choices: [
        { type: "one", option: "action", label: "What to do", value: action, values },
        ...(draft.choices ?? []),
      ],
      tables: disks.length > 0 ? [whereaboutsTable(actor, disks, inventory)] : [],
      locks: [actor, ...disks.flatMap(({ disk }) => disk ?? [])],
    };
  },
});
