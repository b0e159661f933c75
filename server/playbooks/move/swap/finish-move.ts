import { z } from "zod";
import { finishRemedy } from "@/server/findings/move/remedies";
import type { Inventory } from "@/server/inventory/inventory";
import { podsNaming } from "@/server/inventory/links";
import { incomingBy, swapInvolving, type Incoming } from "@/server/inventory/moves";
import { isAsStopped, pvAwaitingSwap, stopMarkOf, stoppableKinds } from "@/server/inventory/stopped-workloads";
import { swapStateOf, type SwapState } from "@/server/inventory/swap-state";
import { Fault } from "@/server/model/fault";
import type { KubeObject } from "@/server/model/kubernetes/object";
import { Claims, PersistentVolumes } from "@/server/model/kubernetes/storage";
import type { Blocker, Choice, Confirmation } from "@/server/model/plan";
import { describeRef, kindId, refOf, uniqueRefs, type Ref } from "@/server/model/ref";
import { capitalize, listOf } from "@/server/model/words";
import { obstaclesTo } from "../../parts/saved-claim";
import { tokenOf } from "../../parts/token";
import {
  commonOptions,
  definePlaybook,
  refusal,
  type PlanDraft,
  type PlanRequest,
  type StepDraft,
} from "../../playbook";
import { pauseFor } from "../workloads";
import { startSteps, startWorkload } from "../workloads/start";
import { startStoppedWorkload } from "../workloads/start-workload";
import { ontoNewSteps, ontoOldSteps, swapOf, unmarkStep } from "./finish-steps";
import { onlyIf } from "./marks";
import { settlesNewPv } from "./new-claim";
import { obstaclesToReplacing } from "./obstacles";
import { oldClaimWentUnused } from "./old-claim";

const sides = z.enum(["new", "old"]);

type Side = z.output<typeof sides>;
type Request = Omit<PlanRequest<unknown>, "options">;

const isOpen = ({ stage }: SwapState): boolean => stage === "no-claim" || stage === "taken";

/** A claim that has a PV keeps it. One that has none goes where nothing can be lost, unless a person says otherwise. */
function sideOf(state: SwapState, chosen: Side | undefined): Side {
  if (!isOpen(state)) return state.stage === "on-old" ? "old" : "new";
  return chosen ?? (state.old && state.doubt ? "old" : "new");
}

function stepsFor(state: SwapState, side: Side, inventory: Inventory): StepDraft[] {
  if (state.stage === "going") return [];
  if (state.stage === "abandoned") return [unmarkStep(state)];
  if (side === "old") return state.old ? ontoOldSteps(state, state.old, inventory) : [];
  const stillCurrent = isOpen(state) && !state.doubt ? [oldClaimWentUnused(swapOf(state))] : [];
  return onlyIf(stillCurrent, ontoNewSteps(state, inventory));
}

function blockersOf(state: SwapState, side: Side, inventory: Inventory): Blocker[] {
  const { stage, claim, pv, name, mark } = state;
  if (side === "old" && !state.old)
    return [
      {
        message: `${capitalize(describeRef(name))} cannot go back to PV ${mark.from.name}, which is gone, is not safe from being deleted, or has been given to another PVC.`,
        remedy: finishRemedy(pv),
      },
    ];
  if (stage === "taken") return obstaclesToReplacing(claim, inventory).map((message) => ({ message }));
  if (stage === "no-claim") return obstaclesTo(pv.source, mark.claim, inventory);
  if (stage !== "going") return [];
  const pods = podsNaming(inventory.at(claim), claim).map(describeRef);
  const message = `${capitalize(describeRef(name))} is still being deleted. ${pods.length > 0 ? `Stop ${listOf(pods)}, or rescue the PVC to keep it running.` : "Plan again once it is deleted."}`;
  return [
    {
      message,
      ...(pods.length > 0 && {
        remedy: { playbook: "rescue-volume", target: refOf(claim), title: "Rescue the PVC" },
      }),
    },
  ];
}

function consentTo({ name, pv, doubt, mark }: SwapState): Confirmation {
  return {
    id: `outdated-${pv.uid}`,
    prompt: `${doubt} Whatever was written then is not on PV ${pv.name}, and stays behind on PV ${mark.from.name}. Type the PVC's name to go on without it.`,
    expected: name.name,
  };
}

function outcomeOf(state: SwapState, side: Side): string {
  const { stage, pv, mark } = state;
  const name = capitalize(describeRef(state.name));
  if (stage === "abandoned") return `PV ${pv.name} loses the mark of the move.`;
  if (stage === "going") return `${name} is being deleted.`;
  if (stage === "on-new") return `${name} is on its new PV, which gets its reclaim policy.`;
  if (stage === "on-old") return `${name} stays on its old PV, and PV ${pv.name} goes to the recycle bin.`;
  return side === "new"
    ? `${name} is made again on its new PV, ${pv.name}.`
    : `${name} is made again on its old PV, ${mark.from.name}, and PV ${pv.name} goes to the recycle bin.`;
}

function sideChoice(value: Side): Choice {
  const values = [
    { value: "new", label: "The new PV", help: "Finishes the move." },
    { value: "old", label: "The old PV", help: "Calls it off. The old PV has all that was ever written." },
  ];
  return { type: "one", option: "onto", label: "Put the PVC on", value, values };
}

/** The workloads that the move stopped, from their own marks. */
function restartSteps(names: readonly Ref[], except: readonly Ref[], inventory: Inventory): StepDraft[] {
  const [first] = names;
  const workloads = first ? stoppableKinds.flatMap((kind) => inventory.at(first).list(kind, first.namespace)) : [];
  const restarts = workloads.flatMap((workload) => {
    const mark = stopMarkOf(workload);
    const isOurs = mark?.claims.some((claim) => names.some(({ name }) => name === claim));
    if (!mark || !isOurs || except.some(({ uid }) => uid === workload.uid)) return [];
    return { target: refOf(workload), mark, ready: isAsStopped(workload, mark) ? (mark.running.replicas ?? 0) : 0 };
  });
  return startSteps(restarts, inventory);
}

/** All the claims of one stop end together, since their workload needs them all. */
function finishPlan({ pv, mark }: Incoming, chosen: Side | undefined, planId: string, inventory: Inventory): PlanDraft {
  const states = incomingBy("batch", mark.batch, inventory.at(pv)).map((each) => swapStateOf(each, inventory));
  const ends = states.map((state) => ({ state, side: sideOf(state, chosen) }));
  const names = states.map(({ name }) => name);
  const inUse = states.flatMap(({ stage, claim }) =>
    stage === "taken" && podsNaming(inventory.at(claim), claim).length > 0 ? claim : [],
  );
  const pause = inUse.length > 0 ? pauseFor(inUse, inventory, { token: tokenOf(planId) }) : undefined;
  const outdated = ends.filter(({ state, side }) => side === "new" && state.doubt).map(({ state }) => state);
  const free = ends.find(({ state }) => isOpen(state) && state.old);
  const isOff = ends.every(({ side }) => side === "old");
  return {
    title: `${isOff ? "Call off" : "Finish"} the move of ${listOf(names.map(describeRef))}`,
    summary: ends.map(({ state, side }) => outcomeOf(state, side)).join(" "),
    undo: { possible: true, text: "No data is destroyed. Each PV that is left without a PVC is kept." },
    steps: [
      ...(pause ? [...pause.trials, ...pause.stop] : []),
      ...ends
        .flatMap(({ state, side }) => stepsFor(state, side, inventory))
        .map((step) => ({ ...step, group: "finish" })),
      ...(pause?.start ?? []),
      ...restartSteps(names, pause?.stopped ?? [], inventory),
    ],
    blockers: [
      ...ends.flatMap(({ state, side }) => blockersOf(state, side, inventory)),
      // This plan is what starts a workload that the move left stopped.
      ...(pause?.blockers ?? []).filter(({ remedy }) => remedy?.playbook !== "start-workload"),
    ],
    warnings: [
      ...outdated.flatMap(({ stage, doubt }) =>
        stage === "on-new"
          ? `${doubt} Whatever was written then is not on the new PV. Move back afterwards to have it.`
          : [],
      ),
      ...(states.some(({ stage }) => stage === "taken")
        ? ["Pause whatever made the PVC again, or it will do so once more."]
        : []),
      ...(pause?.warnings ?? []),
    ],
    confirmations: [...outdated.filter(isOpen).map(consentTo), ...(pause?.confirmations ?? [])],
    choices: free ? [sideChoice(free.side)] : [],
    locks: uniqueRefs([
      ...states.flatMap((state) => [state.pv, state.name, swapOf(state).pv]),
      ...(pause?.locks ?? []),
    ]),
    affects: pause?.affects,
  };
}

function swapAt(target: Ref, inventory: Inventory): Incoming | undefined {
  const kind = kindId(target);
  const pv =
    kind === Claims.id
      ? pvAwaitingSwap(target, inventory)
      : kind === PersistentVolumes.id
        ? inventory.resolve(target, PersistentVolumes)
        : undefined;
  return pv && swapInvolving(pv, inventory);
}

/** For a run that stopped once its swap had ended, with only its workload left to start. */
function restartAfter({ stopped, planId }: Request, inventory: Inventory): PlanDraft | null {
  const next = stopped?.unfinished[0];
  const starts = stopped?.unfinished.filter(({ select }) => select?.type === startWorkload.type) ?? [];
  const isDue = next && (starts.includes(next) || next.select?.type === settlesNewPv.type);
  const target = isDue && starts.find((step) => isMarked(step.target, inventory))?.target;
  return target ? startStoppedWorkload.plan({ target, planId, options: { safetyCopy: false } }, inventory) : null;
}

function isMarked(ref: Ref, inventory: Inventory): boolean {
  const workload = inventory.resolve<KubeObject>(ref);
  return workload !== undefined && stopMarkOf(workload) !== undefined;
}

/** For a playbook that swaps: what it must plan instead, while a swap of its target or of its stopped run has not ended. */
export function planToFinish(request: Request, inventory: Inventory): PlanDraft | null {
  const earlier = (request.stopped?.plan.locks ?? []).filter((ref) => kindId(ref) === Claims.id);
  const incoming = [request.target, ...earlier].map((ref) => swapAt(ref, inventory)).find(Boolean);
  if (!incoming) return restartAfter(request, inventory);
  return { ...finishPlan(incoming, undefined, request.planId, inventory), choices: [] };
}

export const finishMove = definePlaybook({
  id: "finish-move",
  options: commonOptions.extend({ onto: sides.optional() }),
  plan(request, inventory) {
    const { target, options, planId, stopped } = request;
    if (!stopped && ![Claims.id, PersistentVolumes.id].includes(kindId(target)))
      throw new Fault("bad-input", `This playbook takes a PVC or a PV, not a ${target.kind}.`);
    const incoming = swapAt(target, inventory);
    if (incoming) return finishPlan(incoming, options.onto, planId, inventory);
    const rest = planToFinish(request, inventory);
    if (rest) return rest;
    const message = `No move of ${describeRef(target)} has stopped in the middle of its swap.`;
    return refusal(`Finish the move of ${describeRef(target)}`, { message, needless: true });
  },
});
