import { isLastResort, waitsOf, type FinalizerWait } from "@/server/holders/finalizers/wait";
import type { KubeObject } from "@/server/model/kubernetes/object";
import { StorageClasses, type StorageClass } from "@/server/model/kubernetes/storage";
import { uniqueBy } from "@/server/model/lists";
import type { Blocker } from "@/server/model/plan";
import { describeRef } from "@/server/model/ref";
import { awaitOtherFinalizers } from "../core/unblock-finalizers";
import { NOTHING_DESTROYED, type Unblocker } from "../core/unblocker";
import { finalizerChoice, lastResort } from "../parts/last-resort";
import { awaitGoneStep } from "../parts/steps";
import type { PlanDraft } from "../playbook";
import { finalizerIsIdle } from "./unblock-checks";

export function blockerOf({ text, nextStep }: FinalizerWait): Blocker {
  return { message: `${text} ${nextStep}` };
}

type Removals = Required<Pick<PlanDraft, "steps" | "confirmations" | "choices">> & { left: FinalizerWait[] };

/** Offers each finalizer that may go as a last resort, and removes the chosen ones from `objects`, in their order. */
export function removalsOf(
  objects: readonly KubeObject[],
  waits: readonly FinalizerWait[],
  chosen: string[],
): Removals {
  const offered = waits.filter(isLastResort);
  const taken = offered.filter(({ finalizer }) => chosen.includes(finalizer));
  const parts = objects.map((object) => {
    const own = taken.filter((wait) => wait.object.uid === object.uid);
    const moves = own.map((wait) =>
      lastResort(object, wait, finalizerIsIdle({ target: object, finalizer: wait.finalizer })),
    );
    const others = awaitOtherFinalizers(
      object,
      own.map(({ finalizer }) => finalizer),
    );
    return {
      steps: [...others, ...moves.map(({ step }) => step)],
      // One controller may have put the same finalizer on both.
      confirmations: moves.map(({ confirmation }) => ({ ...confirmation, id: `${confirmation.id}-${object.kind}` })),
    };
  });
  return {
    steps: parts.flatMap(({ steps }) => steps),
    confirmations: parts.flatMap(({ confirmations }) => confirmations),
    choices: finalizerChoice(
      uniqueBy(offered, ({ finalizer }) => finalizer),
      chosen,
    ),
    left: waits.filter((wait) => !taken.includes(wait)),
  };
}

export const classUnblocker: Unblocker<StorageClass> = {
  kind: StorageClasses,
  plan(object, { options }) {
    const waits = waitsOf(object);
    const { steps, left, ...asked } = removalsOf([object], waits, options.removeFinalizers);
    return {
      ...asked,
      title: `Unblock the delete of ${describeRef(object)}`,
      summary: `${waits[0]?.text ?? "Nothing blocks it."} The volumes of this StorageClass stay, but cannot be expanded without it.`,
      undo: NOTHING_DESTROYED,
      steps: [...steps, awaitGoneStep(object, { reason: "With no finalizer left, the API server removes it." })],
      blockers: left.map(blockerOf),
    };
  },
};
