import type { Reconciler } from "@/server/holders/reconciler";
import type { Inventory } from "@/server/inventory/inventory";
import {
  isLeftChanged,
  stopFieldsOf,
  stopMarkOf,
  stoppableKinds,
  type StopFields,
} from "@/server/inventory/stopped-workloads";
import { CronJobs, type Pod, type StatefulSet, type Templated } from "@/server/model/kubernetes/workloads";
import type { Blocker } from "@/server/model/plan";
import { describeRef, kindId, refOf } from "@/server/model/ref";
import { capitalize, listOf } from "@/server/model/words";
import { rolloutWarnings, strandedBlockers } from "./coming-back";
import { autoscalersOf, reconcilersOf, wakerBehind } from "./reconcilers";
import { scaleDownOf, type ScaleDown } from "./scale-down";
import { readyCountOf, type Restart } from "./start";
import { isStatefulSet, makesPods, type User } from "./users";

/** What it takes to stop a workload that answers to nothing above it. */
export interface Stop {
  workload: Templated;
  /** Missing if it starts no pod on the claims as it stands. */
  restart?: Restart;
  pods: Pod[];
  /** What would start it again, and must be paused first. */
  toPause: Reconciler[];
  blockers: Blocker[];
  warnings: string[];
}

function changeFor(workload: Templated, user: User, toZero: boolean, inventory: Inventory): ScaleDown | null {
  if (!makesPods(workload)) return null;
  if (isStatefulSet(workload)) return scaleDownOf(workload as StatefulSet, user, toZero, inventory.at(workload));
  return kindId(workload) === CronJobs.id
    ? { fields: { suspend: true }, pods: [] }
    : { fields: { replicas: 0 }, pods: user.pods };
}

function restartAfter(
  workload: Templated,
  user: User,
  stopped: StopFields,
  token: string,
  inventory: Inventory,
): Restart {
  const running = Object.fromEntries(Object.entries(stopFieldsOf(workload)).filter(([field]) => field in stopped));
  return {
    target: refOf(workload),
    mark: { move: token, claims: user.claims.map(({ name }) => name), running, stopped },
    ready: stopped.suspend ? 0 : readyCountOf(workload, inventory),
  };
}

function warningsAbout({ target, mark, ready }: Restart, bystanders: Pod[], { caution }: ScaleDown): string[] {
  const name = describeRef(target);
  const { replicas = 0, whenScaled, suspend } = mark.running;
  const others = bystanders.map((pod) => pod.name);
  return [
    suspend !== undefined &&
      `${name} is suspended meanwhile, and a Job of it that is running is waited for. A run that it misses may start as soon as it is resumed.`,
    others.length > 0 &&
      `${listOf(others, 8)} will stop too, since ${name} cannot leave a gap among its replicas. No other PVC of theirs is touched.`,
    whenScaled &&
      `${name} deletes the PVCs of replicas that are scaled away. Its whenScaled policy is set to Retain with the stop, and put back with the start.`,
    ready < replicas &&
      `${name} has ${ready} of ${replicas} pods ready now, so the run waits for no more than that afterwards.`,
    caution,
  ].filter((warning) => typeof warning === "string");
}

function leftStopped(workload: Templated): Blocker[] {
  const mark = stopMarkOf(workload);
  if (!mark || !isLeftChanged(workload, mark)) return [];
  return [
    {
      message: `${describeRef(workload)} has not been put back since an earlier move stopped it. Do that first.`,
      remedy: { playbook: "start-workload", target: refOf(workload), title: "Put it back" },
    },
  ];
}

/** Null if it is not ours to stop: it is of another kind, or an operator runs it. */
export function stopOf(user: User, token: string, inventory: Inventory): Stop | null {
  const workload = stoppableKinds.some(({ id }) => id === kindId(user.ref))
    ? inventory.resolve<Templated>(user.ref)
    : undefined;
  if (!workload) return null;
  const name = describeRef(workload);
  const autoscalers = autoscalersOf(workload, inventory);
  const wakers = autoscalers.flatMap((autoscaler) => wakerBehind(autoscaler, inventory) ?? []);
  const idling = autoscalers.filter((autoscaler) => !wakerBehind(autoscaler, inventory));
  const toZero = autoscalers.some(({ owners }) => !owners.some(({ controller }) => controller));
  const change = changeFor(workload, user, toZero, inventory);
  if (!change) {
    const growing = makesPods(workload) ? idling : [];
    const warnings = [
      `${name} runs no pod on ${listOf(user.claims.map(describeRef))} now, and is left as it is. If it starts one meanwhile, the move is called off.`,
      ...growing.map((autoscaler) => `${describeRef(autoscaler)} may scale ${name} up, which would do that.`),
    ];
    return { workload, pods: [], toPause: wakers, blockers: [], warnings };
  }
  const restart = restartAfter(workload, user, change.fields, token, inventory);
  const reconcilers = reconcilersOf(workload, inventory);
  const [cluster, bystanders] = [inventory.at(workload), change.pods.filter((pod) => !user.pods.includes(pod))];
  return {
    workload,
    restart,
    pods: change.pods,
    toPause: [...wakers, ...reconcilers.filter(({ pause }) => pause)],
    blockers: [
      ...(change.hitch ? [{ message: change.hitch }] : []),
      ...leftStopped(workload),
      ...strandedBlockers(workload, bystanders, cluster),
    ],
    warnings: [
      ...warningsAbout(restart, bystanders, change),
      ...rolloutWarnings(workload, change.pods, cluster),
      ...idling.map(
        (autoscaler) =>
          `${describeRef(autoscaler)} scales ${name}, and would undo any stop short of zero replicas. At zero it does nothing, and it takes over again after the start.`,
      ),
      ...[...wakers, ...reconcilers].map(({ name: who, when, pause }) =>
        pause
          ? `${capitalize(who)} would start ${name} again ${when}. The run asks you to pause it first.`
          : `${capitalize(who)} may start ${name} again ${when}, which would call the move off. Hold that back until the move is over.`,
      ),
    ],
  };
}
