import type { Config } from "@/server/config/schema";
import type { Inventory } from "@/server/inventory/inventory";
import { keepAmong, OwnerQuestions, questionKeys, type ReadNote } from "@/server/inventory/owner-questions";
import { Fault } from "@/server/model/fault";
import { noteOn } from "@/server/model/notes";
import type { Answer } from "@/server/model/owner";
import { describeAnswer } from "@/server/model/owner-words";
import type { Principal } from "@/server/model/principal";
import { capitalize } from "@/server/model/words";
import { readNotes } from "@/server/store/note-store";
import type { Transaction } from "@/server/store/store";
import { cannotAnswer, groupOf, itemsSeenBy } from "./access";
import { closeQuestion } from "./close";
import { awaitedItems, keysOf, noteOnItem } from "./notes";
import { entryOn, noSuchQuestion, noteOf, readQuestion, saveItems, type Item, type Question } from "./question";
import type { QuestionServices } from "./services";
import { addLinks, whatIsLeft, type Left } from "./shown";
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

/** Or an operator could end any Keep: relabel the volume for an owner with no group, and record that owner's answer. */
export function whyNotRecord(
  { owner }: Question,
  keys: readonly string[],
  config: Config,
  inventory: Inventory,
  read: ReadNote,
): string | null {
  if (groupOf(owner, config) !== undefined) return null;
  const keeper = keys
    .flatMap((key) => read(key) ?? [])
    .flatMap((note) => keepAmong([note], inventory) ?? [])
    .find((keep) => groupOf(keep.owner, config) !== undefined)?.owner;
  return keeper === undefined
    ? null
    : `Its earlier owner ${keeper} keeps it, and an answer that an operator records cannot change that.`;
}

/** The keys that an item was asked under, and those that its volume has now. */
export function keysAround(item: Item, { volume }: Left, inventory: Inventory): string[] {
  return [...keysOf(item), ...(volume ? questionKeys(volume, inventory) : [])];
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
  const keys = [...left].flatMap(([item, rest]) => keysAround(item, rest, inventory));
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
      const rest = left.get(item) ?? { gone: false };
      const forbidden =
        cannotAnswer(principal, owner, item, config) ??
        whyNotRecord(question, keysAround(item, rest, inventory), config, inventory, read);
      if (forbidden) return new Fault("forbidden", forbidden);
      const past = whyPastAnswering(question, item, rest.gone, read);
      return past
        ? new Fault("conflict", `${capitalize(item.shown.label)} can no longer be answered for. ${past}`)
        : null;
    });

    const answer = answerOf(answering, principal.name, groupOf(owner, config) === undefined, now);
    for (const item of items) {
      const volume = left.get(item)?.volume;
      if (volume) addLinks(item, volume, inventory, read);
      item.answer = answer;
    }
    await saveItems(db, id, items);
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
