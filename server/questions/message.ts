import type { Config } from "@/server/config/schema";
import { sumOfBytes, sumOfKnown } from "@/server/model/lists";
import type { Policy } from "@/server/model/policy";
import { sizeAndCost } from "@/server/model/size-and-cost";
import { capitalize, count, formatDuration, formatTimeLeft, formatUtc } from "@/server/model/words";
import { groupOf } from "./access";
import type { Item, Question } from "./question";

const MOST_LISTED = 15;

type Site = Pick<Config, "publicUrl" | "signIn" | "owners">;

/** A name from a cluster must not start a line of its own. */
const oneLine = (text: string): string => text.replaceAll(/[\p{Cc}\u2028\u2029]+/gu, " ");

/** What follows for a volume that gets no answer, or the answer Release. */
export function afterwardsOf(policy: Policy | undefined, { owners }: Site): string {
  if (!policy)
    return owners.requireRelease
      ? "An operator may delete a volume once you release it, or once the deadline has passed with no answer."
      : "A volume that you do not keep may be deleted after the deadline, or sooner if an operator decides so.";
  if (policy.action === "notify") return "This is only a notice. Nothing happens by itself if you do not answer.";
  const purge =
    policy.purgeAfterMs === null
      ? "An operator can restore it from there, or delete it."
      : `An operator can restore it for ${formatTimeLeft(policy.purgeAfterMs)}. Then it is deleted.`;
  return `Once you release a volume, or the deadline has passed with no answer, policy ${policy.name} moves it to the recycle bin and removes its PVC. ${purge}`;
}

function lineOf({ source, shown }: Item, askedAt: number): string {
  const idleFor =
    shown.idleSince === null
      ? "idle time unknown"
      : `idle for ${shown.idleAtLeast ? "at least " : ""}${formatDuration(askedAt - shown.idleSince)}`;
  const idle = shown.was.inUse ? "in use now" : idleFor;
  const kept = shown.kept ? ". Your earlier Keep applies unless you change it" : "";
  return `• ${capitalize(shown.label)} in ${source}: ${sizeAndCost(shown.bytes, shown.monthlyCost)}, ${idle}${kept}`;
}

/** The clock starts at delivery, which may be late, so the message can name only the earliest date. */
function deadlineLine({ askedAt, answerWithin, deadline }: Question, isSent: boolean): string {
  if (deadline !== null) return `The deadline is ${formatUtc(deadline)}.`;
  if (!isSent) return `Please answer within ${formatTimeLeft(answerWithin)}.`;
  return `You have ${formatTimeLeft(answerWithin)} from the delivery of this message, so the deadline is ${formatUtc(askedAt + answerWithin)} or later.`;
}

function howToAnswer({ id, owner, askedBy, policy }: Question, site: Site): string[] {
  const path = `/questions/${id}`;
  const link = site.publicUrl ? new URL(path, site.publicUrl).href : `${path} in Unberth`;
  if (groupOf(owner, site) !== undefined)
    return ["Answer Keep or Release here. Opening the link changes nothing.", link];
  return [
    `Tell ${policy ? "whoever runs Unberth" : askedBy} which to keep and which to release. They record your answer at`,
    link,
  ];
}

/** `isSent` is false for a message that a person passes on, which starts no deadline. */
export function messageOf(question: Question, site: Site, isSent: boolean): { subject: string; text: string } {
  const { owner, askedAt, askedBy, policy, policyAction, answerWithin, note, afterwards, items } = question;
  const shown = items.map((item) => item.shown);
  const total = sizeAndCost(sumOfBytes(shown), sumOfKnown(shown.map(({ monthlyCost }) => monthlyCost)));
  const volumes = count(items.length, shown.some(({ was }) => was.inUse) ? "volume" : "unused volume");
  const hasDeadline = policyAction !== "notify" && answerWithin > 0;
  const lines = [
    `${policy ? `Policy ${policy}` : askedBy} asks whether ${owner} still needs ${volumes}${items.length > 1 ? ` (${total})` : ""}.`,
    ...(note ? ["", `Their note: ${note}`] : []),
    "",
    ...items.slice(0, MOST_LISTED).map((item) => lineOf(item, askedAt)),
    ...(items.length > MOST_LISTED ? [`…and ${items.length - MOST_LISTED} more.`] : []),
    "",
    ...(hasDeadline ? [deadlineLine(question, isSent)] : []),
    afterwards,
    "",
    ...howToAnswer(question, site),
  ];
  return { subject: oneLine(`Does ${owner} still need ${volumes}?`), text: lines.map(oneLine).join("\n") };
}
