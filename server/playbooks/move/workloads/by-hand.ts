import { quote } from "shlex";
import type { Reconciler, StopAndStart } from "@/server/holders/reconciler";
import type { Inventory } from "@/server/inventory/inventory";
import { stopFieldsOf } from "@/server/inventory/stopped-workloads";
import { DaemonSets, isPodReady, Jobs, Pods } from "@/server/model/kubernetes/workloads";
import type { Blocker, Check } from "@/server/model/plan";
import { describeRef, kindId, refOf, type Ref } from "@/server/model/ref";
import { capitalize, listOf, sentences } from "@/server/model/words";
import type { StepDraft } from "../../playbook";
import { kubectlFor, objectArguments } from "../../shell/kubectl";
import { claimsBound, podsReady } from "./checks";
import { stopAndStartOf } from "./reconcilers";
import { makesPods, type User } from "./users";

/** A person's part: one step before the copy, and one after the swap. */
export interface ByHand {
  stop: StepDraft;
  start: StepDraft;
}

interface Way {
  /** Why Unberth does not do it. */
  why: string;
  stop: string;
  start: string;
  commands?: StopAndStart;
}

const NO_NODE = "unberth.io/stopped";

function wayFor({ ref }: User, inventory: Inventory): Way {
  const name = describeRef(ref);
  const [kubectl, object] = [kubectlFor(inventory, ref.source), objectArguments(ref)];
  const patch = (spec: object): string => `${kubectl} patch ${object} --type=merge -p '${JSON.stringify({ spec })}'`;
  const selecting = (value: string | null): string =>
    patch({ template: { spec: { nodeSelector: { [NO_NODE]: value } } } });
  const file = quote(`./${ref.name}.yaml`);
  switch (kindId(ref)) {
    case Pods.id:
      return {
        why: "Nothing would make this pod again.",
        stop: `Save the manifest of ${name}, then delete the pod.`,
        start: `Create ${name} again from its manifest, without its nodeName.`,
        commands: {
          stop: `${kubectl} get ${object} -o yaml > ${file} && ${kubectl} delete ${object}`,
          start: `grep -v '^  nodeName:' ${file} | ${kubectl} create -f -`,
        },
      };
    case DaemonSets.id:
      return {
        why: "A DaemonSet has no replica count, and stopping it stops its pod on every node.",
        stop: `Give ${name} a node selector that no node meets.`,
        start: `Take the node selector ${NO_NODE} off ${name}.`,
        commands: { stop: selecting("true"), start: selecting(null) },
      };
    case Jobs.id:
      return {
        why: "Its work may not be safe to cut short.",
        stop: `Wait for ${name} to finish, or suspend it.`,
        start: `Resume ${name}, if you suspended it.`,
        commands: { stop: patch({ suspend: true }), start: patch({ suspend: false }) },
      };
    default:
      return {
        why: "Its controller would start the pods again at once.",
        stop: `Have ${name} stop the pods, in the way that its controller offers, and keep the PVCs. Do not delete it.`,
        start: `Have ${name} start its pods again.`,
        commands: stopAndStartOf(ref, inventory),
      };
  }
}

function manualStep(target: Ref, title: string, reason: string, words: string, command?: string): StepDraft {
  const instructions = command && !command.startsWith("#") ? `${words}\n${command}` : words;
  return { title, reason, target, act: { type: "manual", target, instructions }, command, waitsFor: "a person" };
}

function stepsFor(target: Ref, titles: StopAndStart, way: Way, claims: Ref[]): ByHand {
  const { why, commands } = way;
  const start = manualStep(target, titles.start, "The data is on its new volume.", way.start, commands?.start);
  return {
    stop: {
      ...manualStep(target, titles.stop, why, way.stop, commands?.stop),
      undoByHand: start.act?.type === "manual" ? start.act.instructions : undefined,
    },
    start: { ...start, meanwhile: [claimsBound({ claims })] },
  };
}

/** A Job's pods need never be ready again. */
export function readyAfterwards({ ref, pods, claims }: User): Check[] {
  const ready = kindId(ref) === Jobs.id ? 0 : pods.filter(isPodReady).length;
  return ready > 0 ? [podsReady({ claims, ready })] : [];
}

export function needsStopping({ pods, templates }: User): boolean {
  return pods.length > 0 || templates.some(makesPods);
}

export function stopByHand(user: User, inventory: Inventory): ByHand & { warning: string } {
  const [name, way] = [describeRef(user.ref), wayFor(user, inventory)];
  const pods = user.pods.length > 0 && kindId(user.ref) !== Pods.id ? ` (${listOf(user.pods.map(describeRef))})` : "";
  return {
    ...stepsFor(user.ref, { stop: `Stop ${name} yourself`, start: `Start ${name} again yourself` }, way, user.claims),
    warning: sentences(`The run waits for you to stop ${name}${pods}, and later to start it again.`, way.why),
  };
}

/** `target` stands in for it, since it may live in another namespace or cluster. */
export function pauseByHand({ name, when, pause }: Reconciler, target: Ref, claims: Ref[]): ByHand {
  const way: Way = {
    why: `${capitalize(name)} would undo the stop or the swap ${when}.`,
    stop: `Pause ${name}, unless it is paused already.`,
    start: `Make any change that the plan's warnings ask for, then resume ${name}.`,
    commands: pause,
  };
  return stepsFor(refOf(target), { stop: `Pause ${name}`, start: `Resume ${name}` }, way, claims);
}

/** Whoever scales such a set down, by whatever means, deletes the very claims that are to move. */
export function retentionBlockers({ ref, templates }: User): Blocker[] {
  return templates
    .filter((workload) => stopFieldsOf(workload).whenScaled === "Delete")
    .map((set) => ({
      message: `Stopping ${describeRef(set)} would delete its PVCs, since its whenScaled policy is Delete. Have ${describeRef(ref)} set persistentVolumeClaimRetentionPolicy.whenScaled to Retain first.`,
    }));
}
