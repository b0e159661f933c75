import { z } from "zod";
import { backendOfObject, backendVolumeInfo, blockerOfBackend, snapshotsInside } from "@/server/inventory/backends";
import type { Inventory } from "@/server/inventory/inventory";
import { homeNodes, isLocal, pinnedTo } from "@/server/inventory/locality";
import { isNodeDown } from "@/server/inventory/nodes";
import type { KubeObject } from "@/server/model/kubernetes/object";
import type { PersistentVolume } from "@/server/model/kubernetes/storage";
import type { Check, Confirmation } from "@/server/model/plan";
import { describeRef } from "@/server/model/ref";
import type { Volume } from "@/server/model/volume";
import { count, listOf } from "@/server/model/words";
import { oneTarget, storedRef, strings } from "../arguments";
import { defineCheck, failed, met } from "../check";
import type { StepDraft } from "../playbook";
import { isGone } from "./checks";
import { removeFinalizerStep } from "./steps";

export const backendIsGone = defineCheck({
  type: "backend-gone",
  args: oneTarget,
  text: ({ target }) => `${describeRef(target)} is gone, or its driver will delete it with its last snapshot.`,
  judge({ target }, inventory) {
    const object = inventory.resolve<KubeObject>(target);
    if (object && backendVolumeInfo(object, inventory.registry).isDeleteDeferred)
      return met(`The driver keeps ${describeRef(target)} until its last snapshot is deleted.`);
    const answer = isGone.judge({ target }, inventory);
    const blocker = object?.deletedAt != null && blockerOfBackend(object, inventory.at(object));
    return blocker ? { ...answer, note: `${answer.note} ${blocker.text}` } : answer;
  },
  shell: (args, kubectl) => isGone.shell?.(args, kubectl) ?? null,
});

export const hasNoNewSnapshots = defineCheck({
  type: "backend-snapshots-known",
  args: z.object({ target: storedRef, known: strings }),
  text: ({ target }) => `${describeRef(target)} has no snapshot that the plan does not name.`,
  judge({ target, known }, inventory) {
    const object = inventory.resolve<KubeObject>(target);
    const added = object && snapshotsInside(inventory.at(object), object).find(({ uid }) => !known.includes(uid));
    return added ? failed(`${describeRef(added)} is new, and would be destroyed with ${describeRef(target)}.`) : met();
  },
});

export const agentIsGone = defineCheck({
  type: "backend-agent-gone",
  args: oneTarget,
  text: ({ target }) => `The node of ${describeRef(target)} is still gone.`,
  judge({ target }, inventory) {
    const object = inventory.resolve<KubeObject>(target);
    const gone = !object || blockerOfBackend(object, inventory.at(object))?.forGood;
    return gone ? met() : failed(`The node of ${describeRef(target)} is back, and its agent can destroy the data.`);
  },
});

export function snapshotUids(volume: Volume, inventory: Inventory): string[] {
  const object = volume.backend;
  return object ? snapshotsInside(inventory.at(object), object).map(({ uid }) => uid) : [];
}

/** To be asked before an act that destroys the volume. */
export function snapshotGuards(volume: Volume, inventory: Inventory): Check[] {
  const target = volume.backend;
  return target ? [hasNoNewSnapshots({ target, known: snapshotUids(volume, inventory) })] : [];
}

export function snapshotWarnings(volume: Volume, inventory: Inventory): string[] {
  const object = volume.backend;
  const names = object ? snapshotsInside(inventory.at(object), object).map(({ name }) => name) : [];
  if (!object || names.length === 0) return [];
  const deferral =
    volume.pv && backendOfObject(object, inventory.registry)?.snapshots?.mayDeferDelete
      ? " A newer driver keeps the volume until they are deleted instead."
      : "";
  return [
    `Destroying ${describeRef(object)} takes ${count(names.length, "snapshot")} with it: ${listOf(names)}.${deferral}`,
  ];
}

/** Why a provisioner would wait for ever to free this volume, or null. */
export function whyOutOfReach(volume: Volume, pv: PersistentVolume, inventory: Inventory): string | null {
  const object = volume.backend;
  const blocker = object && blockerOfBackend(object, inventory.at(object));
  if (object) return blocker ? `Its data is in ${describeRef(object)}. ${blocker.text}` : null;
  if (volume.disks.length > 0 || !isLocal(pv) || homeNodes(inventory.at(pv), pv).some((node) => !isNodeDown(node)))
    return null;
  return `Its data is on node ${listOf(pinnedTo(pv))}, which is down or gone.`;
}

/** Safety rule 7: with the node gone, the finalizer's purpose is impossible. */
export function dropBackendRecord(
  object: KubeObject,
  { registry }: Inventory,
): { step: StepDraft; confirmation: Confirmation } {
  const finalizer = backendOfObject(object, registry)?.finalizer ?? "";
  const node = backendVolumeInfo(object, registry).ownerNode;
  return {
    step: removeFinalizerStep(object, finalizer, {
      reason: "A last resort. Only the agent on its node removes this finalizer, and that node is gone.",
      preconditions: [agentIsGone({ target: object })],
      done: [isGone({ target: object })],
      waitsFor: `${describeRef(object)} to be deleted`,
    }),
    confirmation: {
      id: `finalizer-${finalizer}-${node}`,
      prompt: `Type the finalizer's name to remove it. You are saying that node ${node} is gone for good. If its drives return, the data on them will have no record.`,
      expected: finalizer,
    },
  };
}
