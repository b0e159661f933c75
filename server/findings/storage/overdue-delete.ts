import { finalizedKindsIn, type FinalizedKind } from "@/server/holders/finalizers";
import { pairOf } from "@/server/holders/finalizers/snapshot-pair";
import { isLastResort, type FinalizerWait } from "@/server/holders/finalizers/wait";
import { isSnapshot } from "@/server/holders/snapshot-usage";
import { describeBlockerInBrief } from "@/server/inventory/delete-blockers";
import type { Inventory } from "@/server/inventory/inventory";
import { perRegistry } from "@/server/inventory/registered";
import { describeGap, gapsByCause } from "@/server/model/fact";
import type { Evidence } from "@/server/model/finding";
import type { KubeObject } from "@/server/model/kubernetes/object";
import { SnapshotContents, type SnapshotContent } from "@/server/model/kubernetes/snapshots";
import { uniqueBy } from "@/server/model/lists";
import { parseQuantity } from "@/server/model/quantity";
import { PersistentVolumes } from "@/server/model/kubernetes/storage";
import { describeRef, kindId, nounOf, type Ref } from "@/server/model/ref";
import { capitalize, listOf } from "@/server/model/words";
import { isCoveredByNamespace, stuckTerminating } from "../core/terminating";
import type { Draft, ObjectRule, RuleSet } from "../rule";

export interface OverdueDelete {
  /** The one to deal with first leads. */
  waits: FinalizerWait[];
  evidence: Evidence[];
  related: Ref[];
}

function isContent(object: KubeObject): object is SnapshotContent {
  return kindId(object) === SnapshotContents.id;
}

/** The other half of a snapshot's two records. */
function partnerOf(object: KubeObject, inventory: Inventory): KubeObject | undefined {
  if (!isSnapshot(object) && !isContent(object)) return undefined;
  const { snapshot, content } = inventory.optional(() => pairOf(object, inventory.at(object)));
  return isSnapshot(object) ? content : snapshot;
}

/** Null where another finding says why it stays. A finalizer is called spent only if all that it could wait for was read. */
export function explainDelete(
  object: KubeObject,
  { waits: waitsOf }: FinalizedKind,
  inventory: Inventory,
): OverdueDelete | null {
  const { value, gaps } = inventory.probe(() => waitsOf(object, inventory.at(object)));
  if (value.length === 0) return null;
  const waits = value.filter(({ type }) => gaps.length === 0 || (type !== "spent" && type !== "signal"));
  const partner = partnerOf(object, inventory);
  const held = [object, ...(partner?.deletedAt == null ? [] : [partner])];
  const causes = waits.map(({ object: of, text, ref }) => ({
    text: of.uid === object.uid ? text : `It waits for ${describeRef(of)}. ${text}`,
    ref: ref ?? of,
  }));
  return {
    waits,
    evidence: [
      ...uniqueBy(causes, ({ text }) => text),
      ...held.map((each) => ({
        text: `${capitalize(describeRef(each))} is held by ${listOf(each.finalizers, 8)}.`,
        ref: each,
      })),
      ...gapsByCause(gaps).map((gap) => ({ text: describeGap(gap), missing: true })),
    ],
    related: [...(partner ? [partner] : []), ...waits.flatMap(({ ref }) => ref ?? [])],
  };
}

function inBrief({ type, finalizer, ref }: FinalizerWait): string {
  if (type === "stored-data") return "Its stored data has not been deleted.";
  if (type === "signal") return "The driver was never told to delete it.";
  if (type !== "blocked") return describeBlockerInBrief({ type, finalizer });
  if (ref?.kind === PersistentVolumes.kind) return "When it does, a PV that is still bound will lose its data.";
  return ref ? `It waits for a ${nounOf(ref)}.` : "Its controller has not finished with it.";
}

function byHand({ name, namespace }: KubeObject, { kind }: FinalizedKind): string {
  return ` To do that: kubectl edit ${kind.plural}.${kind.group} ${name}${namespace ? ` -n ${namespace}` : ""}`;
}

function check(object: KubeObject, finalized: FinalizedKind, inventory: Inventory): Draft | null {
  if (object.deletedAt === null || !inventory.isOverdue(object.deletedAt)) return null;
  if (object.namespace && isCoveredByNamespace(object, inventory)) return null;
  // A snapshot waits for its content, so its finding is that of both.
  if (isContent(object) && partnerOf(object, inventory)?.deletedAt != null) return null;
  const found = explainDelete(object, finalized, inventory);
  if (!found) return null;
  const { waits, evidence, related } = found;
  const [first] = waits;
  const draft = stuckTerminating(object, { evidence, related, brief: first && inBrief(first) }, inventory);
  return {
    ...draft,
    nextStep: first && first.nextStep + (isLastResort(first) && !finalized.canUnblock ? byHand(object, finalized) : ""),
    remedies: finalized.canUnblock && first && first.type !== "blocked" ? draft.remedies : [],
    bytes:
      isContent(object) || (isSnapshot(object) && partnerOf(object, inventory))
        ? parseQuantity(object.status.restoreSize)
        : null,
    group: first?.idle
      ? {
          id: `overdue-delete:${object.source}:${first.idle}`,
          title: `Deletes that wait for ${first.idle}`,
          note: "They cannot finish deleting, and all wait for the same thing.",
        }
      : undefined,
  };
}

/** One rule, asked of each of those kinds. */
export const overdueDeleteRules = perRegistry((registry): RuleSet => ({
  rules: finalizedKindsIn(registry).map((finalized): ObjectRule<KubeObject> => ({
    id: "overdue-delete",
    title: "Storage object stuck Terminating",
    kind: finalized.kind,
    check: (object, inventory) => check(object, finalized, inventory),
  })),
}));
