import { lastSeenOf } from "@/server/inventory/last-seen";
import { OwnerQuestions, standingOf } from "@/server/inventory/owner-questions";
import type { Policy } from "@/server/model/policy";
import { SECOND } from "@/server/model/words";
import { sourcesRead, type Look } from "./baseline";
import { whatIsDue, type ScheduledTurn, type Situation } from "./due";
import { readActions } from "./history";
import type { Candidate } from "./matcher";
import type { PolicyServices } from "./services";

/** How long a look waits for proof of the watches, and how many volumes it may judge, and try a plan for, anew. */
interface Effort {
  patienceMs: number;
  judgements: number;
  trials: number;
}

export const TO_ACT: Effort = { patienceMs: 5 * SECOND, judgements: Infinity, trials: 50 };
export const TO_SHOW: Effort = { patienceMs: 2 * SECOND, judgements: 50, trials: 10 };

const NOT_ASKED = { state: "not-asked" } as const;

/** A jump cannot be told from part of a source. As a skip, it takes no place under the cap from another source. */
function inUnreadSource(candidate: Candidate): Candidate {
  if (candidate.state === "skipped") return candidate;
  const { entry, key } = candidate;
  return { entry, key, state: "skipped", why: "Unberth cannot read all of its source just now. See Sources." };
}

export async function lookAt(services: PolicyServices, policy: Policy, effort: Effort): Promise<Look> {
  const { inventoryService, matcher, store } = services;
  const readBefore = sourcesRead(inventoryService.statuses());
  const found = await matcher.candidates(policy, effort.patienceMs, effort.judgements);
  const read = new Set([...sourcesRead(inventoryService.statuses())].filter((id) => readBefore.has(id)));
  const candidates = found.map((each) => (read.has(each.entry.volume.head.source) ? each : inUnreadSource(each)));
  return { candidates, read, actions: await readActions(store.db, Date.now()) };
}

export function turnsOf(
  services: PolicyServices,
  policy: Policy,
  { candidates, actions }: Look,
  effort: Effort,
): ScheduledTurn[] {
  const { inventoryService, matcher, outbox } = services;
  const inventory = inventoryService.inventory();
  const hasQuestions = inventory.recallAll(OwnerQuestions).size > 0;
  let trials = 0;
  const situation: Situation = {
    now: Date.now(),
    actions,
    canReach: (recipient) => outbox.channelsTo(recipient).length > 0,
    about({ entry: { volume }, state }) {
      if (state === "skipped") return { standing: NOT_ASKED, wantedUntil: 0 };
      const { usedUntil, wantedUntil } = (policy.action === "notify" ? lastSeenOf(volume, inventory) : null) ?? {};
      const standing = hasQuestions ? standingOf(volume, inventory) : NOT_ASKED;
      return { standing, wantedUntil: Math.max(usedUntil ?? 0, wantedUntil ?? 0) };
    },
    refusalOf(candidate) {
      const known = matcher.knownTrial(policy, candidate);
      return (known ?? (trials++ < effort.trials ? matcher.trial(policy, candidate) : null))?.refusal ?? null;
    },
  };
  return whatIsDue(policy, candidates, situation);
}
