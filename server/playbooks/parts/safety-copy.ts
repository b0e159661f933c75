import { handleOfPv } from "@/server/inventory/disk-handles";
import type { Inventory } from "@/server/inventory/inventory";
import { providerOf } from "@/server/inventory/providers";
import { hasUnseenPv, isOutOfSight } from "@/server/inventory/scope";
import { Disks, type Machine } from "@/server/model/cloud";
import type { Gap } from "@/server/model/fact";
import { SnapshotClasses } from "@/server/model/kubernetes/snapshots";
import type { Check, Choice, Plan } from "@/server/model/plan";
import { refOf, type Ref } from "@/server/model/ref";
import { chainOf, type Volume } from "@/server/model/volume";
import { formatDuration, listOf } from "@/server/model/words";
import type { StepDraft, StoppedRun } from "../playbook";
import { AWAIT_COPY, canBeCopied, cloudCopySteps } from "./cloud-copy";
import { copyIsStillThere } from "./copy-checks";
import { liveDiskOf } from "./disks";
import { earlierCopyOf } from "./earlier-copy";
import { reuseOf, reuseOfSnapshot } from "./reused-copy";
import { snapshotIsReady, snapshotStep } from "./snapshot-copy";

export interface SafetyCopySteps {
  /** To go before the first step that destroys data. */
  steps: StepDraft[];
  choices: Choice[];
  undo: Plan["undo"];
}

export interface SafetyCopyRequest {
  wanted: boolean;
  planId: string;
  /** Asked before the copy is made, so that a plan which is already stale costs nothing. */
  preconditions?: Check[];
  /** True when the cluster is going too, and would take a VolumeSnapshot with it. */
  outsideCluster?: boolean;
  /** What is deleted only so that the volume can follow, and so should stay if the copy has gone. */
  blockers?: readonly Ref[];
  /** Its copy of the same data serves in place of a new one, where that is safe. */
  stopped?: StoppedRun;
  /** How long it is until the data is destroyed, if the copy is made ahead. It is kept that much longer. */
  aheadMs?: number;
  /** A VolumeSnapshot that was made ahead. It serves if no new copy can be made. */
  madeAhead?: Ref;
}

/** The objects whose delete or detach can destroy the volume's data. */
function partsOf(volume: Volume): Ref[] {
  return [...chainOf(volume), ...volume.attachments.map(refOf), ...volume.users.map(({ ref }) => ref)];
}

export function safetyCopyChoice(wanted: boolean, inventory: Inventory): Choice {
  const help = `Listed in the recycle bin, and meant to be kept for ${formatDuration(inventory.settings.safetyCopyMs)}.`;
  return { type: "toggle", option: "safetyCopy", label: "Make a safety copy first", help, value: wanted };
}

/** Set if the volumes and machines are on no cloud that makes copies. It need not be connected for us to know. */
export function whyNoCopies(of: readonly (Volume | Machine)[], { registry }: Inventory): string | undefined {
  const placed = of.map((each) =>
    "provider" in each ? each : (each.disks[0] ?? (each.pv && handleOfPv(each.pv, registry))),
  );
  const providers = [...new Set(placed.flatMap((each) => providerOf(each?.provider, registry) ?? []))];
  if (providers.length === 0 || providers.some(({ copies }) => copies)) return undefined;
  const titles = listOf(providers.map(({ title }) => title));
  return `${titles} ${providers.length === 1 ? "has" : "have"} no volume snapshots, so no safety copy can be made`;
}

/** What could not be read of the live sources that might have made a copy. */
function unreadCopiers(volume: Volume, trySnapshot: () => unknown, inventory: Inventory): Gap[] {
  const { pv } = volume;
  const handle = pv && handleOfPv(pv, inventory.registry);
  const isLive = ({ source }: { source: string }): boolean => inventory.source(source)?.live === true;
  if (!pv || !isLive(pv)) return [];
  const clouds = inventory
    .peers(pv, "cloud")
    .filter((cloud) => isLive(cloud) && inventory.source(cloud.source)?.type === handle?.provider);
  return inventory.probe(() => {
    trySnapshot();
    if (handle && volume.disks.length === 0 && !whyNoCopies([volume], inventory))
      for (const cloud of clouds) cloud.get(Disks, handle.id);
  }).gaps;
}

function whyNoCopier({ claim }: Volume, inventory: Inventory): string {
  return claim && hasUnseenPv(inventory.at(claim), claim)
    ? "with these rights, Unberth can make no copy that is known to outlive this volume"
    : "no connected source can make a copy that outlives this volume";
}

function snapshotCaveat({ head, namespace }: Volume, inventory: Inventory): string {
  const caveat = ` It is a VolumeSnapshot in namespace ${namespace}, and is deleted with that namespace.`;
  return isOutOfSight(inventory.at(head), SnapshotClasses)
    ? `${caveat} It takes the driver's default VolumeSnapshotClass, which Unberth cannot read. If there is none, the run stops with nothing deleted.`
    : caveat;
}

/** Safety rule 8: a copy by default, where one can outlive the volume. */
export function safetyCopyOf(
  volume: Volume,
  {
    wanted,
    planId,
    preconditions = [],
    outsideCluster,
    blockers = [],
    stopped,
    aheadMs = 0,
    madeAhead,
  }: SafetyCopyRequest,
  inventory: Inventory,
): SafetyCopySteps {
  // A plan on an export ends as a script, which can make the copy just as well.
  const known = liveDiskOf(volume, inventory) ?? volume.disks.find((each) => each === volume.head);
  const disk = known && canBeCopied(known, inventory) ? known : undefined;
  const copy = {
    key: `${planId}-${(disk ?? volume.head).uid}`,
    expiresAt: inventory.now + aheadMs + inventory.settings.safetyCopyMs,
  };
  const trySnapshot = (): ReturnType<typeof snapshotStep> =>
    disk || outsideCluster ? undefined : snapshotStep(volume, copy, inventory);
  const snapshot = inventory.optional(trySnapshot);
  const steps = disk ? cloudCopySteps(volume, disk, copy, inventory) : snapshot ? [{ ...snapshot, ...AWAIT_COPY }] : [];
  const final = (why: string): Plan["undo"] => ({ possible: false, text: `This cannot be undone: ${why}.` });
  const choices = [safetyCopyChoice(wanted, inventory)];
  const ahead = steps.length === 0 && wanted && madeAhead && reuseOfSnapshot(madeAhead, volume, inventory);
  if (ahead) {
    const step = { ...ahead.step, copies: { of: partsOf(volume), guard: ahead.guard } };
    return { steps: [step], choices, undo: { possible: true, text: ahead.text + snapshotCaveat(volume, inventory) } };
  }
  if (steps.length === 0) {
    // Safety rule 1: an unread source does not show that no copy can be made. Only the user can do without one.
    const gaps = unreadCopiers(volume, trySnapshot, inventory);
    if (wanted) for (const gap of gaps) inventory.addGap(gap);
    const undo = final(whyNoCopies([volume], inventory) ?? whyNoCopier(volume, inventory));
    return { steps, choices: gaps.length > 0 ? choices : [], undo };
  }
  if (!wanted) return { steps: [], choices, undo: final("no safety copy will be made") };
  const caveat = snapshot ? snapshotCaveat(volume, inventory) : "";
  const restorable = (made: string): Plan["undo"] => ({
    possible: true,
    text: `${made} The data can be restored from it in the recycle bin.${caveat}`,
  });
  const of = [...partsOf(volume), ...blockers];
  const earlier = earlierCopyOf(volume, stopped, inventory);
  const reuse = earlier && reuseOf(volume, earlier, inventory);
  if (reuse) {
    const { step, guard, text } = reuse;
    const checks = [...preconditions, ...(step.preconditions ?? [])];
    return { steps: [{ ...step, preconditions: checks, copies: { of, guard } }], choices, undo: restorable(text) };
  }
  // For an export's disk a script has only a person's word, and has just asked for that.
  const guard = snapshot
    ? snapshotIsReady({ target: snapshot.target })
    : disk && inventory.source(disk.source)?.live && copyIsStillThere({ disk, key: copy.key });
  const copies = guard ? { of, guard } : undefined;
  return {
    steps: steps.map((step, i) => ({
      ...step,
      ...(i === 0 && { preconditions }),
      ...(i === steps.length - 1 && { copies }),
    })),
    choices,
    undo: restorable("A safety copy is made first."),
  };
}
