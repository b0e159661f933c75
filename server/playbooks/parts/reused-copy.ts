import type { Inventory } from "@/server/inventory/inventory";
import { asSafetyCopy } from "@/server/inventory/safety-copies";
import { Snapshots } from "@/server/model/kubernetes/snapshots";
import type { Check } from "@/server/model/plan";
import { refOf, type Ref } from "@/server/model/ref";
import type { Volume } from "@/server/model/volume";
import { formatTimeLeft } from "@/server/model/words";
import type { StepDraft } from "../playbook";
import { copyIsStillThere, usableCopiesOf } from "./copy-checks";
import { copyIsCurrent, type EarlierCopy } from "./earlier-copy";
import { snapshotIsReady } from "./snapshot-copy";

/** The step and the promise for an earlier copy that is usable, and has at least half of a new one's life left. */
export function reuseOf(
  volume: Volume,
  earlier: EarlierCopy,
  inventory: Inventory,
): { step: StepDraft; guard: Check; text: string } | undefined {
  const { of: disk, key = "", snapshot } = earlier;
  const facts = inventory.optional(() =>
    snapshot ? [inventory.resolve(snapshot, Snapshots) ?? []].flat() : usableCopiesOf(disk, key, inventory),
  );
  const copy = facts.flatMap((fact) => asSafetyCopy(fact, inventory) ?? []).find(({ state }) => state === "usable");
  const left = (copy?.expiresAt ?? 0) - inventory.now;
  if (!copy || left < inventory.settings.safetyCopyMs / 2) return undefined;
  const target = refOf(snapshot ? copy.fact : disk);
  const guard = snapshot ? snapshotIsReady({ target }) : copyIsStillThere({ disk, key });
  return {
    step: {
      title: `Use the last run's safety copy of ${copy.of}`,
      reason: `It is ${copy.form} ${copy.fact.name}. Nothing has used the volume since, so no second copy is made.`,
      target,
      preconditions: [guard, copyIsCurrent({ target: volume.head, copy: earlier })],
      done: [guard],
      waitsFor: "the copy to be seen",
    },
    guard,
    text: `The safety copy that the last run made is used, and is meant to be kept for another ${formatTimeLeft(left)}.`,
  };
}

/** The same for a VolumeSnapshot that was taken as the volume's claim went. Undefined unless it is still usable. */
export function reuseOfSnapshot(
  snapshot: Ref,
  { pv }: Volume,
  inventory: Inventory,
): { step: StepDraft; guard: Check; text: string } | undefined {
  const fact = inventory.resolve(snapshot, Snapshots);
  const copy = fact && asSafetyCopy(fact, inventory);
  if (!fact || copy?.state !== "usable" || fact.spec.source?.persistentVolumeClaimName !== pv?.spec.claimRef?.name)
    return undefined;
  const guard = snapshotIsReady({ target: fact });
  return {
    step: {
      title: `Use the quarantine's safety copy of ${copy.of}`,
      reason: `It is ${copy.form} ${fact.name}. The volume has had no PVC since it was taken.`,
      target: refOf(fact),
      preconditions: [guard],
      done: [guard],
      waitsFor: "the copy to be seen",
    },
    guard,
    text: "A safety copy was made when it was quarantined. The data can be restored from it in the recycle bin.",
  };
}
