import { addUnder } from "@/server/model/lists";
import type { Policy } from "@/server/model/policy";
import { DAY, formatDuration, HOUR, MINUTE } from "@/server/model/words";
import { countsToday, type Action } from "./history";
import type { Candidate } from "./matcher";
import { nextStep, type Circumstances, type Turn } from "./next-step";

const LONGEST_MESSAGE_GAP_MS = 6 * HOUR;
/** A message waits this long for the volumes that are about to join it. */
const GATHER_MS = 10 * MINUTE;

export interface Situation extends Pick<Circumstances, "now" | "actions" | "canReach"> {
  about: (candidate: Candidate) => Pick<Circumstances, "standing" | "wantedUntil">;
  /** Why no plan can be made for it. It is asked only of what would be quarantined now. */
  refusalOf: (candidate: Candidate) => string | null;
}

export type ScheduledTurn = Turn & { due: boolean };
type Timed = ScheduledTurn & { at: number };

const isTimed = (turn: ScheduledTurn): turn is Timed => turn.next !== "skip" && turn.at !== null;

function idleSinceOf({ candidate }: Turn): number {
  return (candidate.state === "skipped" ? null : candidate.idleSince) ?? Number.MAX_SAFE_INTEGER;
}

/** Soonest first and, of what is due already, the longest idle first. */
function inOrder(now: number): (a: Turn, b: Turn) => number {
  const timeOf = ({ at, runId }: Turn): number => Math.max(now, at ?? (runId ? now : Number.MAX_SAFE_INTEGER));
  return (a, b) =>
    timeOf(a) - timeOf(b) || idleSinceOf(a) - idleSinceOf(b) || (a.candidate.key < b.candidate.key ? -1 : 1);
}

/** Puts off whatever would be more than `maxPerDay` in any 24 hours. `turns` are in order. */
function holdToCap(policy: Policy, turns: readonly Timed[], { now, actions, refusalOf }: Situation): void {
  const times = actions.flatMap((action) => (countsToday(policy, action, now) ? action.at : []));
  const waitsItsTurn = `It waits its turn: the policy takes at most ${policy.maxPerDay} a day.`;
  for (const turn of turns) {
    const freeAt = (times.at(-policy.maxPerDay) ?? -Infinity) + DAY;
    if (freeAt > Math.max(turn.at, now)) [turn.at, turn.why] = [freeAt, waitsItsTurn];
    turn.due = turn.at <= now && turn.candidate.state === "match";
    const detail = turn.due && turn.next === "quarantine" ? refusalOf(turn.candidate) : null;
    if (detail) Object.assign(turn, { next: "skip", at: null, why: "A person must decide.", detail, due: false });
    else times.push(Math.max(turn.at, now));
  }
}

/** Where a sorted list first goes past `time`, from `start` on. */
function endOf(turns: readonly Timed[], start: number, time: number): number {
  let end = start;
  while ((turns[end]?.at ?? Infinity) <= time) end++;
  return end;
}

/** Makes few messages of one recipient's volumes, however they trickle in. */
function gather(policy: Policy, theirs: readonly Timed[], lastSentAt: number, now: number): void {
  const gapMs = Math.min(LONGEST_MESSAGE_GAP_MS, Math.max(policy.noticeMs, policy.idleForMs));
  const turns = theirs.toSorted((a, b) => a.at - b.at);
  for (let [start, sentAt] = [0, lastSentAt]; start < turns.length;) {
    const first = turns.slice(start, endOf(turns, start, (turns[start]?.at ?? now) + Math.min(GATHER_MS, gapMs)));
    const sendAt = Math.max(first.at(-1)?.at ?? now, sentAt + gapMs, now);
    const isReady = sendAt === now && first.every(({ candidate }) => candidate.state === "match");
    const batch = turns.slice(start, endOf(turns, start, sendAt));
    for (const turn of batch) {
      if (sendAt > Math.max(turn.at, now))
        turn.why = `It goes in one message with others, at most one every ${formatDuration(gapMs)}.`;
      [turn.at, turn.due] = [sendAt, isReady && turn.candidate.state === "match"];
    }
    [start, sentAt] = [start + batch.length, sendAt];
  }
}

function waitOf({ candidate }: Turn, { idleForMs }: Policy): string | null {
  if (candidate.state === "unconfirmed") return "Unberth is checking that it has missed no change.";
  if (candidate.state !== "coming") return null;
  return candidate.idleSince === null
    ? `Its idle time is unknown until Unberth has watched it for ${formatDuration(idleForMs)}.`
    : `It has not been idle for ${formatDuration(idleForMs)} yet.`;
}

/** What a policy does about each volume, and when, if nothing holds the whole policy back. Soonest first. */
export function whatIsDue(policy: Policy, candidates: readonly Candidate[], situation: Situation): ScheduledTurn[] {
  const { now, canReach, about } = situation;
  const byVolume = new Map<string, Action[]>();
  for (const action of situation.actions) addUnder(byVolume, action.volumeKey, action);
  const turns = candidates.map((candidate): ScheduledTurn => {
    const actions = byVolume.get(candidate.key) ?? [];
    const turn = nextStep(policy, candidate, { now, actions, canReach, ...about(candidate) });
    return Object.assign(turn, { why: turn.why ?? waitOf(turn, policy), due: false });
  });
  turns.sort(inOrder(now));
  const capped = turns.filter(isTimed).filter(({ next }) => next === policy.action);
  holdToCap(policy, capped, situation);

  const messages = new Map<string | null, Timed[]>();
  for (const turn of turns.filter(isTimed)) if (turn.recipient !== undefined) addUnder(messages, turn.recipient, turn);
  const own = situation.actions.filter((action) => action.policy === policy.name);
  const sentAt = new Map(own.map(({ details, at }) => [details.recipient, at]));
  for (const [recipient, theirs] of messages) gather(policy, theirs, sentAt.get(recipient) ?? -Infinity, now);
  for (const turn of turns.filter(isTimed)) turn.at = Math.max(turn.at, now);
  return turns.sort(inOrder(now));
}
