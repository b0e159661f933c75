import { randomUUID } from "node:crypto";
import { SECOND } from "@/server/model/words";
import { readSetting, writeSetting } from "@/server/store/settings";
import type { Store } from "@/server/store/store";

/** How long a replica that was killed keeps a job from the others. */
const LEASE_MS = 20 * SECOND;
const RENEW_MS = 5 * SECOND;

/** A job's latest turn. */
export interface Turn {
  id: string;
  at: number;
  /** It was taken by a replica that is read-only, or has not read all its sources. */
  byStandby: boolean;
  /** Null once it has ended, and wherever there is only one process. */
  leaseUntil: number | null;
}

export interface Claim {
  name: string;
  everyMs: number;
  standby: boolean;
  /** Take it even if the last turn was less than a period ago. */
  early: boolean;
}

/** A little short of the period, so that the time it takes to hand a job over does not make it late. */
export function intervalOf(everyMs: number): number {
  return everyMs - Math.min(everyMs / 20, 2 * SECOND);
}

/** How long until a job is due, or null while it runs elsewhere. A standby takes only a turn that was missed. */
export function waitFor(last: Turn | null, { everyMs, standby, early }: Claim, now: number): number | null {
  if (!last) return 0;
  if (last.leaseUntil !== null) return last.leaseUntil > now ? null : 0;
  const yields = standby && !last.byStandby;
  // A turn in the future means that the clock was put back.
  if (last.at > now || (last.byStandby && !standby) || (early && !yields)) return 0;
  return Math.max(0, last.at + intervalOf(everyMs) * (yields ? 2 : 1) - now);
}

const keyOf = (name: string): string => `turn.${name}`;

/** Gives the turn to just one of the replicas that ask. The others are told how long to wait. */
export function claimTurn(store: Store, claim: Claim): Promise<{ turn: Turn } | { waitMs: number | null }> {
  return store.write(async ({ db, now }) => {
    const waitMs = waitFor(await readSetting<Turn>(db, keyOf(claim.name)), claim, now);
    if (waitMs !== 0) return { waitMs };
    const leaseUntil = store.sharedUrl ? now + LEASE_MS : null;
    const turn: Turn = { id: randomUUID(), at: now, byStandby: claim.standby, leaseUntil };
    await writeSetting(db, keyOf(claim.name), turn);
    return { turn };
  });
}

/** Keeps the other replicas off a job while `work` runs. Its signal aborts if one has taken over all the same. */
export async function holdTurn(
  store: Store,
  name: string,
  turn: Turn,
  work: (lost: AbortSignal) => Promise<unknown>,
): Promise<unknown> {
  const lost = new AbortController();
  if (turn.leaseUntil === null) return work(lost.signal);
  const setLease = (ms: number | null): Promise<void> =>
    store.write(async ({ db, now }) => {
      if ((await readSetting<Turn>(db, keyOf(name)))?.id !== turn.id) return lost.abort();
      await writeSetting(db, keyOf(name), { ...turn, leaseUntil: ms === null ? null : now + ms });
    });
  const renewer = setInterval(() => void setLease(LEASE_MS).catch(() => {}), RENEW_MS).unref();
  try {
    return await work(lost.signal);
  } finally {
    clearInterval(renewer);
    // If this fails, the lease runs out by itself.
    await setLease(null).catch(() => {});
  }
}
