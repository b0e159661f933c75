import { rulesIn } from "@/server/findings";
import type { VolumeEntry } from "@/server/findings/cache";
import { unusedClaim } from "@/server/findings/core/unused-claim";
import { evaluate } from "@/server/findings/evaluate";
import { watchedIdleOf } from "@/server/inventory/idle-time";
import type { Inventory } from "@/server/inventory/inventory";
import { OWNER_KEEP_HOLDER } from "@/server/inventory/owner-questions";
import { canQuarantine, quarantineOf } from "@/server/inventory/quarantine";
import { perRegistry } from "@/server/inventory/registered";
import type { Finding, Verdict } from "@/server/model/finding";
import type { Policy } from "@/server/model/policy";
import type { Idle, Usage, Volume } from "@/server/model/volume";

export interface Skipped {
  state: "skipped";
  /** Names no other object, so whoever may see the volume may read it. */
  why: string;
  /** May name what lies in other namespaces. */
  detail?: string;
}

/** An orphan by the policy's `idleFor`, or what will be one at `dueAt` if nothing comes to want it. */
export interface Orphaned {
  state: "match" | "coming";
  rule: string;
  /** Null while its idle time is unknown. */
  idleSince: number | null;
  dueAt: number;
}

export type Judgement = Skipped | Orphaned;

const BY_VERDICT: Partial<Record<Verdict, string>> = {
  stuck: "It is stuck, which needs a person.",
  "at-risk": "It is at risk, which needs a person.",
  unknown: "Unberth cannot prove that nothing wants it.",
  held: "Something still wants it.",
};
export const KEPT = "Its owner asked to keep it.";
const CANNOT_QUARANTINE = "It cannot be put in the recycle bin, and a policy never deletes directly.";

const policyRulesIn = perRegistry(
  (registry) => new Set(rulesIn(registry).volumeRules.flatMap(({ id, forPolicies }) => (forPolicies ? id : []))),
);

const skipped = (why: string, detail?: string): Skipped => ({ state: "skipped", why, detail });

function obstacleIn(usage: Usage, findings: readonly Finding[]): string | undefined {
  if (usage.state === "held" && usage.holders.some(({ id }) => id.startsWith(OWNER_KEEP_HOLDER))) return KEPT;
  const verdict = findings.find((finding) => finding.verdict !== "orphan")?.verdict;
  return BY_VERDICT[
    verdict ?? (usage.state === "unwanted" ? "orphan" : usage.state === "unproven" ? "unknown" : "held")
  ];
}

/** What the findings cache has against an unused volume already. No `idleFor` overrules that, and it costs nothing. */
export function plainObstacle({ volume, usage, findings }: VolumeEntry): Skipped | null {
  const why = quarantineOf(volume)
    ? "It is in the recycle bin already."
    : (obstacleIn(usage, findings) ?? (canQuarantine(volume) ? null : CANNOT_QUARANTINE));
  return why ? skipped(why) : null;
}

function verdictWith(graceMs: number, { id, head }: Volume, inventory: Inventory): { usage?: Usage; found: Finding[] } {
  const { volumes, findings } = inventory.withGrace(graceMs, () => inventory.briefly(() => evaluate(head, inventory)));
  const usage = volumes.find(({ volume }) => volume.id === id)?.usage;
  return { usage, found: findings.filter(({ volumeIds }) => volumeIds.includes(id)) };
}

/** Asks the rules again, with `idleFor` as the grace period. Times are by the clock of the volume's source. */
export function judge({ idleForMs }: Policy, volume: Volume, inventory: Inventory): Judgement {
  const idle = inventory.withGrace(idleForMs, () => watchedIdleOf(volume, inventory, "want"));
  const isOldEnough = inventory.isOlderThan(idle.since, idleForMs);
  // Some never become orphans, such as a disk whose owner is unknown, so time alone promises nothing.
  const { usage, found } = verdictWith(isOldEnough ? idleForMs : 0, volume, inventory);
  const obstacle = usage ? obstacleIn(usage, found) : "It has just changed.";
  if (obstacle) return skipped(obstacle, found.find(({ verdict }) => verdict !== "orphan")?.summary);

  const [orphan] = found;
  if (!orphan) return skipped("No rule calls it an orphan. It may be being deleted, or a run may be working on it.");
  return asOrphanOf(orphan.rule, idle, idleForMs, inventory);
}

/**
 * For a page, what `judge` all but always says, at a small part of its cost. Nothing is done on it. Null where the
 * findings cache does not tell which rule would call it an orphan.
 */
export function estimate({ idleForMs }: Policy, entry: VolumeEntry, inventory: Inventory): Judgement | null {
  const { volume, usage, findings } = entry;
  const rule = findings[0]?.rule ?? (volume.claim?.deletedAt === null ? unusedClaim.id : undefined);
  if (!rule || usage.state !== "unwanted") return null;
  const idle = usage.idle.known
    ? usage.idle
    : inventory.withGrace(idleForMs, () => watchedIdleOf(volume, inventory, "want"));
  return asOrphanOf(rule, idle, idleForMs, inventory);
}

function asOrphanOf(rule: string, { since, known, knownAt }: Idle, idleForMs: number, inventory: Inventory): Judgement {
  if (!policyRulesIn(inventory.registry).has(rule)) return skipped(CANNOT_QUARANTINE);
  if (known && since !== null)
    return {
      state: inventory.isOlderThan(since, idleForMs) ? "match" : "coming",
      rule,
      idleSince: since,
      dueAt: since + idleForMs,
    };
  return knownAt === undefined
    ? skipped("Its idle time is unknown, and Unberth cannot count it just now.")
    : { state: "coming", rule, idleSince: null, dueAt: knownAt };
}
