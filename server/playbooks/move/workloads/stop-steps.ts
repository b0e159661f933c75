import type { Inventory } from "@/server/inventory/inventory";
import type { Edit, Expectation } from "@/server/model/act";
import { Claims, type Claim } from "@/server/model/kubernetes/storage";
import { claimNamesOf } from "@/server/model/kubernetes/workloads";
import type { Confirmation } from "@/server/model/plan";
import { describeRef, qualifiedName, refOf, type Ref } from "@/server/model/ref";
import { count, listOf } from "@/server/model/words";
import { guardedPatch } from "../../parts/guarded-patch";
import type { StepDraft } from "../../playbook";
import { kubectlFor, objectArguments } from "../../shell/kubectl";
import { claimsOutlivePods, claimsUnused, deleteFinishedPods, finishedPodsOf, jobsFinished, unchanged } from "./checks";
import {
  asTheyAre,
  editsFor,
  MARK_PATH,
  READY_SECONDS,
  runsAgain,
  startTitle,
  startWorkload,
  type Restart,
} from "./start";
import type { Stop } from "./stop";

const JOB_SECONDS = 3600;
const SHUTDOWN_SECONDS = 900;

export type RealStop = Stop & { restart: Restart };

function stopTitle({ pods, restart: { target, mark } }: RealStop): string {
  if (mark.stopped.suspend) return `Suspend ${describeRef(target)}`;
  if (mark.stopped.replicas === 0) return `Stop ${describeRef(target)}`;
  return `Stop ${listOf(pods.map(({ name }) => name)) || "the replica"} of ${describeRef(target)}`;
}

export function consentTo({ workload, pods, restart }: RealStop): Confirmation[] {
  if (restart.mark.stopped.suspend) return [];
  const which = pods.length > 0 ? `${count(pods.length, "pod")} (${listOf(pods.map(({ name }) => name))})` : "It";
  return [
    {
      id: `stop-${workload.kind}-${qualifiedName(workload)}`,
      prompt: `Type the name of ${describeRef(workload)} to stop it. ${which} will be down until the move is over.`,
      expected: workload.name,
    },
  ];
}

/** The dry run and the stop. The undo that runs last has every restart in `awaited`. */
export function stopSteps(stop: RealStop, awaited: readonly Restart[]): [trial: StepDraft, stop: StepDraft] {
  const { workload, restart, pods } = stop;
  const { target, mark } = restart;
  const { generation, namespace, source } = workload;
  const asPlanned: Expectation[] =
    generation === undefined ? [] : [{ path: ["metadata", "generation"], value: generation }];
  const edits: Edit[] = [...editsFor(mark.stopped), { op: "set", path: MARK_PATH, value: JSON.stringify(mark) }];
  const claims = [...new Set(pods.flatMap(claimNamesOf))].map((name): Ref => ({
    source,
    kind: Claims.kind,
    namespace,
    name,
  }));
  const [trial, patch] = guardedPatch(target, stopTitle(stop), {
    reason:
      "Nothing may write to the volume until the PVC has been swapped. A mark on the workload records how to start it again.",
    edits,
    expect: [...asPlanned, ...asTheyAre(workload, mark.stopped)],
    preconditions: [...unchanged(workload), ...(claims.length > 0 ? [claimsOutlivePods({ claims })] : [])],
  });
  const undo = {
    title: startTitle(restart),
    target,
    select: startWorkload({ target, mark, ifMarked: true }),
    done: awaited.map(runsAgain),
    waitsFor: "the workload to be ready",
    deadlineSeconds: READY_SECONDS,
  };
  const jobs = mark.stopped.suspend && {
    done: [...(patch.done ?? []), jobsFinished({ target })],
    waitsFor: "its running Jobs to finish",
    deadlineSeconds: JOB_SECONDS,
  };
  return [
    { ...trial, title: `Check that ${describeRef(target)} may be stopped` },
    { ...patch, ...jobs, undo: [undo] },
  ];
}

export function podsGoneStep(first: Claim, claims: readonly Claim[], inventory: Inventory): StepDraft {
  const kubectl = kubectlFor(inventory, first.source);
  const deletes = finishedPodsOf(claims, inventory.at(first)).map(
    (pod) => `${kubectl} delete ${objectArguments(pod)} --ignore-not-found`,
  );
  return {
    title: `Wait until no pod has ${listOf(claims.map(describeRef))}`,
    reason:
      "A pod that is shutting down can still write. One that has finished is deleted, since a PVC cannot be deleted while a pod names it.",
    target: refOf(first),
    done: [claimsUnused({ claims: [...claims] })],
    repair: deleteFinishedPods({ claims: [...claims] }),
    command: deletes.join("\n") || undefined,
    waitsFor: "the pods to be deleted",
    deadlineSeconds: SHUTDOWN_SECONDS,
  };
}
