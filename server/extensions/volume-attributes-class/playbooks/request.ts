import type { Inventory } from "@/server/inventory/inventory";
import type { Expectation } from "@/server/model/act";
import { fieldOf } from "@/server/model/kubernetes/object";
import type { Claim } from "@/server/model/kubernetes/storage";
import { describeRef, refOf } from "@/server/model/ref";
import { DAY, SECOND } from "@/server/model/words";
import { hasFields } from "@/server/playbooks/parts/checks";
import { guardedPatch } from "@/server/playbooks/parts/guarded-patch";
import type { StepDraft } from "@/server/playbooks/playbook";
import { classNamed } from "../findings/lookup";
import { classStateOf, lastReportAt, type ClassState } from "../findings/state";
import { CLASS_OVERRIDE_ANNOTATION } from "../marks";
import { canStillCancel, classIsStaying, strictModeAllows } from "./guards";
import { classSettled, type ClassGoal } from "./outcome";
import { CURRENT, REQUESTED, TARGET } from "./paths";

/** A 1.x resizer can miss a request, and an idle one can wake, so a quiet claim is watched for a while. */
const SETTLE_SECONDS = { v2: 2, v1: 8, unknown: 8 };
export const FOLLOW_SECONDS = 900;
/** A resizer retries without end, and a provider can take days to raise a quota. */
const RETRY_SECONDS = (7 * DAY) / SECOND;

export interface ClassRequest {
  claim: Claim;
  to: string | null;
  /** The class that an earlier step settles the claim on. Without it, the request starts from the claim as it is. */
  after?: { requested: string; current: string };
  /** The reason for passing strict mode. */
  override?: string;
  /** Why the admission policy, which cannot read classes, should let it pass. */
  exemption?: string;
  planId: string;
}

function reliedOn({ claim, to, after }: ClassRequest): Expectation[] {
  if (after)
    return [
      { path: REQUESTED, value: after.requested },
      { path: CURRENT, value: after.current },
    ];
  // Going back is right however far the failed change has got in the meantime.
  const paths = to === classStateOf(claim).current ? [REQUESTED, CURRENT] : [REQUESTED, CURRENT, TARGET];
  return paths.map((path) => ({ path, value: (fieldOf(claim, path) as string | undefined) ?? null }));
}

export function requestSteps(request: ClassRequest, inventory: Inventory): [dryRun: StepDraft, patch: StepDraft] {
  const { claim, to, override, planId } = request;
  const entered = classNamed(inventory.at(claim), to);
  const expect = reliedOn(request);
  const pass = override ?? request.exemption;
  const guarded = to !== null && inventory.settings.strictClasses && !pass;
  // A claim already holds its current class, and a plan has warned of a delete that it knew of.
  const mustStay = entered?.deletedAt === null && to !== classStateOf(claim).current;
  const title =
    to === null
      ? `Unset the VolumeAttributesClass of ${describeRef(claim)}`
      : `Request ${to} for ${describeRef(claim)}`;
  return guardedPatch(claim, override ? `${title}, overriding strict mode: ${override}` : title, {
    reason: "The patch goes through only if the PVC is still as it was when this plan was made.",
    expect,
    edits: [
      to === null ? { op: "unset", path: REQUESTED } : { op: "set", path: REQUESTED, value: to },
      ...(pass
        ? [
            {
              op: "set" as const,
              path: ["metadata", "annotations", CLASS_OVERRIDE_ANNOTATION],
              value: `${pass} (plan ${planId})`,
            },
          ]
        : []),
    ],
    preconditions: [
      hasFields({ target: claim, expect }),
      ...(entered ? [hasFields({ target: entered, expect: [] })] : []),
      ...(mustStay ? [classIsStaying({ target: entered })] : []),
      ...(guarded ? [strictModeAllows({ claim, to })] : []),
      ...(to === null ? [canStillCancel({ claim })] : []),
    ],
  });
}

/** With no status, going back to the current class leaves a resizer nothing to do. */
export function onlyWithdraws({ current, status }: ClassState, to: string | null): boolean {
  return to !== null && to === current && status === null;
}

export function goalFor(claim: Claim, to: string | null, inventory: Inventory, undoing?: string): ClassGoal {
  const state = classStateOf(claim);
  return {
    claim,
    to,
    undoing,
    had: state.current,
    reportedAt: to !== null && state.target === to ? lastReportAt(state) : undefined,
    failing:
      (state.requested === to &&
        state.target === to &&
        state.error !== null &&
        state.error.kind !== "uncertain" &&
        !state.calling) ||
      undefined,
    withdrawnAt: onlyWithdraws(state, to) ? inventory.now : undefined,
  };
}

/** Waits for the real outcome. With `undoing`, it is that of a rollback. */
export function followStep(claim: Claim, to: string | null, inventory: Inventory, undoing?: string): StepDraft {
  const { generation, current } = classStateOf(claim);
  return {
    title: undoing
      ? `Wait until the resizer has finished with ${describeRef(claim)}`
      : `Wait until ${to} is applied to ${describeRef(claim)}`,
    reason: undoing
      ? "The patch only asks. The resizer may still be working on the change that is being undone."
      : "The patch only asks. The resizer and the driver decide.",
    target: refOf(claim),
    done: [classSettled(goalFor(claim, to, inventory, undoing))],
    waitsFor: to === null ? "the resizer to drop the change" : `the resizer to apply ${to}`,
    deadlineSeconds: FOLLOW_SECONDS,
    retryDeadlineSeconds: RETRY_SECONDS,
    settleSeconds: to === current ? SETTLE_SECONDS[generation] : undefined,
  };
}
