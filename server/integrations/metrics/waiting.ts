import type { Inventory } from "@/server/inventory/inventory";
import { PolicyPauses } from "@/server/inventory/policy-pauses";
import type { Policy, PolicyPause } from "@/server/model/policy";
import { DAY, SECOND } from "@/server/model/words";
import type { Db } from "@/server/store/connection";
import type { Channel } from "../outbox/message";
import type { MakeGauge } from "./gauge";

const CAUSES = ["jump", "restored", "person"] satisfies PolicyPause["cause"][];
const CHANNELS = ["webhook", "email"] satisfies Channel[];
/** A message that was given up is stored for months, and its alert should not outlast its news. */
const FAILURES_COUNT_MS = 7 * DAY;

/** Of the policies in the config. The pause of one that was removed holds nothing up. */
export function addPolicies(gauge: MakeGauge, policies: readonly Policy[], inventory: Inventory): void {
  const paused = gauge("policy_paused", "1 while a policy is paused for this cause.", "policy", "cause");
  for (const { name: policy } of policies) {
    const pause = inventory.recall(PolicyPauses, policy);
    for (const cause of CAUSES) paused.set({ policy, cause }, Number(pause?.cause === cause));
  }
}

export async function addQuestions(gauge: MakeGauge, db: Db, now: number): Promise<void> {
  const open = gauge("questions_open", "Questions that an owner has yet to answer.", "state");
  const oldest = gauge("questions_oldest_age_seconds", "Time since the oldest of them was asked.", "state");
  for (const [state, deliveredAt] of [
    ["undelivered", null],
    ["waiting", { not: null }],
  ] as const) {
    const where = { closedAt: null, deliveredAt };
    const { _count: count, _min: first } = await db.question.aggregate({
      where,
      _count: true,
      _min: { askedAt: true },
    });
    open.set({ state }, count);
    oldest.set({ state }, Math.max(0, now - (first.askedAt ?? now)) / SECOND);
  }
}

export async function addMessages(gauge: MakeGauge, db: Db, now: number): Promise<void> {
  const messages = gauge("messages_undelivered", "Messages that are still to be delivered.", "channel", "state");
  const states = {
    queued: { nextTryAt: { not: null }, lastError: null },
    retrying: { nextTryAt: { not: null }, lastError: { not: null } },
    failed: { nextTryAt: null, deliveredAt: null, withdrawnAt: null, createdAt: { gt: now - FAILURES_COUNT_MS } },
  };
  for (const channel of CHANNELS)
    for (const [state, where] of Object.entries(states))
      messages.set({ channel, state }, await db.outboxMessage.count({ where: { ...where, channel } }));
}
