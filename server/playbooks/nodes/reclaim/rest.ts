import { PersistentVolumes } from "@/server/model/kubernetes/storage";
import { count } from "@/server/model/words";
import { argumentsOf } from "../../check";
import { isUnwanted } from "../../parts/volume-checks";
import type { PlanDraft, StoppedRun } from "../../playbook";
import type { RebuildOptions } from "./options";

const FINISH = "Finish: ";

/** The stopped run set these PVs to Retain only for the time of the rebuild, and nobody chose to keep them. */
export function withEarlierFates<Options extends RebuildOptions>(options: Options, stopped?: StoppedRun): Options {
  const givenUp = (stopped?.unfinished ?? [])
    .flatMap(({ preconditions }) => preconditions)
    .flatMap(({ type, args }) => (type === isUnwanted.type ? argumentsOf(isUnwanted, args).target : []))
    .flatMap(({ kind, name }) => (kind === PersistentVolumes.kind ? name : []));
  return { ...options, giveUp: [...new Set([...options.giveUp, ...givenUp])] };
}

/**
 * Once the old claims have gone, nothing in the cluster says which replica an old volume was of, or that a node awaits
 * its maintenance. Only the stopped plan does, so its own steps are offered again, each with its checks.
 */
export function restOfRebuild(stopped: StoppedRun | undefined): PlanDraft | undefined {
  // A changed fact would only stop the same steps again.
  if (!stopped || stopped.status === "stale") return undefined;
  const { plan, unfinished } = stopped;
  const removals = plan.steps.filter(({ group }) => group);
  const isRest = plan.title.startsWith(FINISH);
  if ((removals.length === 0 && !isRest) || removals.some((step) => unfinished.includes(step))) return undefined;
  const { undo, warnings, confirmations, followUps, locks, affects } = plan;
  return {
    title: isRest ? plan.title : FINISH + plan.title,
    summary: `The old claims are gone. This takes the ${count(unfinished.length, "step")} that the last run left.`,
    steps: unfinished.map(({ id: _id, ...step }) => step),
    undo,
    warnings,
    confirmations,
    followUps,
    locks,
    affects,
  };
}
