import { pairOf } from "@/server/holders/finalizers/snapshot-pair";
import { snapshotWaits } from "@/server/holders/finalizers/snapshot-waits";
import type { FinalizerWait } from "@/server/holders/finalizers/wait";
import { storedSnapshotOf } from "@/server/holders/snapshot-usage";
import type { Inventory } from "@/server/inventory/inventory";
import { SnapshotContents, Snapshots, type Snapshot, type SnapshotContent } from "@/server/model/kubernetes/snapshots";
import type { Choice } from "@/server/model/plan";
import { parseQuantity } from "@/server/model/quantity";
import { describeRef, refOf, uniqueRefs } from "@/server/model/ref";
import { overrulingOf } from "../core/holder-review";
import { NOTHING_DESTROYED, type UnblockDeleteRequest, type Unblocker } from "../core/unblocker";
import { isGone } from "../parts/checks";
import { typedName } from "../parts/confirmations";
import { overrulesOf } from "../parts/overrules";
import { awaitGoneStep, patchStep } from "../parts/steps";
import type { PlanDraft, StepDraft } from "../playbook";
import { markStep, POLICY } from "./content-steps";
import { objectionsTo } from "./snapshot-objections";
import { contentIsRetained, snapshotMayGo } from "./unblock-checks";
import { blockerOf, removalsOf } from "./unblock-waits";

const MAY_STAY =
  "If its controllers are not running, the objects will stay. Plan again then, and remove their finalizers.";
const NO_UNDO = {
  possible: false,
  text: "This cannot be undone: nothing can be restored from this snapshot afterwards.",
};

function retainStep(content: SnapshotContent): StepDraft {
  return patchStep(content, {
    title: `Set ${describeRef(content)} to Retain`,
    reason: "With Retain, the Kubernetes objects can be deleted and the stored snapshot stays.",
    expect: [{ path: POLICY, value: "Delete" }],
    edits: [{ op: "set", path: POLICY, value: "Retain" }],
    done: [contentIsRetained({ target: content })],
  });
}

function signalStep(content: SnapshotContent, destroys: boolean): StepDraft {
  return markStep(content, destroys, {
    destroysData: destroys,
    // With no other finalizer, it may be gone before the mark can be read back.
    ...(content.finalizers.length === 1 && {
      done: [isGone({ target: content })],
      waitsFor: "the driver to remove its finalizer",
      deadlineSeconds: 300,
    }),
  });
}

function outcomeOf(content: SnapshotContent | undefined, destroys: boolean): string {
  if (!content) return "It has no VolumeSnapshotContent, so the pending delete destroys no data.";
  if (destroys)
    return `The pending delete ${content.deletedAt === null ? "may then destroy" : "then destroys"} the stored snapshot, since its policy is Delete.`;
  const handle = storedSnapshotOf(content);
  return `The pending delete removes only Kubernetes objects.${handle ? ` Stored snapshot ${handle} stays, and may go on costing money.` : ""}`;
}

function keepChoice(value: boolean): Choice {
  const help = "Sets the policy to Retain before anything else.";
  return { type: "toggle", option: "keepDisk", label: "Keep the stored data", help, value };
}

function plan(object: Snapshot | SnapshotContent, { options }: UnblockDeleteRequest, inventory: Inventory): PlanDraft {
  const cluster = inventory.at(object);
  const pair = pairOf(object, cluster);
  const { snapshot, content } = pair;
  const wouldDestroy = content?.spec.deletionPolicy === "Delete";
  const destroys = wouldDestroy && !options.keepDisk;
  const retains = wouldDestroy && options.keepDisk;
  const before = snapshotWaits(pair, cluster);
  const waits = retains
    ? snapshotWaits({ snapshot, content: { ...content, spec: { ...content.spec, deletionPolicy: "Retain" } } }, cluster)
    : before;
  // Retain gives a controller that is running all it needs, so what it alone has made spent may go by itself.
  const mayGoByItself = ({ finalizer, type }: FinalizerWait): boolean =>
    type === "spent" && !before.some((wait) => wait.finalizer === finalizer && wait.type === "spent");

  // Whichever is let go first must not set a controller to removing the other from under the next step.
  const going = (destroys ? [content, snapshot] : [snapshot, content]).flatMap((each) =>
    each?.deletedAt == null ? [] : each,
  );
  const { steps: removals, left, confirmations, choices } = removalsOf(going, waits, options.removeFinalizers);
  const signals = content && left.some(({ type }) => type === "signal") ? [signalStep(content, destroys)] : [];
  const letsDataGo = destroys && signals.length + removals.length > 0;
  const { final, holders, restores } = objectionsTo(pair, destroys, cluster);
  const review = overrulingOf(letsDataGo ? holders : [], options);
  const releases = [...signals, ...removals].map((step) => {
    const guard = snapshotMayGo({ target: step.target, destroys, ...overrulesOf(review.overruled) });
    return step.act ? { ...step, preconditions: [guard, ...(step.preconditions ?? [])] } : step;
  });
  // Until the delete is overdue, its controllers are only at work.
  const unmet = inventory.isOverdue(object.deletedAt) ? left.filter((wait) => wait.type !== "signal") : [];
  const bytes = parseQuantity(object.status.restoreSize) ?? 0;
  return {
    title: `Unblock the delete of ${describeRef(object)}`,
    summary: `${before[0]?.text ?? "Nothing blocks it."} ${outcomeOf(content, destroys)}`,
    undo: destroys ? NO_UNDO : NOTHING_DESTROYED,
    steps: [
      ...(retains ? [retainStep(content)] : []),
      ...releases,
      ...going.map((each) =>
        awaitGoneStep(each, { reason: "With the blockers gone, its controllers finish the delete." }),
      ),
    ],
    blockers: [
      ...final.map((message) => ({ message })),
      ...review.blockers,
      ...unmet.filter((wait) => !mayGoByItself(wait)).map(blockerOf),
    ],
    warnings: [...review.warnings, ...(unmet.some(mayGoByItself) ? [MAY_STAY] : [])],
    confirmations: [
      ...(letsDataGo ? [typedName(object, "Its stored snapshot may be destroyed.")] : []),
      ...confirmations,
    ],
    choices: [...(wouldDestroy ? [keepChoice(options.keepDisk)] : []), ...choices, ...review.choices],
    // The blockers name them, and they can be in another namespace.
    affects: restores.map(refOf),
    locks: uniqueRefs([snapshot, content].filter((each) => each !== undefined)),
    followUps:
      destroys && content.deletedAt === null
        ? [{ playbook: "delete-orphan", target: refOf(content), title: "Delete the content that is left" }]
        : [],
    frees: destroys && signals.length > 0 ? [{ links: [refOf(content)], bytes, monthlyCost: null }] : [],
  };
}

export const snapshotUnblockers: Unblocker<Snapshot | SnapshotContent>[] = [
  { kind: Snapshots, goesWithNamespace: true, plan },
  { kind: SnapshotContents, plan },
];
