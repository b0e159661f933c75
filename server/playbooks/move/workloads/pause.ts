import { setsOf } from "@/server/inventory/claim-workloads";
import type { Inventory } from "@/server/inventory/inventory";
import type { Claim } from "@/server/model/kubernetes/storage";
import { uniqueBy } from "@/server/model/lists";
import type { Blocker, Check, Confirmation } from "@/server/model/plan";
import { refOf, uniqueRefs, type Ref } from "@/server/model/ref";
import type { StepDraft } from "../../playbook";
import { disagreementsOver, type NewRequest } from "./afterwards";
import { needsStopping, pauseByHand, readyAfterwards, retentionBlockers, stopByHand } from "./by-hand";
import { claimsUnused, unchanged } from "./checks";
import { blockersTo, cautionsAbout } from "./objections";
import type { Planned } from "./anti-affinity";
import { placementsOf, type Placements } from "./placement";
import { reconcilersOf } from "./reconcilers";
import { runsAgain, startStep, untilReady } from "./start";
import { stopOf, type Stop } from "./stop";
import { consentTo, podsGoneStep, stopSteps, type RealStop } from "./stop-steps";
import { usersOf } from "./users";

/** All that it takes for nothing to use some claims for a while. */
export interface Pause {
  blockers: Blocker[];
  warnings: string[];
  confirmations: Confirmation[];
  locks: Ref[];
  affects: Ref[];
  /** Dry runs of the stop, for the start of the lane. */
  trials: StepDraft[];
  /** Each has its `undo` or `undoByHand`. The last sees the pods gone. */
  stop: StepDraft[];
  /** For once the claims are bound again. They have no preconditions, so they can end a group. */
  start: StepDraft[];
  /** From the end of `stop` until `start`. They go by the claims' names, and allow helpers that only read. */
  stillStopped: Check[];
  /** Where the pods of one of the claims may run. `earlier` has the claims that were given a place before it. */
  placements(claim: Claim, earlier?: readonly Planned[]): Placements;
  /** The workloads that are down meanwhile, whoever stops them. */
  stopped: Ref[];
}

interface PauseOptions {
  token: string;
  /** For saying who will disagree with a claim afterwards. */
  becomes?: (claim: Claim) => NewRequest;
}

const isReal = (stop: Stop): stop is RealStop => stop.restart !== undefined;

/** The claims are of one namespace, as each group of `byWorkload` is. */
export function pauseFor(claims: readonly Claim[], inventory: Inventory, { token, becomes }: PauseOptions): Pause {
  const [first] = claims;
  if (!first) throw new Error("A pause needs a PVC.");
  const cluster = inventory.at(first);
  const users = usersOf(claims, inventory).map((user) => ({ user, stop: stopOf(user, token, inventory) }));
  const stops = users.flatMap(({ stop }) => stop ?? []);
  const others = users.flatMap(({ user, stop }) => (!stop && needsStopping(user) ? user : []));
  const idle = users.flatMap(({ user, stop }) => (stop || needsStopping(user) ? [] : user.templates));
  const manual = others.map((user) => stopByHand(user, inventory));

  const overClaims = claims.flatMap((claim) =>
    setsOf(cluster, claim).length > 0 ? [] : reconcilersOf(claim, inventory),
  );
  const overOthers = others.flatMap(({ templates }) =>
    templates.flatMap((workload) => (workload.owners.length > 0 ? [] : reconcilersOf(workload, inventory))),
  );
  const reconcilers = [...stops.flatMap(({ toPause }) => toPause), ...overOthers, ...overClaims];
  const pauses = uniqueBy(reconcilers, ({ name }) => name).flatMap((reconciler) =>
    reconciler.pause ? pauseByHand(reconciler, first, [...claims]) : [],
  );

  // Jobs are waited for, and people too, before anything that serves goes down.
  const suspended = stops.filter(isReal).filter(({ restart }) => restart.mark.stopped.suspend);
  const real = [...new Set([...suspended, ...stops.filter(isReal)])];
  const restarts = real.map(({ restart }) => restart);
  const patches = real.map((stop, at) => stopSteps(stop, at === 0 ? restarts : []));
  const stopping = patches.map(([, step]) => step);
  const disagreements = claims.map((claim) => disagreementsOver(claim, becomes?.(claim) ?? {}, inventory));

  return {
    blockers: [
      ...blockersTo(
        claims,
        stops.flatMap(({ pods }) => pods),
        cluster,
      ),
      ...stops.flatMap(({ blockers }) => blockers),
      ...others.flatMap(retentionBlockers),
      ...disagreements.flatMap(({ blockers }) => blockers),
    ],
    warnings: [
      ...new Set([
        ...manual.map(({ warning }) => warning),
        ...stops.flatMap(({ warnings }) => warnings),
        ...cautionsAbout(claims, real, cluster),
        ...disagreements.flatMap(({ warnings }) => warnings),
      ]),
    ],
    confirmations: real.flatMap(consentTo),
    locks: uniqueRefs([...stops.map(({ workload }) => workload), ...others.map(({ ref }) => ref)]),
    affects: uniqueRefs(users.map(({ user }) => user.ref)),
    trials: patches.map(([trial]) => trial),
    stop: [
      ...pauses.map(({ stop }) => stop),
      ...stopping.slice(0, suspended.length),
      ...manual.map(({ stop }) => stop),
      ...stopping.slice(suspended.length),
      podsGoneStep(first, claims, inventory),
    ],
    start: [
      ...untilReady(
        [...restarts.toReversed().map((restart) => startStep(restart, inventory)), ...manual.map(({ start }) => start)],
        [...restarts.map(runsAgain), ...others.flatMap(readyAfterwards)],
      ),
      ...pauses.map(({ start }) => start),
    ],
    stillStopped: [
      claimsUnused({ claims: [...claims] }),
      ...stops.flatMap(({ workload, restart }) => unchanged(workload, restart ? 1 : 0)),
      ...idle.flatMap((workload) => unchanged(workload)),
    ],
    placements: (claim, earlier = []) =>
      placementsOf(claim, [...earlier, ...claims.map((each) => ({ claim: each, node: null }))], inventory),
    stopped: [...real.map(({ workload }) => refOf(workload)), ...others.map(({ ref }) => ref)],
  };
}
