import { lastNamedAt } from "@/server/inventory/disks/history";
import { idleOf, watchedIdleOf } from "@/server/inventory/idle-time";
import type { Inventory } from "@/server/inventory/inventory";
import { lastSeenOf } from "@/server/inventory/last-seen";
import { reclaimPolicyOf } from "@/server/model/kubernetes/storage";
import type { Holder, Idle, Volume } from "@/server/model/volume";
import { formatDuration } from "@/server/model/words";

export const GRACE_HOLDER = "grace";

/** The grace period guards data that may still be wanted: not a claim with none, nor a delete that has been asked for. */
export function needsGrace({ claim, pv }: Volume): boolean {
  if (claim) return pv !== undefined || claim.status.phase === "Bound";
  return !(pv?.status.phase === "Released" && reclaimPolicyOf(pv) === "Delete");
}

export function graceHolder(volume: Volume, { since, basis }: Idle, inventory: Inventory): Holder | undefined {
  const { graceMs } = inventory.settings;
  if (!needsGrace(volume) || inventory.isOlderThan(since, graceMs)) return undefined;
  const reason = `It has been idle for only ${formatDuration(inventory.now - (since ?? 0))}, counted from ${basis}. The grace period is ${formatDuration(graceMs)}.`;
  return { id: GRACE_HOLDER, title: "The grace period", reason, overrulable: true };
}

/** Whether we saw a user on it after `time`, or a PV on a disk that has none now. Its data may then be other data. */
export function wasUsedSince(time: number, volume: Volume, inventory: Inventory): boolean {
  const seen = lastSeenOf(volume, inventory);
  const bare = volume.disks.find((disk) => disk === volume.head);
  const ends = [seen?.usedUntil, bare && lastNamedAt(bare, inventory)];
  return seen?.state === "in-use" || ends.some((end) => (end ?? 0) > time);
}

/** A policy takes no idle time on trust. Its `idleFor` is the inventory's grace period here. */
export function whyNotIdleEnough({ known, since }: Idle, inventory: Inventory): string | null {
  const { graceMs } = inventory.settings;
  if (known && inventory.isOlderThan(since, graceMs)) return null;
  return `is not known to have been idle for ${formatDuration(graceMs)}, as the policy requires.`;
}

/** Why a volume's idle time is no longer what a plan made at `asOf` went by, or null. */
export function idlenessBroken(
  volume: Volume,
  { asOf, disturbed, held, mustBeKnown }: { asOf: number; disturbed: boolean; held: boolean; mustBeKnown: boolean },
  inventory: Inventory,
): string | null {
  if (wasUsedSince(asOf, volume, inventory)) return "has been used since the plan was made.";
  // The plan's own release, detach or copy restarts the idle time of a PV or a disk, though not of a claim.
  if (disturbed && !volume.claim) return null;
  // Its own snapshot holds a claim for a while, and an overruled holder is expected to go.
  const without = disturbed || held ? "use" : "want";
  // A policy's plan copies no disk while it has a claim, so the disk's dates are not its own work.
  if (mustBeKnown) return whyNotIdleEnough(watchedIdleOf(volume, inventory, without), inventory);
  const idle = idleOf(disturbed ? { ...volume, disks: [] } : volume, inventory, without);
  const grace = (idle.since ?? 0) > asOf && graceHolder(volume, idle, inventory);
  return grace ? `has been used or wanted since the plan was made. ${grace.reason}` : null;
}
