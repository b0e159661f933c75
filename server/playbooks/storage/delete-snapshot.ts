import { pairOf } from "@/server/holders/finalizers/snapshot-pair";
import { BEING_DELETED } from "@/server/holders/finalizers/snapshot-waits";
import { heldByMark } from "@/server/holders/holder-source";
import { disuseOf, holdersOfSnapshot, isSnapshot } from "@/server/holders/snapshot-usage";
import { idleOfSnapshot } from "@/server/inventory/content-history";
import type { Inventory, Scope } from "@/server/inventory/inventory";
import { SnapshotContents, Snapshots, type Snapshot, type SnapshotContent } from "@/server/model/kubernetes/snapshots";
import type { Choice } from "@/server/model/plan";
import { parseQuantity } from "@/server/model/quantity";
import { describeRef, uniqueRefs } from "@/server/model/ref";
import { describeHold, type Holder } from "@/server/model/volume";
import { oneTarget } from "../arguments";
import { defineCheck, failed, goneOrReplaced, met } from "../check";
import type { Deleter, DeleteRequest } from "../core/deleter";
import { overrulingOf } from "../core/holder-review";
import { hasFields } from "../parts/checks";
import { typedName } from "../parts/confirmations";
import { isOverruled, overrulesOf, storedOverrules } from "../parts/overrules";
import { awaitGoneStep, deleteStep, patchStep } from "../parts/steps";
import { refusal, type PlanDraft, type StepDraft } from "../playbook";
import { contentPolicyIs, markStep, POLICY } from "./content-steps";

type AnySnapshot = Snapshot | SnapshotContent;

function whyWanted(object: AnySnapshot, cluster: Scope, setAside: (mark: Holder) => boolean): string | null {
  const holder = holdersOfSnapshot(object, cluster).find((each) => !(each.dangling && setAside(each)));
  if (holder) return describeHold(holder);
  if (disuseOf(object, cluster)) return null;
  return isSnapshot(object)
    ? "It is no leftover: its source still exists."
    : "It is no leftover: a VolumeSnapshot has it, or is expected to.";
}

export const snapshotIsLeftOver = defineCheck({
  type: "snapshot-left-over",
  args: oneTarget.extend(storedOverrules.shape),
  text: ({ target }) => `Nothing wants ${describeRef(target)}.`,
  judge({ target, ...overrules }, inventory) {
    const object = inventory.resolve<AnySnapshot>(target);
    if (!object) return goneOrReplaced(target);
    const why = whyWanted(object, inventory.at(object), (mark) => isOverruled(mark, overrules));
    return why ? failed(why) : met();
  },
});

function removalSteps(
  object: AnySnapshot,
  content: SnapshotContent | undefined,
  destroys: boolean,
  overruled: Holder[],
): StepDraft[] {
  const preconditions = [snapshotIsLeftOver({ target: object, ...overrulesOf(overruled) })];
  if (!content)
    return [
      deleteStep(object, {
        reason: "It has no VolumeSnapshotContent, so no stored snapshot is deleted.",
        preconditions,
      }),
    ];
  const [from, to] = [content.spec.deletionPolicy, destroys ? "Delete" : "Retain"];
  const setPolicy = patchStep(content, {
    title: `Set ${describeRef(content)} to ${to}`,
    reason: destroys
      ? "With Retain, deleting it would leave the stored snapshot behind."
      : "With Retain, the stored snapshot stays when its Kubernetes objects are deleted.",
    // With its VolumeSnapshot gone, the policy is all that guards the stored snapshot.
    destroysData: destroys && content === object,
    preconditions,
    expect: [{ path: POLICY, value: from }],
    edits: [{ op: "set", path: POLICY, value: to }],
    group: "removal",
    ...(content === object && { done: [] }),
  });
  const first =
    from === to
      ? { preconditions: [...preconditions, hasFields({ target: content, expect: [contentPolicyIs(destroys)] })] }
      : {};
  const isIgnored = content === object && !(BEING_DELETED in content.annotations);
  const reason = destroys
    ? "The driver then destroys the stored snapshot."
    : "This deletes only the Kubernetes object.";
  const last = destroys
    ? awaitGoneStep(content, {
        reason: "The VolumeSnapshotContent is removed only after the driver has destroyed the snapshot.",
      })
    : deleteStep(content, { reason });
  return [
    ...(from === to ? [] : [setPolicy]),
    ...(isIgnored ? [markStep(content, destroys, { group: "removal", ...first })] : []),
    deleteStep(object, { reason, destroysData: destroys, group: "removal", ...first }),
    ...(content === object ? [] : [last]),
  ];
}

/** A person may set these aside, with a reason. */
function doubtsAbout(object: AnySnapshot, cluster: Scope): Holder[] {
  const { inventory } = cluster;
  const backup = heldByMark(
    "backup",
    "A possible restore",
    "Its PVC is gone, so it may be the last copy of that data.",
  );
  const grace = heldByMark("grace", "The grace period", "It was made or wanted too recently to be a leftover.");
  return [
    ...holdersOfSnapshot(object, cluster).filter(({ dangling }) => dangling),
    ...(disuseOf(object, cluster) === "source-gone" ? [backup] : []),
    ...(inventory.isOlderThan(idleOfSnapshot(object, inventory).since, inventory.settings.graceMs) ? [] : [grace]),
  ];
}

function plan(object: AnySnapshot, { options }: DeleteRequest, inventory: Inventory): PlanDraft {
  const [cluster, title] = [inventory.at(object), `Delete ${describeRef(object)}`];
  const why = object.deletedAt === null ? whyWanted(object, cluster, () => true) : "It is already being deleted.";
  if (why) return refusal(title, { message: why });

  const { content } = pairOf(object, cluster);
  const { blockers, warnings, choices, overruled } = overrulingOf(doubtsAbout(object, cluster), options);
  const destroys = content !== undefined && !options.keepDisk;
  const keep: Choice = {
    type: "toggle",
    option: "keepDisk",
    label: "Keep the stored snapshot, and delete only the Kubernetes objects",
    value: options.keepDisk,
  };
  return {
    title,
    summary: destroys
      ? "Destroys the stored snapshot, and deletes its Kubernetes objects."
      : "Deletes only the Kubernetes objects. No stored snapshot is destroyed.",
    undo: destroys
      ? { possible: false, text: "This cannot be undone: nothing can be restored from this snapshot afterwards." }
      : { possible: true, text: "No stored snapshot is touched. The manifests are kept in the audit trail." },
    steps: removalSteps(object, content, destroys, overruled),
    blockers,
    warnings,
    confirmations: [typedName(object, destroys ? undefined : "It will be deleted from the cluster.")],
    choices: [...choices, ...(content ? [keep] : [])],
    frees: destroys
      ? [
          {
            links: uniqueRefs([object, content]),
            bytes: parseQuantity(object.status.restoreSize) ?? 0,
            monthlyCost: null,
          },
        ]
      : [],
  };
}

export const snapshotDeleters: Deleter<AnySnapshot>[] = [
  { kind: Snapshots, plan },
  { kind: SnapshotContents, plan },
];
