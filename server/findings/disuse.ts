import { inspectionOf } from "@/server/inventory/inspections";
import type { Inventory } from "@/server/inventory/inventory";
import { lastSeenOf } from "@/server/inventory/last-seen";
import { movedOn } from "@/server/inventory/moves";
import { canQuarantine, quarantineOf } from "@/server/inventory/quarantine";
import { isInHandsOfRun } from "@/server/inventory/runs-under-way";
import { isExplained } from "@/server/inventory/unseen-writes";
import { isComplete, newestChangeIn } from "@/server/model/contents";
import type { Evidence, Remedy } from "@/server/model/finding";
import { describeRef, refOf } from "@/server/model/ref";
import type { Idle, Usage, Volume } from "@/server/model/volume";
import { formatDuration, formatTimeLeft } from "@/server/model/words";
import { moveBackRemedy } from "./move/remedies";
import type { Draft } from "./rule";

function orphanRemedies(volume: Volume): Remedy[] {
  const target = refOf(volume.head);
  const remove: Remedy = { playbook: "delete-orphan", target, title: "Delete" };
  if (quarantineOf(volume))
    return [
      { ...remove, title: "Purge" },
      movedOn(volume.pv) ? moveBackRemedy(target) : { playbook: "restore-volume", target, title: "Restore" },
    ];
  const rebind: Remedy[] =
    volume.pv?.status.phase === "Released" ? [{ playbook: "rebind-volume", target, title: "Rebind" }] : [];
  return canQuarantine(volume)
    ? [{ playbook: "quarantine", target, title: "Quarantine" }, remove, ...rebind]
    : [remove];
}

function describeIdle({ since, known, atLeast }: Idle, inventory: Inventory): string {
  if (!known) return "idle time unknown";
  return `idle for ${atLeast ? "at least " : ""}${formatDuration(inventory.now - (since ?? 0))}`;
}

function idleEvidence({ since, known, basis, atLeast, knownAt }: Idle, inventory: Inventory): Evidence {
  const age = since === null ? null : formatDuration(inventory.now - since);
  if (atLeast)
    return { text: `Idle for at least ${age}: Unberth has watched it for that long, and nothing used or wanted it.` };
  if (known) return { text: `Idle for ${age}, counted from ${basis}.` };
  const prospect = knownAt
    ? ` Unberth is watching it, and will know in ${formatTimeLeft(knownAt - inventory.now)}.`
    : "";
  return {
    text: `Idle time unknown: ${age ? `all that is known is that ${basis} was ${age} ago` : "there are no dates for it"}.${prospect}`,
    missing: true,
  };
}

function inspectionEvidence(volume: Volume, { known, atLeast }: Idle, inventory: Inventory): Evidence[] {
  const inspection = inspectionOf(volume, inventory);
  const changedAt = inspection && newestChangeIn(inspection);
  if (!inspection || changedAt == null) return [];
  const ago = (time: number): string => `${formatDuration(inventory.now - time)} ago`;
  const look = `A ${isComplete(inspection) ? "" : "partial "}look inside, ${ago(inspection.at)},`;
  const isLater = known && !atLeast && !isExplained(changedAt, volume, inventory);
  const doubt = isLater ? " That is after its last known use." : "";
  return [
    { text: `${look} found nothing changed since ${ago(changedAt)}.${doubt}`, ...(isLater && { missing: true }) },
  ];
}

/**
 * The orphan finding for a volume that nothing wants, once the grace period has passed. `what` is the summary with no
 * full stop. If the volume's usage is unproven, the findings cache turns this into unknown.
 */
export function orphanDraft(
  volume: Volume,
  usage: Usage,
  inventory: Inventory,
  { consequence, what, evidence }: { consequence: string; what: string; evidence: Evidence[] },
): Draft | null {
  if (usage.state !== "unwanted" && usage.state !== "unproven") return null;
  const { idle } = usage;
  if (!inventory.isOlderThan(idle.since, inventory.settings.graceMs)) return null;
  // A move stops its users, and some of those leave no holder behind.
  if (isInHandsOfRun(volume.head, inventory)) return null;
  const lastUser = lastSeenOf(volume, inventory)?.lastWorkload;
  return {
    verdict: "orphan",
    consequence,
    summary: `${what} (${describeIdle(idle, inventory)}).`,
    evidence: [
      ...evidence,
      idleEvidence(idle, inventory),
      ...inspectionEvidence(volume, idle, inventory),
      ...(lastUser ? [{ text: `Last used by ${describeRef(lastUser)}.`, ref: lastUser }] : []),
    ],
    remedies: orphanRemedies(volume),
    idle,
  };
}
