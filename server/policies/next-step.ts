import type { OwnerStanding } from "@/server/model/owner";
import type { Policy } from "@/server/model/policy";
import { DAY, MINUTE } from "@/server/model/words";
import { LEFT_ALONE_MS, type Action, type Outcome } from "./history";
import { KEPT } from "./judge";
import type { Candidate, Match } from "./matcher";

const REFUSAL_LASTS_MS = 5 * MINUTE;

/** What a policy does next about one volume. */
export interface Turn {
  candidate: Candidate;
  next: "notify" | "quarantine" | "skip";
  /** The earliest time. For a skip, when the policy looks at it again. Null where time does not decide. */
  at: number | null;
  why: string | null;
  /** May name what lies in other namespaces. */
  detail?: string | null;
  /** Set on a message that waits only for time. Null for the people who run Unberth. */
  recipient?: string | null;
  /** Its owner was asked before it was restored, and that no longer counts. */
  again?: boolean;
  questionId?: string;
  runId?: string;
}

/** What a policy must know of one volume, beyond its verdict. */
export interface Circumstances {
  now: number;
  /** By any policy, oldest first. */
  actions: readonly Action[];
  standing: OwnerStanding;
  /** When it was last seen in use or wanted. */
  wantedUntil: number;
  canReach: (recipient: string | null) => boolean;
}

type Orphan = Candidate & Match;
type Step = Omit<Turn, "candidate">;

const REST_AFTER: Record<Outcome, [ms: number, why: string]> = {
  quarantined: [Infinity, "It was put in the recycle bin, and Unberth is checking whether it is still there."],
  gone: [Infinity, "It has been deleted."],
  restored: [LEFT_ALONE_MS, "Someone restored it, so policies leave it alone for a week."],
  cancelled: [LEFT_ALONE_MS, "Its quarantine was cancelled or not approved, so policies leave it alone for a week."],
  failed: [DAY, "Its quarantine failed. The next try is a day later."],
  stale: [DAY, "Something changed during its quarantine, which stopped. The next try is a day later."],
};

const skip = (why: string): Step => ({ next: "skip", at: null, why });

function afterEarlierTry({ actions, now }: Circumstances): Step | null {
  const tried = actions.findLast(({ action }) => action === "quarantine");
  if (tried?.runId) {
    const { runId, outcome, outcomeAt, waitingFor, details } = tried;
    const state = waitingFor === "approval" ? "waits for approval" : waitingFor ? "is held up" : "has started";
    if (outcome === null) return { next: "quarantine", at: null, why: `Its run ${state}.`, runId };
    const [restMs, why] = REST_AFTER[outcome];
    const until = (outcomeAt ?? now) + restMs;
    if (until > now) return { next: "skip", at: until === Infinity ? null : until, why, detail: details.why, runId };
  }
  const refused = actions.findLast(({ action, at }) => action === "refused" && at + REFUSAL_LASTS_MS > now);
  if (!refused) return null;
  const why = "Its quarantine could not be started, and will be tried again.";
  return { next: "skip", at: refused.at + REFUSAL_LASTS_MS, why, detail: refused.details.why };
}

function towardsQuarantine(policy: Policy, { entry: { owner }, dueAt }: Orphan, known: Circumstances): Step {
  const { standing, actions, canReach, now } = known;
  const ready = (at: number, why: string | null = null): Step => ({ next: "quarantine", at: Math.max(at, dueAt), why });
  const restoredAt = actions.findLast(({ outcome }) => outcome === "restored")?.outcomeAt ?? -Infinity;
  if (standing.state !== "not-asked" && standing.state !== "lapsed" && standing.asked.askedAt > restoredAt) {
    const { questionId, deadline } = standing.asked;
    if (standing.state === "released") return { ...ready(0, "Its owner has released it."), questionId };
    if (deadline === null) {
      const why = "The question has not reached its owner. The deadline starts once it does.";
      return { next: "quarantine", at: null, why, questionId };
    }
    // After an outage, a deadline that has passed is about to be moved.
    if (standing.state === "waiting" && deadline <= now)
      return { next: "quarantine", at: null, why: "Its owner can still answer.", questionId };
    // Silence counts only after a message that warned of all that will follow. The notice may be longer by now.
    const notice = actions.find(
      ({ action, details }) =>
        action === "ask" &&
        details.questionId === questionId &&
        (details.purgeAfterMs ?? Infinity) <= (policy.purgeAfterMs ?? Infinity),
    );
    const why = standing.state === "silent" ? "Its owner has not answered." : "Its owner can still answer.";
    if (notice || policy.noticeMs === 0)
      return { ...ready(deadline + Math.max(0, policy.noticeMs - (notice?.details.noticeMs ?? 0)), why), questionId };
    if (standing.state === "waiting")
      return { next: "notify", at: Math.max(deadline, dueAt), why: "Its owner has an open question.", questionId };
  }
  if (policy.noticeMs === 0) return ready(0);
  if (!owner) return skip("It has no owner, so there is nobody to give notice to.");
  if (!canReach(owner.name)) return skip("The config gives its owner no webhook or e-mail address for the notice.");
  return { next: "notify", at: dueAt, why: null, recipient: owner.name, again: restoredAt > 0 };
}

function towardsMessage({ name }: Policy, { entry: { owner }, dueAt }: Orphan, known: Circumstances): Step {
  const { actions, standing, wantedUntil, canReach } = known;
  const recipient = owner && canReach(owner.name) ? owner.name : null;
  // A new owner has heard nothing yet.
  const told = actions.findLast(
    ({ policy, action, at, details }) =>
      policy === name &&
      action === "notify" &&
      at >= wantedUntil &&
      (recipient === null || details.recipient === recipient),
  );
  if (told) {
    const who = told.details.recipient ? "Its owner has" : "The people who run Unberth have";
    return { ...skip(`${who} been told, and it has not been used since.`), questionId: told.details.questionId };
  }
  if (standing.state === "waiting" || standing.state === "undelivered")
    return { ...skip("Its owner has an open question."), questionId: standing.asked.questionId };
  // A new question would take the place of the release.
  if (standing.state === "released")
    return { ...skip("Its owner has released it."), questionId: standing.asked.questionId };
  return canReach(recipient)
    ? { next: "notify", at: dueAt, why: null, recipient }
    : skip("There is nobody to tell. The config has no contact for its owner, and no webhook or smtp.operators.");
}

/** Before `maxPerDay` and the gathering of messages have their say. */
export function nextStep(policy: Policy, candidate: Candidate, known: Circumstances): Turn {
  const earlier = policy.action === "quarantine" ? afterEarlierTry(known) : null;
  // A run's own steps change the verdict on its way.
  if (earlier?.next === "quarantine") return { candidate, ...earlier };
  if (candidate.state === "skipped") return { candidate, ...skip(candidate.why), detail: candidate.detail };
  if (known.standing.state === "kept") return { candidate, ...skip(KEPT) };
  const step =
    earlier ?? (policy.action === "quarantine" ? towardsQuarantine : towardsMessage)(policy, candidate, known);
  return { candidate, ...step };
}
