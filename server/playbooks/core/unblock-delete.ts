import { claimsOfCascade, withOwnBlockers } from "@/server/inventory/cascades";
import { isCollectorFinalizer } from "@/server/inventory/delete-blockers";
import type { Inventory } from "@/server/inventory/inventory";
import { Fault } from "@/server/model/fault";
import { isKubeObject } from "@/server/model/kubernetes/object";
import { Pods, type Pod } from "@/server/model/kubernetes/workloads";
import { describeRef, kindId, refOf } from "@/server/model/ref";
import { capitalize, listOf } from "@/server/model/words";
import { awaitGoneStep } from "../parts/steps";
import { definePlaybook, refusal, targetOf, type PlanDraft, type Playbook } from "../playbook";
import { unblockContents } from "./unblock-contents";
import { whyPodStays } from "./unblock-moves";
import { namespaceUnblocker } from "./unblock-namespace";
import { claimUnblocker, pvUnblocker } from "./unblock-volume";
import { unblockDeleteOptions, type UnblockDeleteRequest, type Unblocker } from "./unblocker";

const objectUnblockers: readonly Unblocker[] = [claimUnblocker, pvUnblocker];

/** A pod is never forced by itself: on a dead node, its attachments must be dealt with too. */
const podUnblocker: Unblocker<Pod> = {
  kind: Pods,
  plan: (pod, _request, inventory) => refusal(`Unblock the delete of ${describeRef(pod)}`, whyPodStays(pod, inventory)),
};

/** For an object of any kind whose foreground delete waits for claims. */
function cascadePlan(request: UnblockDeleteRequest, inventory: Inventory): PlanDraft | undefined {
  const head = inventory.optional(() => inventory.resolve(request.target));
  if (!head || !isKubeObject(head) || head.deletedAt === null) return undefined;
  const claims = inventory.optional(() => claimsOfCascade(head, inventory));
  if (claims.length === 0) return undefined;
  const drafts = withOwnBlockers(claims).map((claim) =>
    claimUnblocker.plan(claim, { ...request, target: refOf(claim) }, inventory),
  );
  const others = claims[0] === head ? [] : head.finalizers.filter((each) => !isCollectorFinalizer(each));
  const gone = awaitGoneStep(head, {
    reason: "Once its PVCs are deleted, the garbage collector finishes deleting it.",
  });
  if (others.length === 0) return unblockContents(head, drafts, [gone]);
  const draft = unblockContents(head, drafts, []);
  const warning = `The plan does not wait for ${describeRef(head)} itself, which also has ${listOf(others)}.`;
  return { ...draft, warnings: [...(draft.warnings ?? []), warning] };
}

function ownPlan(unblockers: readonly Unblocker[], request: UnblockDeleteRequest, inventory: Inventory): PlanDraft {
  const { target } = request;
  const unblocker = unblockers.find(({ kind }) => kind.id === kindId(target));
  if (!unblocker) {
    const kinds = [
      ...new Set(unblockers.map(({ kind }) => kind.kind)),
      "any object whose foreground delete waits for its PVCs",
    ];
    throw new Fault("bad-input", `unblock-delete does not take a ${target.kind}. It takes ${listOf(kinds, 30)}.`);
  }
  const object = targetOf(inventory, target, unblocker.kind);
  if (object.deletedAt === null)
    return refusal(`Unblock the delete of ${describeRef(target)}`, {
      message: `${capitalize(describeRef(target))} is not being deleted.`,
    });
  return unblocker.plan(object, request, inventory);
}

export function unblockDelete(others: readonly Unblocker[]): Playbook {
  const apart = others.filter(({ crossesNamespaces }) => crossesNamespaces);
  const contents = [...objectUnblockers, ...others.filter(({ goesWithNamespace }) => goesWithNamespace)];
  const unblockers = [...objectUnblockers, podUnblocker, ...others, namespaceUnblocker(contents, apart)];
  return definePlaybook({
    id: "unblock-delete",
    options: unblockDeleteOptions,
    plan(request, inventory) {
      const draft = cascadePlan(request, inventory) ?? ownPlan(unblockers, request, inventory);
      const { waitSeconds: deadlineSeconds } = request.options;
      return deadlineSeconds ? { ...draft, steps: draft.steps.map((step) => ({ ...step, deadlineSeconds })) } : draft;
    },
  });
}
