import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import type { VolumeEntry } from "@/server/findings/cache";
import type { Inventory } from "@/server/inventory/inventory";
import { lastSeenKey } from "@/server/inventory/last-seen";
import { fitsAny, matchesScope } from "@/server/inventory/policy-scope";
import { timeIn } from "@/server/inventory/time";
import type { InventoryService } from "@/server/inventory-service/inventory-service";
import { messageOf } from "@/server/model/fault";
import type { Policy } from "@/server/model/policy";
import { refOf } from "@/server/model/ref";
import { HOUR, MINUTE, SECOND } from "@/server/model/words";
import { trialUnderPolicy, type PolicyTrial } from "@/server/playbooks/bin/under-policy";
import { AnswerCache, type Answer } from "./answer-cache";
import { estimate, judge, plainObstacle, type Judgement, type Orphaned, type Skipped } from "./judge";

const SLICE_MS = 10;
/** Any change ends an answer at once. These are for what time alone may alter, which is seldom an orphan. */
const ORPHAN_LASTS_MS = HOUR;
const TRIAL_LASTS_MS = 5 * MINUTE;
const DOUBT_LASTS_MS = 30 * SECOND;

/** A volume that is in a policy's scope and not in use. `key` is its `lastSeenKey`, and times are by our own clock. */
export type Candidate = { entry: VolumeEntry; key: string } & (Skipped | Match);

/** `unconfirmed` would be a match, and waits for one more look: at the watches, or for a jump. */
export type Match = Omit<Orphaned, "state"> & { state: Orphaned["state"] | "unconfirmed" };

export function unconfirmed(candidate: Candidate): Candidate {
  return candidate.state === "match" ? { ...candidate, state: "unconfirmed" } : candidate;
}

function lifeOf(judgement: Judgement, now: number): number {
  if (judgement.state === "skipped") return DOUBT_LASTS_MS;
  return Math.min(ORPHAN_LASTS_MS, judgement.state === "coming" ? judgement.dueAt - now : Infinity);
}

interface Scan {
  /** The sources whose watches must be proved current. */
  unproved: Set<string>;
  /** How many more volumes may be judged anew. The rest are estimated. */
  judgementsLeft: number;
}

/** Finds what each policy matches. It judges a volume again only when something about it has changed. */
export class Matcher {
  private readonly judgements: AnswerCache<Judgement>;
  private readonly trials: AnswerCache<PolicyTrial>;

  constructor(
    private readonly inventoryService: InventoryService,
    private readonly policies: readonly Policy[],
  ) {
    this.judgements = new AnswerCache(inventoryService, lifeOf);
    this.trials = new AnswerCache(inventoryService, () => TRIAL_LASTS_MS);
  }

  /** A new match needs proof that the watches are current, as a new orphan does. It waits `patienceMs` for that. */
  async candidates(policy: Policy, patienceMs = 0, judgementsLeft = Infinity): Promise<Candidate[]> {
    const unproved = new Set<string>();
    const candidates = await this.scan(policy, { unproved, judgementsLeft });
    if (unproved.size === 0) return candidates;
    const proofs = Promise.all([...unproved].map((source) => this.inventoryService.proveCurrent(source)));
    const proved = await Promise.race([proofs.catch(() => null), sleep(patienceMs, null, { ref: false })]);
    return proved ? this.scan(policy, { unproved: new Set(), judgementsLeft }) : candidates;
  }

  /** What a plan for it would come to, if one has been tried lately. */
  knownTrial(policy: Policy, { entry }: Candidate): PolicyTrial | undefined {
    return this.trials.peek(entry.volume.head, policy.name)?.value;
  }

  trial(policy: Policy, { entry: { volume } }: Candidate): PolicyTrial {
    return this.trials.get(volume.head, policy.name, (inventory) => {
      try {
        return trialUnderPolicy(policy, refOf(volume.head), inventory);
      } catch (error) {
        // One volume that has just gone, or is malformed, must not hold up the rest.
        return { refusal: messageOf(error), safetyCopy: false };
      }
    }).value;
  }

  private async scan(policy: Policy, scan: Scan): Promise<Candidate[]> {
    await this.inventoryService.catchUp();
    const inventories = new Map<string, Inventory>();
    const candidates: Candidate[] = [];
    let sliceEnd = performance.now() + SLICE_MS;
    for (const entry of this.inventoryService.findingsCache.volumes()) {
      if (entry.usage.state === "in-use") continue;
      const { source } = entry.volume.head;
      const inventory = inventories.get(source) ?? this.inventoryService.inventory(source);
      inventories.set(source, inventory);
      if (!matchesScope(policy, entry.volume, inventory)) continue;
      const verdict = plainObstacle(entry) ?? this.verdictOn(entry, policy, scan, inventory);
      if (verdict) candidates.push({ entry, key: lastSeenKey(entry.volume), ...verdict });
      if (performance.now() < sliceEnd) continue;
      await nextTurn();
      sliceEnd = performance.now() + SLICE_MS;
    }
    return candidates;
  }

  private judgementOf(entry: VolumeEntry, policy: Policy, scan: Scan, inventory: Inventory): Answer<Judgement> {
    const { volume } = entry;
    const key = `${policy.name}|${volume.id}`;
    const known = this.judgements.peek(volume.head, key);
    if (known) return known;
    const value = scan.judgementsLeft-- > 0 ? null : estimate(policy, entry, inventory);
    return value
      ? { value, sources: [volume.head.source] }
      : this.judgements.get(volume.head, key, (current) => judge(policy, volume, current));
  }

  /** Null for an orphan of a rule that the policy leaves out. */
  private verdictOn(entry: VolumeEntry, policy: Policy, scan: Scan, inventory: Inventory): Skipped | Match | null {
    const { findingsCache, facts } = this.inventoryService;
    const { value, sources } = this.judgementOf(entry, policy, scan, inventory);
    const { volume } = entry;
    if (value.state === "skipped") return value;
    if (!fitsAny(value.rule, policy.match.rules)) return null;
    // By `match` alone, so that a gentle policy shields its volumes from a sweeping one below it.
    const first = this.policies.find(
      (each) =>
        each === policy ||
        (each.mode === "enforce" && fitsAny(value.rule, each.match.rules) && matchesScope(each, volume, inventory)),
    );
    if (first && first !== policy) return { state: "skipped", why: `Policy ${first.name} comes first, and decides.` };

    const aheadMs = timeIn(volume.head.source, facts.sources(), 0);
    const [dueAt, idleSince] = [value.dueAt - aheadMs, value.idleSince === null ? null : value.idleSince - aheadMs];
    // Our clock may be a moment behind the one that dated it.
    const behind = sources.filter((id) => !findingsCache.isCurrentSince(id, Math.min(dueAt, Date.now())));
    const { state, rule } = value;
    if (state === "coming" || behind.length === 0) return { state, rule, dueAt, idleSince };
    for (const source of behind) scan.unproved.add(source);
    return { state: "unconfirmed", rule, dueAt, idleSince };
  }
}
