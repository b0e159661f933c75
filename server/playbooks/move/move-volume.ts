import { finishRemedy, moveBackRemedy } from "@/server/findings/move/remedies";
import type { Inventory } from "@/server/inventory/inventory";
import type { Remedy } from "@/server/model/finding";
import { Claims, type Claim } from "@/server/model/kubernetes/storage";
import type { Blocker } from "@/server/model/plan";
import { parseQuantity } from "@/server/model/quantity";
import { describeRef, kindId, refKey, uniqueRefs } from "@/server/model/ref";
import { count, formatBytes, formatDuration, listOf } from "@/server/model/words";
import { storable } from "../check";
import { helpersTurnedOff } from "../helpers";
import { definePlaybook, refusal, targetOf, type PlanDraft, type PlanRequest } from "../playbook";
import type { MoveRequest } from "./move";
import { moveOptions, type MoveOptions } from "./options";
import { choicesFor } from "./planning/choices";
import { claimsNamed, isBlocker, requestFor, whyNotASize } from "./planning/request";
import { beforeAndAfter, copyingMsOf, downtimeOf, downtimeTable } from "./planning/tables";
import { stageOf, type Stage } from "./stage";
import { planToFinish } from "./swap/finish-move";
import { byWorkload } from "./workloads";

function whereTo({ storageClass, size, zone, node, awayFrom }: MoveOptions): string {
  const bytes = parseQuantity(size);
  const what = [bytes !== null && formatBytes(bytes), storageClass && `StorageClass ${storageClass}`]
    .filter(Boolean)
    .join(" of ");
  const place = node ? `node ${node}` : zone && (/^zone/i.test(zone) ? zone : `zone ${zone}`);
  const to = what && place ? `${what} ${node ? "on" : "in"} ${place}` : what || place;
  return [awayFrom && !node && `off node ${awayFrom}`, to && `to ${to}`].filter(Boolean).join(", ");
}

function stagesOf(requests: readonly MoveRequest[], options: MoveOptions, inventory: Inventory): Stage[] {
  const stages: Stage[] = [];
  for (const claims of byWorkload(
    requests.map(({ claim }) => claim),
    inventory,
  )) {
    const [first, ...rest] = requests.filter(({ claim }) => claims.includes(claim));
    if (first)
      stages.push(
        stageOf(
          [first, ...rest],
          stages.flatMap(({ moves }) => moves),
          options,
          inventory,
        ),
      );
  }
  return stages;
}

function summaryOf(stages: readonly Stage[], claims: number): string {
  const [stage, another] = stages;
  const copy =
    claims === 1
      ? "Its files are copied to a new volume and verified, and the PVC keeps its name."
      : "Their files are copied to new volumes and verified, and each PVC keeps its name.";
  if (another) return `${copy} One workload is stopped at a time.`;
  const stopped = stage?.pause.stopped ?? [];
  return stage && stopped.length > 0
    ? `${copy} This stops ${listOf(stopped.map(describeRef))} for ${downtimeOf(stage)}.`
    : `${copy} No workload has to stop.`;
}

function deadlineWarnings(stages: readonly Stage[], { settings }: Inventory): string[] {
  return stages
    .flatMap(({ moves }) => moves)
    .filter((move) => copyingMsOf(move) > settings.helpers.deadlineMs)
    .map(
      ({ claim }) =>
        `The copy of ${describeRef(claim)} may outlast its helper pods, which live ${formatDuration(settings.helpers.deadlineMs)} at most. Raise their deadline in Unberth's config.`,
    );
}

function undoOf(claims: number, { settings }: Inventory): PlanDraft["undo"] {
  const old = claims === 1 ? "The old volume is" : "The old volumes are";
  return {
    possible: true,
    text: `${old} never written to, and kept in the recycle bin for ${formatDuration(settings.quarantineMs)} to move back to. You pay for both until you purge the old. A run that stops before the swap puts everything back.`,
  };
}

function draftOf(stages: readonly Stage[], inventory: Inventory): Omit<PlanDraft, "title"> {
  const moves = stages.flatMap((stage) => stage.moves);
  const pauses = stages.map(({ pause }) => pause);
  return {
    summary: summaryOf(stages, moves.length),
    undo: undoOf(moves.length, inventory),
    steps: stages.flatMap(({ steps }) => steps),
    blockers: stages.flatMap(({ blockers }) => blockers),
    warnings: [...new Set([...stages.flatMap(({ warnings }) => warnings), ...deadlineWarnings(stages, inventory)])],
    confirmations: pauses.flatMap(({ confirmations }) => confirmations),
    tables: [beforeAndAfter(moves, inventory), downtimeTable(stages, inventory)],
    locks: uniqueRefs([
      ...moves.flatMap(({ claim, pv, spare }) => [claim, pv, ...(spare ? [spare] : [])]),
      ...pauses.flatMap(({ locks }) => locks),
    ]),
    followUps: [
      ...stages.flatMap(({ moves: [first] }) =>
        first ? finishRemedy(first.pv, `Finish the move of ${first.claim.name}`) : [],
      ),
      ...moves.map(({ claim, pv }) => moveBackRemedy(pv, moves.length > 1 ? `Move ${claim.name} back` : undefined)),
    ],
    affects: uniqueRefs(pauses.flatMap(({ affects }) => affects)),
  };
}

/** What to plan instead, where an earlier run has begun its swap. */
function aftermathOf(request: PlanRequest<MoveOptions>, inventory: Inventory): PlanDraft | null {
  const { target, options, stopped } = request;
  const isClaim = kindId(target) === Claims.id;
  const finish = isClaim || stopped ? planToFinish(request, inventory) : null;
  if (!finish)
    return stopped && !isClaim
      ? refusal(stopped.plan.title, { message: "Every PVC of that run has moved, or is gone.", needless: true })
      : null;
  const isUntouched = isClaim && !finish.locks?.some((ref) => refKey(ref) === refKey(target));
  const rest: Remedy = { playbook: "move-volume", target, options: storable(options), title: "Move the other PVCs" };
  return { ...finish, followUps: isUntouched ? [rest] : [] };
}

export const moveVolume = definePlaybook({
  id: "move-volume",
  options: moveOptions,
  plan(request, inventory) {
    const { target, options, planId } = request;
    const aftermath = aftermathOf(request, inventory);
    if (aftermath) return aftermath;
    const claim = targetOf(inventory, target, Claims);
    const named = claimsNamed(claim, options.claims, inventory);
    const claims = named.filter((each): each is Claim => !isBlocker(each));
    const subject = claims.length === 1 ? describeRef(claim) : count(claims.length, "PVC");
    const badSize = whyNotASize(options.size);
    const to = whereTo(badSize ? { ...options, size: undefined } : options);
    const title = `Move ${subject} ${to}`.trim();
    const answers = claims.map((each) => requestFor(each, options, planId, inventory));
    if (answers[0] && isBlocker(answers[0])) return refusal(title, answers[0]);

    const choices = choicesFor([claim, ...claims.slice(1)], options, inventory);
    // That helpers are off is said at once, before anyone labours over the choices.
    const refuse = (...blockers: Blocker[]): PlanDraft => ({
      ...refusal(title, ...blockers, ...helpersTurnedOff(inventory)),
      choices,
    });
    const faults = [...named, ...answers, ...(badSize ? [badSize] : [])].filter(isBlocker);
    if (faults.length > 0) return refuse(...faults);
    if (!to)
      return {
        ...refuse({ message: "Choose another StorageClass, size or place above.", awaitsChoice: true }),
        summary: "The files are copied to a new volume and verified, and the PVC keeps its name.",
        undo: undoOf(claims.length, inventory),
      };

    const stages = stagesOf(
      answers.filter((each): each is MoveRequest => !isBlocker(each)),
      options,
      inventory,
    );
    if (stages.some(({ steps }) => steps.length === 0)) return refuse(...stages.flatMap(({ blockers }) => blockers));
    return { title, choices, ...draftOf(stages, inventory) };
  },
});
