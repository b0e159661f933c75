import { describeByClaim } from "@/server/inventory/describe-volume";
import type { Evidence } from "@/server/model/finding";
import { isKubeObject } from "@/server/model/kubernetes/object";
import { KEEP_ANNOTATION } from "@/server/model/marks";
import { isOutOfScope } from "@/server/model/out-of-sight";
import type { Holder } from "@/server/model/volume";
import type { VolumeRule } from "../rule";
import { saying } from "../wording";

export const DANGLING = "may still be wanted. It is marked for something that Unberth cannot find.";

export function danglingEvidence(marks: readonly Holder[]): Evidence[] {
  return [
    ...marks.map(({ reason }) => ({ text: reason, missing: true })),
    { text: `If it is wanted, annotate it with ${KEEP_ANNOTATION}. If not, overrule the mark when you delete it.` },
  ];
}

export const danglingMark: VolumeRule = {
  id: "dangling-mark",
  title: "Marked for something that is gone",
  check({ head, claim }, usage, inventory) {
    if (usage.state !== "held" || !usage.holders.every(({ dangling }) => dangling)) return null;
    if (isKubeObject(head) && head.deletedAt !== null) return null;
    if (!inventory.isOlderThan(usage.idle.since, inventory.settings.graceMs)) return null;
    for (const gap of usage.gaps) inventory.addGap(gap);
    const canGo = usage.gaps.every((gap) => claim && isOutOfScope(gap));
    return {
      verdict: "unknown",
      ...saying(describeByClaim(head), DANGLING),
      evidence: danglingEvidence(usage.holders),
      remedies: canGo ? [{ playbook: "delete-orphan", target: head, title: "Delete" }] : [],
      idle: usage.idle,
    };
  },
};
