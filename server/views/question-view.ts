import type { Config } from "@/server/config/schema";
import type { Delivery } from "@/server/integrations/outbox/outbox";
import type { Inventory } from "@/server/inventory/inventory";
import { OwnerQuestions, standingOf, type ReadNote } from "@/server/inventory/owner-questions";
import { quarantineOf } from "@/server/inventory/quarantine";
import { changeSinceAsked } from "@/server/inventory/since-asked";
import type { Answer } from "@/server/model/owner";
import { hasRoleAt, type Principal } from "@/server/model/principal";
import { cannotAnswer, groupOf, isMember, itemsSeenBy } from "@/server/questions/access";
import { keysAround, laterQuestionOn, whyNotRecord, whyPastAnswering } from "@/server/questions/answer";
import { messageOf } from "@/server/questions/message";
import { noteOnItem } from "@/server/questions/notes";
import { noteOf, type Item, type Question } from "@/server/questions/question";
import { whatIsLeft } from "@/server/questions/shown";
import { cannotWithdraw } from "@/server/questions/withdraw";
import { sumOf, type Sum } from "./tally";

/** The first four are open. One is `ended` when its volumes were deleted, or asked about again, before any deadline. */
export const QUESTION_STATES = [
  "not-sent",
  "sending",
  "undelivered",
  "waiting",
  "answered",
  "silent",
  "notified",
  "withdrawn",
  "ended",
] as const;
export type QuestionState = (typeof QUESTION_STATES)[number];

/** One question, with only the volumes that the caller may see. */
export interface QuestionSummary
  extends
    Sum,
    Pick<Question, "id" | "owner" | "askedAt" | "askedBy" | "policy" | "deliveredAt" | "deadline" | "closedAt"> {
  state: QuestionState;
  /** What its largest volume is called. */
  first: string;
  /** Where its volumes are. */
  sources: string[];
  kept: number;
  released: number;
  /** The caller is in the owner's group. */
  mine: boolean;
}

export interface QuestionItemView extends Pick<
  Item["shown"],
  "label" | "bytes" | "monthlyCost" | "idleSince" | "idleAtLeast"
> {
  /** Whether it was in use when its owner was asked. */
  inUse: boolean;
  /** What an answer names it by. */
  key: string;
  source: string;
  /** Its page today, if the caller may open that. */
  volumeId: string | null;
  answer: Answer | null;
  /** A Keep from an earlier question, which still holds it. */
  earlierKeep: Answer | null;
  gone: boolean;
  inBin: boolean;
  /** Why a release or a silence does not count. */
  lapsed: string | null;
  /** The question that took it over, if the caller may open that. */
  laterQuestionId: string | null;
  cannotAnswer: string | null;
}

export interface QuestionView extends QuestionSummary, Pick<Question, "afterwards" | "answerWithin" | "withdrawnBy"> {
  note: string | null;
  /** An operator records the answer, since the owner has no group to sign in with. */
  isRecorded: boolean;
  items: QuestionItemView[];
  /** This and the next are for an operator at every volume. */
  deliveries: Delivery[] | null;
  message: string | null;
  cannotWithdraw: string | null;
}

export interface Reader {
  principal: Principal;
  config: Config;
}

function stateOf(question: Question, items: readonly Item[], deliveries: readonly Delivery[]): QuestionState {
  const { closedAt, deadline, withdrawnBy, policyAction } = question;
  if (items.every(({ answer }) => answer)) return "answered";
  if (withdrawnBy !== null) return "withdrawn";
  if (deadline !== null && policyAction === "notify") return "notified";
  if (closedAt !== null) return deadline !== null && deadline <= closedAt ? "silent" : "ended";
  if (deadline !== null) return "waiting";
  if (deliveries.length === 0) return "not-sent";
  return deliveries.some(({ state, lastError }) => state === "pending" && !lastError) ? "sending" : "undelivered";
}

export function questionSummary(
  question: Question,
  deliveries: readonly Delivery[],
  { principal, config }: Reader,
): QuestionSummary {
  const { id, owner, askedAt, askedBy, policy, deliveredAt, deadline, closedAt } = question;
  const items = itemsSeenBy(principal, question, config);
  const counted = (choice: Answer["choice"]): number => items.filter(({ answer }) => answer?.choice === choice).length;
  return {
    id,
    owner,
    askedAt,
    askedBy,
    policy,
    deliveredAt,
    deadline,
    closedAt,
    ...sumOf(items.map(({ shown }) => shown)),
    state: stateOf(question, items, deliveries),
    first: items[0]?.shown.label ?? "",
    sources: [...new Set(items.map(({ source }) => source))],
    kept: counted("keep"),
    released: counted("release"),
    mine: isMember(principal, owner, config),
  };
}

function itemView(
  question: Question,
  item: Item,
  { principal, config }: Reader,
  inventory: Inventory,
): QuestionItemView {
  const { volumeKey: key, source, shown, answer } = item;
  const { label, bytes, monthlyCost, idleSince, idleAtLeast } = shown;
  const read: ReadNote = (each) => inventory.recall(OwnerQuestions, each);
  const { volume, gone } = whatIsLeft(item, inventory);
  const sees = volume && hasRoleAt(principal, "viewer", { source: volume.head.source, namespace: volume.namespace });
  const later = laterQuestionOn(question, item, read);
  const mayFollow = sees || noteOnItem(item, read)?.owner === question.owner;
  const standing = volume && standingOf(volume, inventory);
  const isJudged = volume && !later && answer?.choice !== "keep" && standing?.state === "lapsed";
  return {
    key,
    label,
    source,
    bytes,
    monthlyCost,
    idleSince,
    idleAtLeast,
    inUse: shown.was.inUse ?? false,
    volumeId: sees ? volume.id : null,
    answer,
    earlierKeep: !answer && !later && standing?.state === "kept" ? standing.asked.answer : null,
    gone,
    inBin: volume !== undefined && quarantineOf(volume) !== undefined,
    lapsed: isJudged ? changeSinceAsked(noteOf(question, item, ""), volume, inventory) : null,
    laterQuestionId: mayFollow ? later : null,
    cannotAnswer:
      whyPastAnswering(question, item, gone, read) ??
      cannotAnswer(principal, question.owner, item, config) ??
      whyNotRecord(question, keysAround(item, { volume, gone }, inventory), config, inventory, read),
  };
}

export function questionView(
  question: Question,
  deliveries: Delivery[],
  reader: Reader,
  inventory: Inventory,
): QuestionView {
  const { principal, config } = reader;
  const { owner, afterwards, answerWithin, withdrawnBy, note, closedAt } = question;
  const items = itemsSeenBy(principal, question, config);
  const operates = question.items.every((item) => hasRoleAt(principal, "operator", item));
  const { subject, text } = messageOf(question, config, false);
  return {
    ...questionSummary(question, deliveries, reader),
    afterwards,
    answerWithin,
    withdrawnBy,
    // It may speak of any of the volumes.
    note: items.length === question.items.length ? note : null,
    isRecorded: groupOf(owner, config) === undefined,
    items: items.map((item) => itemView(question, item, reader, inventory)),
    deliveries: operates ? deliveries : null,
    message: operates && closedAt === null ? `${subject}\n\n${text}` : null,
    cannotWithdraw: cannotWithdraw(principal, question),
  };
}
