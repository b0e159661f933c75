import type { Inventory } from "@/server/inventory/inventory";
import { runThatHas } from "@/server/inventory/runs-under-way";
import {
  claimsOfStop,
  fieldsToRestore,
  isAsStopped,
  pvAwaitingSwap,
  stopFieldsOf,
  stopMarkOf,
  stoppableKinds,
  STOPPED_ANNOTATION,
  type StopMark,
} from "@/server/inventory/stopped-workloads";
import type { Templated } from "@/server/model/kubernetes/workloads";
import { describeRef, refKey } from "@/server/model/ref";
import { count, listOf } from "@/server/model/words";
import type { Draft, RuleSet } from "../rule";
import { finishRemedy } from "./remedies";

function stateOf(workload: Templated, mark: StopMark): string {
  const { replicas, firstOrdinal, suspend } = stopFieldsOf(workload);
  if (suspend) return "is still suspended";
  if (!isAsStopped(workload, mark)) return `still leaves out its replicas below ${firstOrdinal}`;
  return `runs ${replicas} of its ${count(mark.running.replicas ?? 0, "replica")}`;
}

function check(workload: Templated, inventory: Inventory): Draft | null {
  const mark = stopMarkOf(workload);
  if (!mark || workload.deletedAt !== null) return null;
  const isDown = isAsStopped(workload, mark) || fieldsToRestore(workload, mark).firstOrdinal !== undefined;
  const run = isDown ? runThatHas(workload, inventory) : undefined;
  if (!isDown || (run && !run.held)) return null;
  const claims = claimsOfStop(workload, mark);
  const [pv] = inventory.optional(() => claims.flatMap((claim) => pvAwaitingSwap(claim, inventory) ?? []));
  const found: Draft = {
    verdict: "stuck",
    consequence: `It ${stateOf(workload, mark)}. It was stopped for a move, and was not started again.`,
    summary: `${describeRef(workload)} ${stateOf(workload, mark)}. It was stopped to move ${listOf(claims.map(describeRef))}, and was not started again.`,
    evidence: [
      { text: `Its annotation ${STOPPED_ANNOTATION} says how it was before.` },
      { text: run ? `Run ${run.id} is held by a ${run.held}.` : "No run that this Unberth knows of is working on it." },
    ],
    related: claims,
    volumeIds: claims.map(refKey),
  };
  if (run) {
    const goOn = run.held === "pause" ? "Resume the run" : "Have the freeze lifted";
    return {
      ...found,
      remedies: [],
      nextStep: `${goOn}, or cancel run ${run.id}, which puts back what it had begun.`,
    };
  }
  if (!pv) return { ...found, remedies: [{ playbook: "start-workload", target: workload, title: "Start it again" }] };
  return {
    ...found,
    related: [...claims, pv],
    evidence: [...found.evidence, { text: `The swap to PV ${pv.name} has not ended.`, ref: pv }],
    remedies: [finishRemedy(pv)],
    nextStep: "Finish the swap first. If it is started now, it may come up on an empty volume, or on the wrong one.",
  };
}

export const stoppedWorkloadRules: RuleSet = {
  rules: stoppableKinds.map((kind) => ({ id: "workload-left-stopped", title: "Workload left stopped", kind, check })),
};
