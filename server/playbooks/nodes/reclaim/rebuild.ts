import type { Inventory } from "@/server/inventory/inventory";
import type { Blocker, Check, Confirmation } from "@/server/model/plan";
import { describeRef, refOf } from "@/server/model/ref";
import { listOf } from "@/server/model/words";
import { hasFields, isGone } from "../../parts/checks";
import { NOT_KEPT, retainStep } from "../../parts/disposal";
import { overrulesOf } from "../../parts/overrules";
import { deleteStep, phaseIs, policyIs } from "../../parts/steps";
import type { StepDraft } from "../../playbook";
import { kubectlCommand } from "../../shell/kubectl";
import { nodeIsUp, proofOfDeath } from "../dead-machine";
import { deleteOldPods, oldPodsAreGone, replicaIsAsPlanned, type OldPods } from "./checks";
import { budgetsAllow, isHealthy } from "./health";
import { excusedWith, type Move } from "./move";
import { objectionsTo, otherHoldersOf } from "./objections";
import { disposalOf, type OldVolumePlan } from "./old-volumes";
import type { RebuildOptions } from "./options";

/** The stages of one replica's rebuild. The two forms of a reclaim put them in different orders. */
export interface Rebuild {
  move: Move;
  gate: StepDraft;
  removal: StepDraft[];
  recovery: StepDraft;
  /** Follows the recovery, when a person is to say that the data is rebuilt. */
  word: StepDraft[];
  disposals: OldVolumePlan[];
  blockers: Blocker[];
  warnings: string[];
  confirmations: Confirmation[];
}

export interface RebuildRequest {
  /** Every replica of the plan, in order. */
  all: readonly Move[];
  options: RebuildOptions;
  planId: string;
  /** Asked with the replica's own checks, before its claims are deleted. */
  guards?: Check[];
  abandonLastCopy?: boolean;
  /** The old volumes go while the replica is still down. */
  inPlace?: boolean;
  /** Wait for a person's word wherever no operator proves the rebuild. */
  confirmRebuilds?: boolean;
  /** An old PV that is named here is kept. */
  leave?: readonly string[];
}

function oldPodsIn({ replica, pods, deadHosts }: Move): OldPods {
  return {
    claims: replica.claims,
    mounted: pods.flatMap(({ uid, spec }) => (spec.nodeName ? uid : [])),
    forceOn: deadHosts,
  };
}

function removalSteps(move: Move, guards: Check[], inventory: Inventory): StepDraft[] {
  const { key, set, replica, pods, volumes, deadHosts } = move;
  const pvs = volumes.flatMap(({ pv }) => pv ?? []);
  const [group, old] = [`${set.workload.uid}/${key}`, oldPodsIn(move)];
  const retained = pvs.map((pv) => hasFields({ target: pv, expect: [policyIs("Retain")] }));
  const deleteClaims = replica.claims.map((claim, i) =>
    deleteStep(claim, {
      title: `Delete ${describeRef(claim)}, without waiting`,
      reason:
        "The PVCs are deleted before the pod, or a new pod would start on them. They stay Terminating until the pod is deleted. This cannot be undone.",
      group,
      preconditions: i === 0 ? [...guards, ...retained] : [],
      expect: [NOT_KEPT],
      done: [],
    }),
  );
  const commands = pods.map((pod) =>
    kubectlCommand(
      { type: "delete", target: refOf(pod), force: deadHosts.includes(pod.spec.nodeName ?? "") },
      inventory,
    ),
  );
  const deletePods: StepDraft = {
    title: `${deadHosts.length > 0 ? "Force-delete" : "Delete"} the pods that mount them${pods.length > 0 ? `: ${listOf(pods.map(({ name }) => name))}` : ""}`,
    reason: "A pod that outlives its PVCs keeps the operator from building a replacement.",
    target: refOf(pods[0] ?? set.workload),
    group,
    select: deleteOldPods(old),
    repair: deleteOldPods(old),
    done: [
      oldPodsAreGone(old),
      ...replica.claims.map((claim) => isGone({ target: claim })),
      ...pvs.flatMap((pv) => (pv.deletedAt === null ? hasFields({ target: pv, expect: [phaseIs("Released")] }) : [])),
    ],
    waitsFor: "the pods and their PVCs to be deleted",
    deadlineSeconds: 3600,
    command: commands.join("\n") || undefined,
  };
  return [...pvs.flatMap((pv) => retainStep(pv)), ...deleteClaims, deletePods];
}

function wordStep({ set, replica }: Move): StepDraft {
  const target = refOf(set.workload);
  const instructions = `Check with the tools of ${describeRef(target)} itself that ${replica.name} has all its data again. Say so here when it has.`;
  return {
    title: `Confirm that ${replica.name} has its data again`,
    reason: "A pod can be Ready long before its data is rebuilt.",
    target,
    act: { type: "manual", target, instructions },
    waitsFor: `a person to say that ${replica.name} has its data again`,
  };
}

export function rebuildOf(
  move: Move,
  {
    all,
    options,
    planId,
    guards = [],
    abandonLastCopy = false,
    inPlace = false,
    confirmRebuilds = false,
    leave = [],
  }: RebuildRequest,
  inventory: Inventory,
): Rebuild {
  const { key, set, replica, pods, volumes, home, homeState, deadHosts } = move;
  const [workload, excused] = [refOf(set.workload), excusedWith(move, all)];
  const deadlineSeconds = Math.ceil(options.healthMinutes * 60);
  const othersHealthy = isHealthy({ workload, except: [replica.name, ...excused] });
  const replaced = isHealthy({ workload, except: excused });
  const health = inPlace ? othersHealthy : replaced;
  const ready = [othersHealthy, budgetsAllow({ claims: replica.claims })];
  const proofs = deadHosts.map((name) => proofOfDeath(workload.source, name, inventory));
  const holders = otherHoldersOf(move, inventory).filter(({ overrulable }) => overrulable);
  const overrules = overrulesOf(holders);
  const checks = [
    replicaIsAsPlanned({
      workload,
      replica: replica.name,
      claims: replica.claims,
      pods: pods.map(({ uid }) => uid),
      size: set.size,
      ...overrules,
    }),
    ...ready,
    ...(home && homeState === "up" ? [nodeIsUp({ source: home.source, name: home.name })] : []),
    ...proofs.map(({ check }) => check),
    ...guards,
  ];
  const disposals = volumes.flatMap((volume) =>
    volume.pv
      ? disposalOf(
          volume,
          volume.pv,
          { options, planId, overrules, workload: set.workload.uid, health, leave },
          inventory,
        )
      : [],
  );
  const doomedPvs = volumes.flatMap(({ pv }) => (pv?.deletedAt != null ? pv : []));
  return {
    move,
    gate: {
      title: `Check that ${describeRef(workload)} can spare ${replica.name}`,
      reason: "Every other replica must be healthy, and every disruption budget must allow it.",
      target: workload,
      done: ready,
      waitsFor: `the other replicas of ${describeRef(workload)} to be healthy`,
      deadlineSeconds,
    },
    removal: removalSteps(move, checks, inventory),
    recovery: {
      title: `Wait until ${describeRef(workload)} has replaced ${replica.name}`,
      reason:
        "The replacement may have a new name or the old one. A pod that is stranded on an old PVC is deleted at once.",
      target: workload,
      repair: deleteOldPods(oldPodsIn(move)),
      done: [replaced],
      waitsFor: `${describeRef(workload)} to have ${set.size - excused.length} healthy replicas`,
      deadlineSeconds,
      settleSeconds: options.settleSeconds,
    },
    word: confirmRebuilds && set.doubt ? [wordStep(move)] : [],
    disposals,
    blockers: [
      ...objectionsTo(move, all, abandonLastCopy, inventory),
      ...proofs.flatMap((proof) => proof.blockers),
      ...doomedPvs.map((pv): Blocker => ({
        message: `PV ${pv.name} is being deleted, so it would disappear with its PVC and could not be kept until ${key} is rebuilt.`,
        remedy: { playbook: "rescue-volume", target: refOf(pv), title: "Rescue the PV" },
      })),
    ],
    warnings: [
      ...holders.map(
        ({ title, reason }) => `${title} also wants a volume of ${key}, and will not find its data there. ${reason}`,
      ),
      ...disposals.flatMap((disposal) => disposal.warnings),
    ],
    confirmations: [...proofs, ...disposals].flatMap((each) => each.confirmations),
  };
}
