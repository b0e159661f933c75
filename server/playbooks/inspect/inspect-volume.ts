import { z } from "zod";
import { inspected, inspectionKey, Inspections, ownNamespaceOf } from "@/server/inventory/inspections";
import type { Inventory } from "@/server/inventory/inventory";
import { isLocal } from "@/server/inventory/locality";
import { lastMoveOf } from "@/server/inventory/moves";
import { suppliedFor } from "@/server/inventory/registered";
import { Fault } from "@/server/model/fault";
import { Namespaces, Nodes } from "@/server/model/kubernetes/cluster";
import { Claims, PersistentVolumes, type PersistentVolume } from "@/server/model/kubernetes/storage";
import type { Check, Choice } from "@/server/model/plan";
import { describeRef, kindId, refOf } from "@/server/model/ref";
import type { Toleration } from "@/server/model/settings";
import { chainOf, type Volume } from "@/server/model/volume";
import { formatDuration, SECOND } from "@/server/model/words";
import {
  helperBlockers,
  helperRef,
  helperTrialStep,
  removeHelpersStep,
  startHelperStep,
  taskStep,
  type HelperSpec,
} from "../helpers";
import { wholeSource } from "../parts/remember";
import { tokenOf } from "../parts/token";
import { visitStep } from "../parts/visit";
import { commonOptions, definePlaybook, refusal, targetOf, type PlanDraft, type StepDraft } from "../playbook";
import { isInspectable, keepsNobodyWaiting, staysUnclaimed, volumeAt, wasInspected } from "./checks";
import { nodeHolding, whyNotInspectable } from "./obstacles";
import { twinSteps, type Twin } from "./twin";

const DEFAULT_SECONDS = 60;
const MOST_SECONDS = 3600;
/** For a call to the file system that is under way when the time is up. */
const SPARE_SECONDS = 60;
const CORDON: Toleration = { key: "node.kubernetes.io/unschedulable", operator: "Exists", effect: "NoSchedule" };

const layoutsIn = suppliedFor("layouts");

interface Look {
  volume: Volume;
  helper: HelperSpec;
  seconds: number;
  planId: string;
}

/** A volume that only one node can mount is looked at there, even if that is cordoned, or reserved for its pod. */
export function placeFor(volume: Volume, inventory: Inventory): Pick<HelperSpec, "node" | "tolerations"> {
  const node = nodeHolding(volume);
  if (!node) return volume.pv && isLocal(volume.pv) ? { tolerations: [CORDON] } : {};
  const taints = inventory.optional(() => inventory.at(volume.head).get(Nodes, node))?.spec.taints ?? [];
  const lasting = taints.filter(({ key }) => !key.startsWith("node.kubernetes.io/"));
  return { node, tolerations: [CORDON, ...lasting.map(({ key, effect }) => ({ key, effect, operator: "Exists" }))] };
}

function walkSteps({ volume, helper, seconds, planId }: Look, meanwhile: Check, inventory: Inventory): StepDraft[] {
  const target = refOf(volume.head);
  // A move back leaves these behind.
  const changedSince = inventory.optional(() => lastMoveOf(volume, inventory))?.at;
  const task = {
    name: "inspect" as const,
    seconds,
    changedSince,
    layouts: [...layoutsIn(inventory.registry)],
    about: inspected(volume, planId, inventory),
  };
  return [
    startHelperStep(helper, inventory, {
      reason: `It mounts the volume read-only${helper.node ? `, on node ${helper.node}, which has it already` : ""}.`,
      meanwhile: [meanwhile],
      done: [meanwhile],
    }),
    taskStep(helper, task, {
      target,
      title: `List the files of ${describeRef(target)}`,
      reason: `It reads names, sizes and times for at most ${formatDuration(seconds * SECOND)}, and opens no file.`,
      saveAs: { topic: Inspections.id, key: inspectionKey(volume) },
      meanwhile: [meanwhile],
      done: [wasInspected({ target, planId })],
    }),
    removeHelpersStep([helper], inventory, { reason: "Its work is done, and it would keep the volume mounted." }),
  ];
}

function byClaim(look: Look, inventory: Inventory): Partial<PlanDraft> {
  const { volume, helper } = look;
  const target = refOf(volume.head);
  const preconditions = [isInspectable({ target, node: helper.node })];
  return {
    blockers: helperBlockers(helper, inventory),
    steps: [
      helperTrialStep(helper, inventory, { preconditions }),
      visitStep(target, { helper: helperRef(helper) }, { preconditions }),
      ...walkSteps(look, keepsNobodyWaiting({ target, helper: helperRef(helper) }), inventory),
    ],
  };
}

/**
 * Whoever can make a pod in the twin's namespace could mount it too. So that is the namespace whose data it is, or
 * else the one in the config, which takes a role in the whole cluster.
 */
function byTwin(pv: PersistentVolume, look: Look, inventory: Inventory): Partial<PlanDraft> {
  const { source } = pv;
  const own = ownNamespaceOf(look.volume, inventory);
  const isHome =
    own !== null &&
    helperBlockers({ ...look.helper, namespace: own }, inventory).every(({ onlyForRuns }) => onlyForRuns);
  const namespace = isHome ? own : inventory.settings.helpers.namespace;
  const { name, token } = look.helper;
  const helper = { ...look.helper, namespace, source: name };
  const twin: Twin = {
    pv: { source, kind: PersistentVolumes.kind, name },
    claim: { source, kind: Claims.kind, namespace, name },
    token,
  };
  const { trials, create, remove } = twinSteps(pv, twin, inventory);
  const preconditions = [isInspectable({ target: pv })];
  const missing = {
    message: `There is no namespace ${namespace} to mount it in. Create it, or set helpers.namespace.`,
  };
  const exposure = `For as long as this takes, the volume is PVC ${name} in namespace ${namespace}. Anyone who can create pods there could mount it.`;
  return {
    blockers: inventory.at(pv).get(Namespaces, namespace) ? helperBlockers(helper, inventory) : [missing],
    ...(!isHome && { warnings: [exposure], affects: [wholeSource(source)] }),
    steps: [
      helperTrialStep(helper, inventory, { preconditions }),
      ...trials,
      visitStep(pv, { helper: helperRef(helper), twin: twin.pv }, { preconditions }),
      ...create,
      ...walkSteps({ ...look, helper }, staysUnclaimed({ target: pv }), inventory),
      ...remove,
    ],
  };
}

function secondsChoice(value: number): Choice {
  const help = "A volume with more files than can be listed in this time is shown in part.";
  return { type: "number", option: "seconds", label: "Time limit, in seconds", help, value };
}

export const inspectVolume = definePlaybook({
  id: "inspect-volume",
  options: commonOptions.extend({ seconds: z.number().int().min(1).max(MOST_SECONDS).default(DEFAULT_SECONDS) }),
  plan({ target, options: { seconds }, planId }, inventory) {
    if (kindId(target) !== Claims.id && kindId(target) !== PersistentVolumes.id)
      throw new Fault(
        "bad-input",
        `This playbook takes a ${Claims.kind} or a ${PersistentVolumes.kind}, not a ${target.kind}.`,
      );
    const volume = volumeAt(targetOf(inventory, target), inventory);
    if (!volume) throw new Fault("not-found", `There is no ${describeRef(target)} in ${target.source}.`);
    const { head, claim, pv } = volume;
    const title = `Look inside ${describeRef(head)}`;
    const obstacle = whyNotInspectable(volume, inventory);
    if (obstacle) return refusal(title, obstacle);

    const token = tokenOf(planId);
    const helper: HelperSpec = {
      cluster: head.source,
      namespace: claim?.namespace ?? "",
      name: `unberth-inspect-${token}`,
      token,
      source: claim?.name,
      seconds: seconds + SPARE_SECONDS,
      ...placeFor(volume, inventory),
    };
    const look = { volume, helper, seconds, planId };
    return {
      title,
      summary:
        "A helper pod mounts it read-only and lists its files: how much is used, what changed last, and what it seems to hold.",
      undo: { possible: true, text: "The volume is left as it was, and what was made to read it is removed." },
      choices: [secondsChoice(seconds)],
      locks: chainOf(volume),
      steps: [],
      ...(!claim && pv ? byTwin(pv, look, inventory) : byClaim(look, inventory)),
    };
  },
});
