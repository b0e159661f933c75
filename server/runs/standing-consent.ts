import { destroysData, type Confirmation, type Plan } from "@/server/model/plan";
import { describeRef, type Ref } from "@/server/model/ref";
import { formatBytes } from "@/server/model/words";
import { asksTypedName, TYPED_NAME } from "@/server/playbooks/parts/confirmations";

/** Safety rule 11: what a person agreed beforehand that Unberth may do, to what, and how much. */
export interface StandingConsent {
  /** The plan that they applied. Only what it said it would affect may be destroyed. */
  planId: string;
  playbook: string;
  target: Ref;
  /** The most that may be freed. Null when the size was not known. */
  bytes: number | null;
}

const isSame = (a: Ref, b: Ref): boolean => a.uid !== undefined && a.uid === b.uid && a.source === b.source;

/** The stored one may be in an earlier version's words, and a batch numbers its ids. */
function isSameQuestion(asked: Confirmation, stored: Confirmation): boolean {
  if (stored.expected !== asked.expected) return false;
  if (asked.about === undefined) return stored.prompt === asked.prompt;
  if (stored.id.replace(/-\d+$/, "") !== asked.id) return false;
  return stored.about === undefined ? stored.prompt.includes(asked.about) : stored.about === asked.about;
}

/** They typed the name of what they saw, which may be a claim whose PV is all that is left. */
function wasGiven(asked: Confirmation, given: Plan): boolean {
  return asked.id === TYPED_NAME
    ? destroysData(given) && asksTypedName(given)
    : given.confirmations.some((stored) => isSameQuestion(asked, stored));
}

/** Where `plan` goes beyond a consent that was given by applying `given`, or null. */
export function beyondConsent(plan: Plan, consent: StandingConsent, given: Plan): string | null {
  const isShown = (ref: Ref): boolean => (given.affects ?? []).some((each) => isSame(each, ref));
  if (plan.playbook !== consent.playbook || !isSame(plan.target, consent.target) || !isShown(plan.target))
    return `Nobody agreed to ${plan.playbook} for ${describeRef(plan.target)}.`;
  const unshown = plan.steps
    .flatMap(({ destroysData: destroys, act, target }) =>
      destroys || act?.type === "delete" || act?.type === "evict" ? (act?.target ?? target) : [],
    )
    .find((ref) => !isShown(ref));
  if (unshown) return `It would now remove ${describeRef(unshown)}, which was not shown.`;
  if (consent.bytes !== null && plan.frees.bytes > consent.bytes)
    return `It would now destroy ${formatBytes(plan.frees.bytes)}, and ${formatBytes(consent.bytes)} was agreed.`;
  const unanswered = plan.confirmations.find((each) => !wasGiven(each, given));
  return unanswered ? `It needs a confirmation that only a person can give: ${unanswered.prompt}` : null;
}
