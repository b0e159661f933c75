import { helpersWith, originalOf, tokenOn, whyHelperIsLeftOver, whyLeftOver } from "@/server/inventory/leftovers";
import { hasDamagedMark, movingInOn } from "@/server/inventory/moves";
import type { Remedy } from "@/server/model/finding";
import { Claims } from "@/server/model/kubernetes/storage";
import { claimNamesOf, isActive, Pods, type Pod } from "@/server/model/kubernetes/workloads";
import { describeRef, qualifiedName, refOf, type Ref } from "@/server/model/ref";
import { listOf } from "@/server/model/words";
import type { ObjectRule, VolumeRule } from "../rule";
import { saying } from "../wording";

const removal = (target: Ref): Remedy => ({ playbook: "remove-leftovers", target: refOf(target), title: "Remove it" });

/** The first of a run's helpers speaks for them all. */
export const leftoverHelper: ObjectRule<Pod> = {
  id: "leftover-helper",
  title: "Helper pod left behind",
  kind: Pods,
  check(pod, inventory) {
    const why = whyHelperIsLeftOver(pod, inventory);
    if (!why) return null;
    const cluster = inventory.at(pod);
    const [first, ...others] = helpersWith(tokenOn(pod) ?? "", pod.namespace, cluster).filter((each) =>
      whyHelperIsLeftOver(each, inventory),
    );
    if (first?.uid !== pod.uid) return null;
    const names = [...new Set([pod, ...others].flatMap(claimNamesOf))];
    const claims = inventory.optional(() => names.flatMap((name) => cluster.get(Claims, name, pod.namespace) ?? []));
    const harm =
      isActive(pod) && names.length > 0 ? ` It keeps ${listOf(names.map((name) => `PVC ${name}`))} mounted.` : "";
    return {
      verdict: "stuck",
      consequence: `${harm && "It keeps a PVC mounted. "}A run of Unberth's left this helper pod behind.`,
      summary: `Unberth's helper pod ${qualifiedName(pod)} was left behind by its run.${harm}`,
      evidence: [{ text: why }, ...others.map((ref) => ({ text: `The same run left pod ${ref.name}.`, ref }))],
      related: [...others, ...claims],
      remedies: [removal(pod)],
      since: pod.createdAt,
    };
  },
};

export const leftoverScratchVolume: VolumeRule = {
  id: "leftover-scratch-volume",
  title: "Temporary volume left behind",
  check({ claim, pv }, usage, inventory) {
    const object = claim ?? pv;
    const why = object && whyLeftOver(object, inventory);
    // A PV that is marked for a swap may hold the only current data, and that swap has a finding of its own.
    if (!object || !why || usage.state === "in-use" || movingInOn(pv) || hasDamagedMark(pv)) return null;
    const cluster = inventory.at(object);
    const namespace = claim?.namespace ?? pv?.spec.claimRef?.namespace;
    if (helpersWith(tokenOn(object) ?? "", namespace, cluster).length > 0) return null;
    const name = describeRef(object);
    const common = { verdict: "stuck" as const, evidence: [{ text: why }], since: object.createdAt };
    const original = pv && originalOf(pv, cluster);
    if (original)
      return {
        ...common,
        ...saying(
          name,
          "shares its storage with another volume. Unberth made it to look inside, and left it behind.",
          `That volume is PV ${original.name}.`,
        ),
        nextStep: "Do not delete it as an orphan. The remedy removes only the record, and leaves the data.",
        related: [original],
        remedies: [removal(object)],
      };
    // After the grace period it is an orphan like any other.
    if (!claim || usage.state === "held" || inventory.isOlderThan(usage.idle.since, inventory.settings.graceMs))
      return null;
    return {
      ...common,
      ...saying(name, "is the temporary PVC of a move that did not finish. It may hold a part of the copy."),
      nextStep: "Check that the PVC which was to be moved still has its data, then delete this one.",
      remedies: [{ playbook: "delete-orphan", target: refOf(claim), title: "Delete" }],
    };
  },
};
