import { finishRemedy } from "@/server/findings/move/remedies";
import type { Inventory } from "@/server/inventory/inventory";
import {
  claimsOfStop,
  fieldsToRestore,
  isAsStopped,
  pvAwaitingSwap,
  stopFieldsOf,
  stopMarkOf,
  stoppableKinds,
  type StopMark,
} from "@/server/inventory/stopped-workloads";
import { Fault } from "@/server/model/fault";
import type { Templated } from "@/server/model/kubernetes/workloads";
import type { Blocker } from "@/server/model/plan";
import { describeRef, kindId, refOf, type Ref } from "@/server/model/ref";
import { count, listOf, sentences } from "@/server/model/words";
import { commonOptions, definePlaybook, refusal, targetOf } from "../../playbook";
import { claimsBound } from "./checks";
import { startSteps, startTitle } from "./start";

function blockersOn(claim: Ref, inventory: Inventory): Blocker[] {
  const pv = inventory.optional(() => pvAwaitingSwap(claim, inventory));
  if (pv)
    return [
      {
        message: `The swap of ${describeRef(claim)} to PV ${pv.name} has not ended. Finish it first.`,
        remedy: finishRemedy(pv),
      },
    ];
  const { state, note } = claimsBound.judge({ claims: [claim] }, inventory);
  return state === "met" ? [] : [{ message: `${note} The workload could start on an empty one, so bind it first.` }];
}

function changesTo(workload: Templated, mark: StopMark): string {
  const { replicas, firstOrdinal, whenScaled, suspend } = fieldsToRestore(workload, mark);
  const changes = [
    replicas !== undefined && count(replicas, "replica"),
    firstOrdinal !== undefined && `first ordinal ${firstOrdinal}`,
    whenScaled !== undefined && `whenScaled: ${whenScaled}`,
    suspend !== undefined && "schedule",
  ].filter((change) => change !== false);
  return changes.length > 0 ? `This gives it back its ${listOf(changes)}.` : "This only takes the mark off.";
}

export const startStoppedWorkload = definePlaybook({
  id: "start-workload",
  options: commonOptions,
  plan({ target }, inventory) {
    if (!stoppableKinds.some(({ id }) => id === kindId(target)))
      throw new Fault("bad-input", `This playbook takes a workload, such as a Deployment, not a ${target.kind}.`);
    const workload = targetOf<Templated>(inventory, target);
    const name = describeRef(workload);
    const mark = stopMarkOf(workload);
    if (!mark)
      return refusal(`Start ${name} again`, { message: `${name} has no mark of a stop by Unberth.`, needless: true });
    const isStopped = isAsStopped(workload, mark);
    const restart = { target: refOf(workload), mark, ready: isStopped ? (mark.running.replicas ?? 0) : 0 };
    const claims = claimsOfStop(workload, mark);
    const keepsRetain =
      mark.running.whenScaled &&
      !fieldsToRestore(workload, mark).whenScaled &&
      stopFieldsOf(workload).whenScaled === "Retain";
    return {
      title: startTitle(restart),
      summary: sentences(`It was stopped to move ${listOf(claims.map(describeRef))}.`, changesTo(workload, mark)),
      undo: { possible: true, text: "No data is touched, and it can be stopped again." },
      blockers: claims.flatMap((claim) => blockersOn(claim, inventory)),
      warnings: keepsRetain
        ? ["Its whenScaled policy was Delete, and stays Retain: it has been scaled since, so Delete could take a PVC."]
        : [],
      steps: startSteps([restart], inventory),
      locks: claims,
    };
  },
});
