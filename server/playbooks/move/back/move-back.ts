import { z } from "zod";
import { finishRemedy, moveBackRemedy } from "@/server/findings/move/remedies";
import type { Inventory } from "@/server/inventory/inventory";
import { movedOn, movedTogetherWith } from "@/server/inventory/moves";
import { Claims, PersistentVolumes, type Claim } from "@/server/model/kubernetes/storage";
import { SAVED_POLICY_ANNOTATION } from "@/server/model/marks";
import type { Blocker, Choice } from "@/server/model/plan";
import { describeRef, kindId, refOf } from "@/server/model/ref";
import { capitalize, count, formatDuration, listOf } from "@/server/model/words";
import { storedRef } from "../../arguments";
import { defineCheck, defineSelection, failed, goneOrReplaced, met } from "../../check";
import {
  commonOptions,
  definePlaybook,
  refusal,
  type PlanDraft,
  type StepDraft,
  type StoppedRun,
} from "../../playbook";
import { swapBlockers, swapSteps, swapWarnings, trialsFor } from "../swap";
import { planToFinish } from "../swap/finish-move";
import { movingInMark, onlyIf, patchAsSeen, swapArgs, type Swap } from "../swap/marks";
import { firstMark, giveUpUndo, newPvIsKept, reserveStep } from "../swap/new-pv";
import { pauseFor } from "../workloads";
import type { NewRequest } from "../workloads/afterwards";
import { fitsQuotaAgain, whyOverQuota } from "./quota";
import { oldPvFor, wayBackTo, whyNotWaiting, whyUnusable, type Way } from "./ways";
import { countSteps, leftBehindTable, leftBehindWarnings, needsLook } from "./written-since";

/** Someone is waiting for it. */
const LOOK_SECONDS = 15;

export const waitsInBin = defineCheck({
  type: "old-pv-waits",
  args: z.object({ target: storedRef, movedAt: z.number() }),
  text: ({ target }) => `${capitalize(describeRef(target))} is as the move left it.`,
  judge({ target, movedAt }, inventory) {
    const pv = inventory.resolve(target, PersistentVolumes);
    if (!pv) return goneOrReplaced(target);
    const why =
      movedOn(pv)?.at === movedAt ? whyNotWaiting(pv, inventory) : `PV ${pv.name} has been out of the recycle bin.`;
    return why ? failed(why) : met();
  },
});

export const marksEarlierPv = defineSelection({
  type: "mark-earlier-pv",
  args: swapArgs.extend({ to: storedRef, spec: z.record(z.string(), z.json()), batch: z.string() }),
  text: ({ to, claim }) => `${capitalize(describeRef(to))} is marked as the next PV of ${describeRef(claim)}.`,
  select({ to: ref, spec, batch, ...swap }, inventory) {
    const [to, claim] = [inventory.resolve(ref, PersistentVolumes), inventory.resolve(swap.claim, Claims)];
    if (!to || !claim) return [];
    const policy = to.annotations[SAVED_POLICY_ANNOTATION] ?? "Retain";
    const mark = firstMark(swap, { claim, to, spec, batch, policy }, inventory);
    return [patchAsSeen(to, [movingInMark(mark)])];
  },
});

const swapOf = ({ claim, pv, token }: Way): Swap => ({ claim: refOf(claim), pv: refOf(pv), token });

function prepareSteps(way: Way, batch: string): StepDraft[] {
  const [swap, { old, spec, movedAt }] = [swapOf(way), way];
  return [
    {
      title: `Mark PV ${old.name} as the next PV of ${describeRef(way.claim)}`,
      reason: "The mark holds all it takes to finish the swap.",
      target: refOf(old),
      preconditions: [waitsInBin({ target: old, movedAt })],
      select: marksEarlierPv({ ...swap, to: old, spec, batch }),
      done: [newPvIsKept(swap)],
      waitsFor: "the change to be confirmed",
      deadlineSeconds: 60,
      undo: [giveUpUndo(swap, `Leave PV ${old.name} in the recycle bin`)],
    },
    // Nothing was copied, so a restart in between costs nothing.
    { ...reserveStep(swap), title: `Reserve PV ${old.name} for ${describeRef(way.claim)}`, unbroken: false },
  ];
}

function togetherChoice(others: readonly Way[], value: boolean): Choice {
  return {
    type: "toggle",
    option: "together",
    label: `Also move back ${listOf(others.map(({ claim }) => describeRef(claim)))}`,
    help: "They were moved in the same stop, so their old data is from the same moment.",
    value,
  };
}

function planFor(first: Way, others: readonly Way[], planId: string, inventory: Inventory): PlanDraft {
  const ways = [first, ...others];
  const names = listOf(ways.map(({ claim }) => describeRef(claim)));
  const becomes = (claim: Claim): NewRequest => {
    const { storageClassName, resources } = (ways.find((way) => way.claim === claim) ?? first).spec as Claim["spec"];
    return { storageClass: storageClassName, size: resources?.requests?.storage };
  };
  const pause = pauseFor(
    ways.map(({ claim }) => claim),
    inventory,
    { token: first.token, becomes },
  );
  const requests = ways.map(({ claim, spec }) => ({ claim: refOf(claim), spec }));
  const fits = fitsQuotaAgain({ claims: requests });
  const sound = [fits, ...ways.map(({ old, movedAt }) => waitsInBin({ target: old, movedAt }))];
  const obstacles = [
    whyOverQuota(requests, inventory),
    ...ways.map((way) => whyUnusable(way, pause.placements(way.claim), inventory)),
  ];
  return {
    title: `Move ${names} back`,
    summary: `Puts ${names} back on ${listOf(ways.map(({ old }) => describeRef(old)))}, with the data as it was ${formatDuration(Math.max(0, inventory.now - first.movedAt))} ago. Nothing is copied.`,
    undo: {
      possible: true,
      text: `No data is destroyed. ${capitalize(listOf(ways.map(({ pv }) => describeRef(pv))))} ${others.length > 0 ? "are" : "is"} put in the recycle bin for ${formatDuration(inventory.settings.quarantineMs)}, and this can be moved back in turn.`,
    },
    steps: [
      ...onlyIf(sound, [...ways.flatMap((way) => trialsFor(way, inventory)), ...pause.trials]),
      ...pause.stop,
      ...ways.flatMap((way) => countSteps(way, planId, pause.stillStopped, inventory)),
      ...ways.flatMap((way) => prepareSteps(way, first.token)),
      ...onlyIf([fits], swapSteps(ways.map(swapOf), pause.stillStopped, "swap")),
      ...pause.start.map((step) => ({ ...step, group: "swap" })),
    ],
    blockers: [
      ...ways.flatMap((way) => swapBlockers(way, inventory)),
      ...obstacles.flatMap((message): Blocker[] => (message ? [{ message }] : [])),
      ...pause.blockers,
    ],
    warnings: [
      ...ways.flatMap((way) => [...leftBehindWarnings(way, inventory), ...swapWarnings(way, inventory)]),
      ...pause.warnings,
    ],
    confirmations: pause.confirmations,
    tables: [leftBehindTable(ways, inventory)],
    lookFirst: ways
      .filter((way) => needsLook(way, inventory))
      .map(({ claim }) => ({ playbook: "inspect-volume", target: refOf(claim), options: { seconds: LOOK_SECONDS } })),
    followUps: [finishRemedy(first.old), moveBackRemedy(first.pv, "Undo the move back")],
    locks: [...ways.flatMap(({ claim, pv, old }) => [claim, pv, old]), ...pause.locks],
    affects: pause.affects,
  };
}

function hasCommitted({ plan, unfinished }: StoppedRun): boolean {
  return plan.steps.some((step) => step.commits && !unfinished.some(({ id }) => id === step.id));
}

export const moveBack = definePlaybook({
  id: "move-back",
  options: commonOptions.extend({ together: z.boolean().default(true) }),
  plan(request, inventory) {
    const { target, options, planId, stopped } = request;
    const rest = planToFinish(request, inventory);
    const title = `Move ${describeRef(target)} back`;
    if (rest && stopped) return rest;
    if (rest)
      return refusal(title, { message: "Its last move has not ended.", remedy: finishRemedy(target), needless: true });

    // Its target is by now a PV or a workload, and planning from that would move the claim once more.
    if (stopped && hasCommitted(stopped))
      return refusal(title, { message: "Its swap has ended, so there is nothing left to do.", needless: true });

    const old = oldPvFor(target, inventory);
    if (!old) {
      const message =
        kindId(target) === Claims.id
          ? `No PV that ${describeRef(target)} was moved from is in the recycle bin.`
          : `${capitalize(describeRef(target))} was not left in the recycle bin by a move.`;
      return refusal(title, { message, needless: true });
    }
    const way = wayBackTo(old, planId, inventory);
    if ("message" in way) return refusal(title, way);
    const others = movedTogetherWith(old, inventory)
      .filter(({ uid, spec }) => uid !== old.uid && spec.claimRef?.namespace === way.claim.namespace)
      .map((each) => wayBackTo(each, planId, inventory))
      .flatMap((each) => ("message" in each || !each.isDirect ? [] : each));
    const draft = planFor(way, options.together ? others : [], planId, inventory);
    const missing = (movedOn(old)?.others ?? 0) - others.length;
    const apart = [
      missing > 0 &&
        `${count(missing, "PVC")} that moved with it cannot come along, as an old PV has left the recycle bin or a PVC has changed since.`,
      !options.together &&
        others.length > 0 &&
        `${capitalize(listOf(others.map(({ claim }) => describeRef(claim))))} moved with it, and will keep newer data.`,
    ].flatMap((text) => (text ? `${text} A workload that needs them to agree may not start.` : []));
    return {
      ...draft,
      choices: others.length > 0 ? [togetherChoice(others, options.together)] : [],
      warnings: [...apart, ...(draft.warnings ?? [])],
    };
  },
});
