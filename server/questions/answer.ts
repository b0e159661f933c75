import type { Inventory } from "@/server/inventory/inventory";
import { OwnerQuestions, questionKeys, type ReadNote } from "@/server/inventory/owner-questions";
import { Fault } from "@/server/model/fault";
import { uniqueBy } from "@/server/model/lists";
import { noteOn } from "@/server/model/notes";
import type { Answer } from "@/server/model/owner";
import { describeAnswer } from "@/server/model/owner-words";
import type { Principal } from "@/server/model/principal";
import { capitalize } from "@/server/model/words";
import { insertRows } from "@/server/store/insert-rows";
import { readNotes } from "@/server/store/note-store";
import type { Transaction } from "@/server/store/store";
import { cannotAnswer, groupOf, itemsSeenBy } from "./access";
import { closeQuestion } from "./close";
import { awaitedItems, keysOf, noteOnItem } from "./notes";
import { entryOn, noSuchQuestion, noteOf, readQuestion, type Item, type Question } from "./question";
import type { QuestionServices } from "./services";
import { placedKeys, whatIsLeft, type Left } from "./shown";
import { stopPurges } from "./stop-purges";

export type Answering = {
  id: string;
  /** The volumes' keys in the question. Left out, it is all that the caller can answer. */
  volumes?: string[];
} & ({ choice: "keep"; reason: string; until?: number | null } | { choice: "release"; reason?: string });

/** The id of the question that has taken over an item's volume, if one has. */
export function laterQuestionOn({ id, askedAt }: Question, item: Item, read: ReadNote): string | null {
  const note = noteOnItem(item, read);
  return note && note.questionId !== id && note.askedAt >= askedAt ? note.questionId : null;
}

/** Why nobody can answer for this volume here any more, or null. */
export function whyPastAnswering(question: Question, item: Item, gone: boolean, read: ReadNote): string | null {
  if (gone) return "It has been deleted.";
  if (laterQuestionOn(question, item, read)) return "A later question is about it. Answer there.";
  return question.withdrawnBy !== null && !item.answer ? "The question was withdrawn." : null;
}

function answerOf(answering: Answering, by: string, isRecorded: boolean, at: number): Answer {
  const common = { at, by, ...(isRecorded && { recordedByOperator: true as const }) };
  if (answering.choice === "release")
    return { ...common, choice: "release", ...(answering.reason && { reason: answering.reason }) };
  const { reason, until = null } = answering;
  const past = "The date to keep it until must be in the future.";
  if (until !== null && until <= at) throw new Fault("bad-input", past, { fields: { until: past } });
  return { ...common, choice: "keep", reason, until };
}

/** Those named must all be answerable. Of "all", it is those that are. */
function chosenAmong(seen: Item[], named: string[] | undefined, refusalOf: (item: Item) => Fault | null): Item[] {
  const keys = new Set(named);
  const items = named ? seen.filter(({ volumeKey }) => keys.has(volumeKey)) : seen;
  if (items.length < keys.size) throw new Fault("not-found", "One of those volumes is not in this question.");
  const refusals = items.map(refusalOf);
  const chosen = items.filter((_, index) => !refusals[index]);
  const refusal = refusals.find(Boolean);
  if (refusal && (named || chosen.length === 0)) throw refusal;
  return chosen;
}

async function readNotesAround(
  { db }: Transaction,
  items: Item[],
  inventory: Inventory,
): Promise<{ left: Map<Item, Left>; read: ReadNote }> {
  const left = new Map(items.map((item) => [item, whatIsLeft(item, inventory)]));
  const keys = [...left].flatMap(([item, { volume }]) => [
    ...keysOf(item),
    ...(volume ? questionKeys(volume, inventory) : []),
  ]);
  const notes = await readNotes(db, OwnerQuestions, keys);
  return { left, read: (key: string) => notes.get(key) };
}

/** Records Keep or Release, or changes it. No freeze holds it back, and it needs no right in any cluster. */
export function answerQuestion(services: QuestionServices, principal: Principal, answering: Answering): Promise<void> {
  const { config, store, audit, noteStore, inventoryService } = services;
  return store.write(async (transaction) => {
    const { db, now } = transaction;
    const question = await readQuestion(db, answering.id);
    const seen = question ? itemsSeenBy(principal, question, config) : [];
    if (!question || seen.length === 0) throw noSuchQuestion();
    const { id, owner, askedAt } = question;
    const inventory = inventoryService.inventory();
    const { left, read } = await readNotesAround(transaction, seen, inventory);
    const items = chosenAmong(seen, answering.volumes, (item) => {
      const forbidden = cannotAnswer(principal, owner, item, config);
      if (forbidden) return new Fault("forbidden", forbidden);
      const past = whyPastAnswering(question, item, left.get(item)?.gone ?? false, read);
      return past
        ? new Fault("conflict", `${capitalize(item.shown.label)} can no longer be answered for. ${past}`)
        : null;
    });

    const answer = answerOf(answering, principal.name, groupOf(owner, config) === undefined, now);
    for (const item of items) {
      // It may have gained a link since the question.
      const volume = left.get(item)?.volume;
      item.shown.keys = uniqueBy(
        [...item.shown.keys, ...(volume ? placedKeys(volume, inventory, read) : [])],
        ([key]) => key,
      );
      item.answer = answer;
    }
    const rows = items.map((item) => ({
      ...item,
      questionId: id,
      shown: JSON.stringify(item.shown),
      answer: JSON.stringify(answer),
    }));
    await insertRows(db, "QuestionItem", rows, ["questionId", "volumeKey"]);
    // Two PVs can stand on one disk. A Release of one leaves the disk what was said of the other.
    const mayReplace = (key: string, item: Item): boolean => {
      const note = read(key);
      if (!note) return true;
      const isOthersKeep =
        note.answer?.choice === "keep" && note.questionId === id && note.was?.pvUid !== item.shown.was.pvUid;
      return answer.choice === "keep" || (note.askedAt <= askedAt && !isOthersKeep);
    };
    const notes = items.flatMap((item) =>
      item.shown.keys.flatMap(([key, place]) =>
        mayReplace(key, item) ? noteOn(OwnerQuestions, key, noteOf(question, item, place)) : [],
      ),
    );
    await noteStore.writeAllIn(transaction, notes);
    const entries = items.map((item) =>
      entryOn(question, item, {
        who: principal.name,
        action: `question.${answer.choice}`,
        summary: `${capitalize(item.shown.label)}, owned by ${owner}: ${describeAnswer({ ...answer, reason: "" })}`,
        reason: answer.reason,
      }),
    );
    await audit.appendAllIn(transaction, entries);
    if (answer.choice === "keep")
      await stopPurges(services, transaction, items, `Its owner, ${owner}, keeps it. ${describeAnswer(answer)}`);
    if (question.closedAt === null && (await awaitedItems(db, question)).length === 0)
      await closeQuestion(services, transaction, id);
    transaction.announce("questions", "controls");
  });
}
