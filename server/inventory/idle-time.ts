import { timeOf } from "@/server/model/kubernetes/object";
import type { Idle, Volume } from "@/server/model/volume";
import { lastNamedAt } from "./disks/history";
import type { Inventory } from "./inventory";
import { lastSeenOf, unusedSince, visitOf, watchedPlace, type LastSeen } from "./last-seen";
import { upToNow, withoutVisit } from "./visits";
import { watchedAfter, Watches, type Watched } from "./watch-history";

type Without = "use" | "want";
type Clue = [basis: string, at: number | null | undefined];

/** If it was used or wanted when we last looked, that is taken to have ended just now. */
function sightingsOf(
  { head, disks }: Volume,
  seen: LastSeen | undefined,
  without: Without,
  inventory: Inventory,
): Clue[] {
  const justLeft = seen?.state === "in-use" || (without === "want" && seen?.state === "held");
  const lastSeen = justLeft ? inventory.now : without === "use" ? seen?.usedUntil : seen?.wantedUntil;
  return [
    ["the last time Unberth saw it in use or held", lastSeen],
    ["the last time Unberth saw a PV name it", disks[0] === head ? lastNamedAt(disks[0], inventory) : null],
  ];
}

function latestOf(clues: readonly Clue[]): Clue {
  return clues.reduce(
    (latest, clue) => ((clue[1] ?? -Infinity) > (latest[1] ?? -Infinity) ? clue : latest),
    ["nothing", null],
  );
}

function watchedSince(time: number, { head, namespace }: Volume, inventory: Inventory): Watched | null {
  const isLive = inventory.source(head.source)?.live;
  return isLive ? watchedAfter(watchedPlace(head.source, inventory, namespace), time, inventory) : null;
}

/** Whether we would have seen any use since a sighting. */
function isVouchedFor(at: number, volume: Volume, seen: LastSeen | undefined, inventory: Inventory): boolean {
  const watched = watchedSince(at, volume, inventory);
  // A short pause is passed over while nothing rests on it. It must not help to make up the grace period.
  if (watched)
    return watched.isUnbroken && (watched.since === at || !inventory.isOlderThan(at, inventory.settings.graceMs));
  // Where no watches are recorded, as in a scan, a sighting is this process's own, unless the first release left it.
  const isOwn = !seen || seen.state === "in-use" || (seen.unusedFrom ?? Infinity) <= at;
  return isOwn && inventory.recallAll(Watches).size === 0;
}

/** How long a volume has gone without being `used`, or without being `wanted` either, by the dates that we have. */
export function idleOf(volume: Volume, inventory: Inventory, without: Without): Idle {
  const { claim, pv, head, disks } = volume;
  const seen = lastSeenOf(volume, inventory);
  const visit = upToNow(visitOf(volume, inventory), inventory);
  const released = !claim && pv && (pv.spec.claimRef || pv.status.phase !== "Available");
  const records: Clue[] = [
    ["the PVC's Unused condition", claim && withoutVisit(unusedSince(claim), claim, visit)],
    ["its release", released ? timeOf(pv.status.lastPhaseTransitionTime) : null],
    ...disks.map((disk): Clue => ["its last detach", withoutVisit(disk.detachedAt, disk, visit)]),
  ];
  const sighting = latestOf(sightingsOf(volume, seen, without, inventory));
  const known =
    records.some(([, at]) => at != null) || (sighting[1] != null && isVouchedFor(sighting[1], volume, seen, inventory));
  // A PV that was made Available again has a new phase time too, which must hold off the verdict all the same.
  const [basis, since] = latestOf([
    sighting,
    ...records,
    ["its creation", head.createdAt],
    ["its last change of phase", claim ? null : timeOf(pv?.status.lastPhaseTransitionTime)],
  ]);
  return { since: since ?? null, known, basis };
}

/**
 * As `idleOf`, but an unknown idle time becomes known once we have watched the volume sit for the grace period. It is
 * then no shorter than that period, so an orphan stays one.
 */
export function watchedIdleOf(volume: Volume, inventory: Inventory, without: Without): Idle {
  const idle = idleOf(volume, inventory, without);
  if (idle.known || !inventory.source(volume.head.source)?.live) return idle;
  const seen = lastSeenOf(volume, inventory);
  if (seen?.attached) return idle;
  const seenFrom = latestOf(sightingsOf(volume, seen, without, inventory))[1] ?? seen?.unusedFrom;
  const from = Math.max(idle.since ?? 0, seen?.attachedUntil ?? 0, seenFrom ?? inventory.now);
  const watched = watchedSince(from, volume, inventory);
  if (!watched) return idle;
  const [{ since }, { graceMs }] = [watched, inventory.settings];
  return inventory.isOlderThan(since, graceMs)
    ? { since, known: true, atLeast: true, basis: "when Unberth began to watch it" }
    : { ...idle, knownAt: since + graceMs };
}
