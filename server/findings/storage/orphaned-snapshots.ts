import { contentOf, disuseOf, holdersOfSnapshot, isSnapshot, type Disuse } from "@/server/holders/snapshot-usage";
import { ContentHistories, idleOfSnapshot } from "@/server/inventory/content-history";
import type { Inventory } from "@/server/inventory/inventory";
import { placeOfNotes } from "@/server/inventory/last-seen";
import { SnapshotContents, Snapshots, type Snapshot, type SnapshotContent } from "@/server/model/kubernetes/snapshots";
import { noteOn } from "@/server/model/notes";
import { parseQuantity } from "@/server/model/quantity";
import { describeRef } from "@/server/model/ref";
import type { Draft, ObjectObserver, ObjectRule } from "../rule";
import { saying } from "../wording";
import { DANGLING, danglingEvidence } from "./dangling-mark";

const WORDS: Record<Disuse, { predicate: string; evidence: string }> = {
  "content-gone": {
    predicate: "cannot be restored. Its VolumeSnapshotContent is gone.",
    evidence: "The VolumeSnapshotContent that it was bound to does not exist.",
  },
  "never-finished": {
    predicate: "holds no data. It was never taken, and its PVC is gone.",
    evidence: "It is not ready, the driver holds nothing for it, and there is no PVC left to take it from.",
  },
  "source-gone": {
    predicate: "may still be wanted as a backup. Its PVC is gone.",
    evidence: "Unberth cannot tell whether anyone means to restore it. If someone does, mark it with unberth.io/keep.",
  },
  "snapshot-gone": {
    predicate: "was left behind when its VolumeSnapshot was deleted.",
    evidence: "The VolumeSnapshot that it was bound to is gone, and no other names it.",
  },
};

function check(object: Snapshot | SnapshotContent, inventory: Inventory): Draft | null {
  const cluster = inventory.at(object);
  const disuse = object.deletedAt === null && disuseOf(object, cluster);
  if (!disuse) return null;
  const holders = holdersOfSnapshot(object, cluster);
  if (holders.some(({ dangling }) => !dangling)) return null;
  const idle = idleOfSnapshot(object, inventory);
  if (!inventory.isOlderThan(idle.since, inventory.settings.graceMs)) return null;
  const [unproven, marked] = [disuse === "source-gone", holders.length > 0];
  const content = isSnapshot(object) && contentOf(object, cluster);
  const cause = { text: WORDS[disuse].evidence, missing: unproven };
  return {
    verdict: unproven || marked ? "unknown" : "orphan",
    ...saying(describeRef(object), marked ? DANGLING : WORDS[disuse].predicate),
    evidence: marked
      ? [...danglingEvidence(holders), ...(unproven ? [] : [cause])]
      : [
          cause,
          {
            text: "It has no ownerReference, belongs to no backup that Unberth knows of, and no PVC is being restored from it.",
          },
        ],
    related: content ? [content] : [],
    remedies: [{ playbook: "delete-orphan", target: object, title: "Delete the snapshot" }],
    bytes: disuse === "content-gone" ? null : parseQuantity(object.status.restoreSize),
    idle,
  };
}

export const orphanedSnapshot: ObjectRule<Snapshot> = {
  id: "orphaned-snapshot",
  title: "Leftover snapshot",
  kind: Snapshots,
  check,
};

export const orphanedSnapshotContent: ObjectRule<SnapshotContent> = {
  id: "orphaned-snapshot-content",
  title: "Leftover snapshot content",
  kind: SnapshotContents,
  check,
};

export const contentHistoryObserver: ObjectObserver<SnapshotContent> = {
  kind: SnapshotContents,
  observe(content, inventory) {
    const cluster = inventory.at(content);
    const { value: wanted, gaps } = inventory.probe(
      () => !disuseOf(content, cluster) || holdersOfSnapshot(content, cluster).some(({ dangling }) => !dangling),
    );
    const history = inventory.recall(ContentHistories, content.uid);
    if (gaps.length > 0 || (!wanted && !history)) return [];
    const wantedUntil = wanted ? null : (history?.wantedUntil ?? inventory.now);
    return [noteOn(ContentHistories, content.uid, { place: placeOfNotes(content.source, inventory), wantedUntil })];
  },
};
