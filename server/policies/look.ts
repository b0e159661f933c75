import { lastSeenOf } from "@/server/inventory/last-seen";
import { standingOf } from "@/server/inventory/owner-questions";
import type { Policy } from "@/server/model/policy";
import { sourcesRead, type Look } from "./baseline";
import { whatIsDue, type ScheduledTurn, type Situation } from "./due";
import { readActions } from "./history";
import { unconfirmed } from "./matcher";
import type { PolicyServices } from "./services";

/** Making a plan takes milliseconds. Beyond these, a volume's turn comes with the next look or with its run. */
const MOST_NEW_TRIALS = 50;

export async function lookAt(services: PolicyServices, policy: Policy, patienceMs = 0): Promise<Look> {
  const { inventoryService, matcher, store } = services;
  const readBefore = sourcesRead(inventoryService.statuses());
  const found = await matcher.candidates(policy, patienceMs);
  const read = new Set([...sourcesRead(inventoryService.statuses())].filter((id) => readBefore.has(id)));
  // A jump cannot be told from part of a source.
  const candidates = found.map((each) => (read.has(each.entry.volume.head.source) ? each : unconfirmed(each)));
  return { candidates, read, actions: await readActions(store.db, Date.now()) };
}

export function turnsOf(services: PolicyServices, policy: Policy, { candidates, actions }: Look): ScheduledTurn[] {
  const { inventoryService, matcher, outbox } = services;
  const inventory = inventoryService.inventory();
  let trials = 0;
  const situation: Situation = {
    now: Date.now(),
    actions,
    canReach: (recipient) => outbox.channelsTo(recipient).length > 0,
    about({ entry: { volume }, state }) {
      if (state === "skipped") return { standing: { state: "not-asked" }, wantedUntil: 0 };
      const { usedUntil, wantedUntil } = lastSeenOf(volume, inventory) ?? {};
      return { standing: standingOf(volume, inventory), wantedUntil: Math.max(usedUntil ?? 0, wantedUntil ?? 0) };
    },
    refusalOf(candidate) {
      const known = matcher.knownTrial(policy, candidate);
      return (known ?? (trials++ < MOST_NEW_TRIALS ? matcher.trial(policy, candidate) : null))?.refusal ?? null;
    },
  };
  return whatIsDue(policy, candidates, situation);
}
