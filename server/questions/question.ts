import type { QuestionNote } from "@/server/inventory/owner-questions";
import type { AskedAbout } from "@/server/inventory/since-asked";
import type { AuditEvent } from "@/server/model/audit";
import { Fault } from "@/server/model/fault";
import type { Answer } from "@/server/model/owner";
import type { AuthScope } from "@/server/model/principal";
import type { Ref } from "@/server/model/ref";
import type { Db, Prisma } from "@/server/store/connection";
import { insertRows } from "@/server/store/insert-rows";

/** A volume as its owner was shown it. */
export interface ShownVolume {
  id: string;
  /** A noun phrase: "claim shop/data". */
  label: string;
  head: Ref;
  /** Its chain, after the links that it had lost. */
  links: Ref[];
  /** Where its note is kept: each key, with the place that must be read in full before that note is dropped. */
  keys: [key: string, place: string][];
  was: AskedAbout;
  bytes: number | null;
  monthlyCost: number | null;
  /** Null when that is not known. */
  idleSince: number | null;
  /** It may have been idle for longer than we have watched it. */
  idleAtLeast: boolean;
  /** The owner had already answered Keep. */
  kept: boolean;
}

export interface Item extends AuthScope {
  volumeKey: string;
  shown: ShownVolume;
  answer: Answer | null;
}

export type QuestionRow = Prisma.QuestionGetPayload<object>;
export type Question = QuestionRow & { items: Item[] };

export function questionOf({ items, ...row }: Prisma.QuestionGetPayload<{ include: { items: true } }>): Question {
  const parsed = items.map(({ volumeKey, source, namespace, shown, answer }) => ({
    volumeKey,
    source,
    namespace,
    shown: JSON.parse(shown) as ShownVolume,
    answer: JSON.parse(answer ?? "null") as Answer | null,
  }));
  return { ...row, items: parsed.sort(largestFirst) };
}

export function largestFirst({ shown: a }: Item, { shown: b }: Item): number {
  return (b.bytes ?? 0) - (a.bytes ?? 0) || a.label.localeCompare(b.label);
}

export async function readQuestion(db: Db, id: string): Promise<Question | null> {
  const row = await db.question.findUnique({ where: { id }, include: { items: true } });
  return row && questionOf(row);
}

export async function saveItems(db: Db, questionId: string, items: readonly Item[]): Promise<void> {
  const rows = items.map((item) => ({
    ...item,
    questionId,
    shown: JSON.stringify(item.shown),
    answer: item.answer && JSON.stringify(item.answer),
  }));
  await insertRows(db, "QuestionItem", rows, ["questionId", "volumeKey"]);
}

/** The same for one that the caller may not see. */
export function noSuchQuestion(): Fault {
  return new Fault("not-found", "There is no such question, or it is for a team that you are not in.");
}

export function noteOf(question: QuestionRow, { shown, answer }: Item, place: string): QuestionNote {
  const { id, owner, askedAt, askedBy, policy, policyHash, policyAction, deadline } = question;
  return {
    questionId: id,
    owner,
    askedAt,
    askedBy,
    ...(policy && policyHash && { policy, policyHash }),
    ...(policyAction === "notify" && { nothingFollows: true }),
    deadline,
    answer,
    place,
    was: shown.was,
  };
}

/** Each volume gets its own entry, so that it lies where that volume does and is part of its history. */
export function entryOn(
  { id }: QuestionRow,
  { shown, source, namespace }: Item,
  event: Pick<AuditEvent, "who" | "action" | "summary" | "reason">,
): [AuditEvent, AuthScope] {
  return [
    { ...event, outcome: "succeeded", target: shown.head, links: shown.links, questionId: id },
    { source, namespace },
  ];
}
