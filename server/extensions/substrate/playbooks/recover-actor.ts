import { z } from "zod";
import type { Inventory } from "@/server/inventory/inventory";
import type { Blocker, PlanTable } from "@/server/model/plan";
import { describeRef, refOf } from "@/server/model/ref";
import { listOf } from "@/server/model/words";
import { typedName } from "@/server/playbooks/parts/confirmations";
import { commonOptions, definePlaybook, refusal, targetOf, type PlanDraft } from "@/server/playbooks/playbook";
import {
  awaitedRefusal,
  RECOVERIES,
  RECOVERY_TITLES,
  recoveryRefusal,
  recoveryRemedy,
  type Recovery,
} from "../findings/remedies";
import { disksOfActor, diskLocationOf, type ActorDisk } from "../inventory/actor-disks";
import { hasLostWorker } from "../inventory/actors";
import { Actors, CALL_UNDER_WAY, type Actor } from "../kinds";
import { actorIsAsPlanned, actorReaches, type ActorAsPlanned } from "./checks";
import { deleteActorPlan } from "./delete-actor";
import { detachAll, withoutMounted } from "./detach";
import { kubectlAte } from "./kubectl-ate";

const HELP: Record<Recovery, string> = {
  retry: "You repeat the failed call with the command given. It goes on from where it stopped, and destroys nothing.",
  revert: "Keeps the disks and ends SUSPENDED. Execution state since the last durable snapshot is lost.",
  free: "Detaches its disks, and leaves the actor and its data as they are.",
  delete: "Destroys the actor and its own disks.",
};

/** By hand: Unberth never starts or stops a workload in Substrate. */
function retryPlan(actor: Actor, _disks: ActorDisk[], planned: ActorAsPlanned, inventory: Inventory): PlanDraft {
  const [target, verb] = [refOf(actor), CALL_UNDER_WAY.get(actor.state) ?? ""];
  const title = `Retry the ${verb} of ${describeRef(actor)}`;
  const instructions =
    "Check that the atelet pod on its node is Ready, then run the command. If it fails again, its error says what stranded the actor.";
  return {
    title,
    summary: HELP.retry,
    undo: { possible: true, text: "No data is destroyed. An error that cannot be retried leaves the actor CRASHED." },
    steps: [
      {
        title,
        reason: `Substrate takes up a ${verb} only when it is called again.`,
        target,
        preconditions: [actorIsAsPlanned(planned)],
        act: { type: "manual", target, instructions },
        command: kubectlAte(verb, actor, inventory),
        done: [actorReaches({ target, states: ["RUNNING", "SUSPENDED", "PAUSED"], failsIn: ["CRASHED", "DELETING"] })],
        waitsFor: `the ${verb} to finish`,
        deadlineSeconds: 660,
      },
    ],
  };
}

/** Substrate resumes neither a crashed actor nor one whose worker is gone. */
function afterFreeing(actor: Actor, { workerless }: ActorAsPlanned, canRevert: boolean): string {
  if (actor.state !== "CRASHED" && !workerless) return "The next resume attaches the disk again.";
  const outlook = canRevert ? "cannot be resumed until it is reverted" : "can only be deleted, not resumed";
  return `The actor stays ${actor.state}, and ${outlook}.`;
}

function freePlan(actor: Actor, disks: ActorDisk[], planned: ActorAsPlanned, inventory: Inventory): PlanDraft {
  const canRevert = !recoveryRefusal(actor, "revert", inventory);
  const detach = detachAll(
    actor,
    withoutMounted(actor, disks, inventory),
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
    undo: { possible: true, text: `No data is touched. ${afterFreeing(actor, planned, canRevert)}` },
    followUps: canRevert ? [recoveryRemedy(actor, "revert")] : [],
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
        command: kubectlAte("revert", actor, inventory),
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

const LETTING_GO = [
  ["free", "To let the other actor resume, free the disk. This one stays as it is."],
  ["revert", "Or revert this one, which frees the disk too."],
] as const;

function waysToLetGo(actor: Actor, inventory: Inventory): Blocker[] {
  if (!awaitedRefusal(actor, inventory)) return [];
  return LETTING_GO.filter(([way]) => !recoveryRefusal(actor, way, inventory)).map(([way, message]) => ({
    message,
    remedy: recoveryRemedy(actor, way),
  }));
}

function locationTable(actor: Actor, disks: ActorDisk[], inventory: Inventory): PlanTable {
  const rows = disks.map((found): PlanTable["rows"][number] => {
    const { record, history, cloud, disagree } = diskLocationOf(actor, found, inventory);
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
    columns: ["Volume", "Its record", "Unberth's history", "The cloud (trusted)"],
    rows,
  };
}

export const recoverActor = definePlaybook({
  id: "recover-actor",
  options: commonOptions.extend({ action: z.enum(RECOVERIES).optional() }),
  plan({ target, options, planId }, inventory) {
    const actor = targetOf(inventory, target, Actors);
    const disks = disksOfActor(actor, inventory);
    const offered = RECOVERIES.filter((each) => each !== "retry" || CALL_UNDER_WAY.has(actor.state));
    const action = options.action ?? offered.find((each) => !recoveryRefusal(actor, each, inventory)) ?? "free";
    const problem = recoveryRefusal(actor, action, inventory);

    const planned = { target: refOf(actor), state: actor.state, workerless: hasLostWorker(actor, inventory) };
    const version = CALL_UNDER_WAY.has(actor.state) ? actor.version : undefined;
    const planners = {
      retry: retryPlan,
      free: freePlan,
      revert: revertPlan,
      delete: () => deleteActorPlan(actor, disks, { ...planned, version }, { ...options, planId }, inventory),
    };
    const recovered = action === "revert" && actor.state !== "CRASHED" && !planned.workerless;
    const draft = problem
      ? refusal(
          `Recover ${describeRef(actor)}`,
          { message: problem, needless: recovered },
          ...(action === "delete" ? waysToLetGo(actor, inventory) : []),
        )
      : planners[action](actor, disks, planned, inventory);
    const values = offered.map((value) => ({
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
      tables: disks.length > 0 ? [locationTable(actor, disks, inventory)] : [],
      locks: [actor, ...disks.flatMap(({ disk }) => disk ?? []), ...(draft.locks ?? [])],
    };
  },
});
