import { z } from "zod";
import type { Registry } from "@/server/extension-points/registry";
import { volumeOf } from "@/server/inventory/chains";
import { cleanerSparing } from "@/server/inventory/disks/cleaners";
import type { Inventory } from "@/server/inventory/inventory";
import { hasUnseenPv, probeScope } from "@/server/inventory/scope";
import type { Edit } from "@/server/model/act";
import { Disks, type Disk } from "@/server/model/cloud";
import type { Fact } from "@/server/model/fact";
import { Fault } from "@/server/model/fault";
import { isKubeObject } from "@/server/model/kubernetes/object";
import { SnapshotContents, Snapshots } from "@/server/model/kubernetes/snapshots";
import { Claims, type Claim } from "@/server/model/kubernetes/storage";
import { KEEP_ANNOTATION, KEEP_TAG } from "@/server/model/marks";
import { describeRef, kindId, refOf } from "@/server/model/ref";
import { keepTags, markDiskStep } from "../parts/disks";
import { patchStep } from "../parts/steps";
import { commonOptions, definePlaybook, targetOf, type StepDraft } from "../playbook";

function isMarked(fact: Fact, registry: Registry): boolean {
  if (isKubeObject(fact)) return KEEP_ANNOTATION in fact.annotations;
  return KEEP_TAG in ((fact as Disk).tags ?? {}) || cleanerSparing(fact as Disk, registry) !== undefined;
}

function markStep(fact: Fact, reason: string | null, registry: Registry): StepDraft {
  const target = refOf(fact);
  const details = {
    title: `${reason === null ? "Remove the keep mark from" : "Put a keep mark on"} ${describeRef(target)}`,
    reason: "The mark is on the object itself, so that everyone who reads it sees it.",
  };
  if (!isKubeObject(fact))
    return markDiskStep(fact as Disk, { ...details, tags: keepTags(fact as Disk, reason, registry) });
  const path = ["metadata", "annotations", KEEP_ANNOTATION];
  const edit: Edit = reason === null ? { op: "unset", path } : { op: "set", path, value: reason };
  return patchStep(target, { ...details, edits: [edit] });
}

/** The subject first. */
function carriersOf(fact: Fact, removing: boolean, inventory: Inventory): [Fact, ...Fact[]] {
  if ([Snapshots.id, SnapshotContents.id].includes(kindId(fact))) return [fact];
  // A mark needs no more of the chain than can be seen.
  const { value: volume } = probeScope(inventory, () => volumeOf(fact, inventory));
  if (!volume || !(isKubeObject(volume.head) || volume.head.kind === Disks.kind))
    throw new Fault("bad-input", `A ${fact.kind} cannot carry a keep mark.`);
  // The PV is marked too, so that the mark outlives the claim.
  const others = [...(volume.pv ? [volume.pv] : []), ...(removing ? volume.disks : [])];
  return [volume.head, ...others.filter((other) => other !== volume.head)];
}

function unseenPvWarnings(subject: Fact, removing: boolean, inventory: Inventory): string[] {
  if (kindId(subject) !== Claims.id || !hasUnseenPv(inventory.at(subject), subject as Claim)) return [];
  return [
    removing
      ? "Unberth cannot read its PV. If that has a keep mark too, the mark stays."
      : "Unberth cannot read its PV, so only the PVC is marked. The mark is lost if the PVC is deleted.",
  ];
}

/** Marks a volume or a snapshot as wanted, with a reason. A null reason removes every mark on its chain. */
export const keep = definePlaybook({
  id: "keep",
  options: commonOptions.extend({ reason: z.string().trim().min(1).max(250).nullable() }),
  plan({ target, options: { reason } }, inventory) {
    const { registry } = inventory;
    const carriers = carriersOf(targetOf(inventory, target), reason === null, inventory);
    return {
      title: `${reason === null ? "Stop keeping" : "Keep"} ${describeRef(carriers[0])}`,
      summary:
        reason === null ? "It may then be judged an orphan." : "It will count as held, and no plan will delete it.",
      undo: { possible: true, text: "The mark can be put on and taken off at any time." },
      steps: carriers
        .filter((fact) => reason !== null || isMarked(fact, registry))
        .map((fact) => markStep(fact, reason, registry)),
      warnings: unseenPvWarnings(carriers[0], reason === null, inventory),
      choices: reason === null ? [] : [{ type: "text", option: "reason", label: "Why it is kept", value: reason }],
    };
  },
});
