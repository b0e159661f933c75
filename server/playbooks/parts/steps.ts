import type { Edit, Expectation } from "@/server/model/act";
import { RECLAIM_POLICY_PATH, type ReclaimPolicy } from "@/server/model/kubernetes/storage";
import { describeRef, refOf, type Ref } from "@/server/model/ref";
import type { StepDraft } from "../playbook";
import { hasFields, isGone } from "./checks";

/** A reason, and whatever should differ from the builder's defaults. */
export type StepDetails = Pick<StepDraft, "reason"> & Partial<StepDraft>;

export function policyIs(policy: ReclaimPolicy): Expectation {
  return { path: RECLAIM_POLICY_PATH, value: policy };
}

export function phaseIs(phase: string): Expectation {
  return { path: ["status", "phase"], value: phase };
}

export function awaitGoneStep(object: Ref, details: StepDetails): StepDraft {
  const target = refOf(object);
  return {
    title: `Wait until ${describeRef(target)} is deleted`,
    target,
    done: [isGone({ target })],
    waitsFor: `${describeRef(target)} to be deleted`,
    ...details,
  };
}

/** Deletes a Kubernetes object and waits until it is gone. Pass `done: []` not to wait. */
export function deleteStep(
  object: Ref,
  { force, expect, ...details }: StepDetails & { force?: boolean; expect?: Expectation[] },
): StepDraft {
  const target = refOf(object);
  return awaitGoneStep(target, {
    title: `${force ? "Force-delete" : "Delete"} ${describeRef(target)}`,
    act: { type: "delete", target, force, expect },
    ...details,
  });
}

/** Patches an object, and reads back what was set and unset. */
export function patchStep(
  object: Ref,
  { edits, expect = [], ...details }: StepDetails & { title: string; edits: Edit[]; expect?: Expectation[] },
): StepDraft {
  const target = refOf(object);
  const made = edits.flatMap((edit) =>
    edit.op === "set" || edit.op === "unset" ? { path: edit.path, value: edit.op === "set" ? edit.value : null } : [],
  );
  return {
    target,
    act: { type: "patch", target, expect, edits },
    done: [hasFields({ target, expect: made })],
    waitsFor: "the change to be confirmed",
    deadlineSeconds: 60,
    ...details,
  };
}

export function setPolicyStep(
  pv: Ref,
  {
    from,
    to,
    expect = [],
    ...details
  }: StepDetails & { from: ReclaimPolicy; to: ReclaimPolicy; expect?: Expectation[] },
): StepDraft {
  return patchStep(pv, {
    title: `Set ${describeRef(pv)} to ${to}`,
    expect: [policyIs(from), ...expect],
    edits: [{ op: "set", ...policyIs(to) }],
    ...details,
  });
}

/** Safety rule 7: a last resort, which the planner must pair with a consent of its own. */
export function removeFinalizerStep(object: Ref, finalizer: string, details: StepDetails): StepDraft {
  const edits: Edit[] = [{ op: "remove-items", path: ["metadata", "finalizers"], match: finalizer }];
  return patchStep(object, {
    title: `Remove finalizer ${finalizer} from ${describeRef(object)}`,
    edits,
    done: [],
    ...details,
  });
}
