import { OwnerQuestions, type QuestionNote } from "@/server/inventory/owner-questions";
import { noteOn } from "@/server/model/notes";
import type { Db } from "@/server/store/connection";
import { readNotes } from "@/server/store/note-store";
import type { Transaction } from "@/server/store/store";
import type { Item, Question } from "./question";
import type { QuestionServices } from "./services";

export const keysOf = ({ shown }: Item): string[] => shown.keys.map(([key]) => key);

export function notesOfItems(db: Db, items: readonly Item[]): Promise<Map<string, QuestionNote>> {
  return readNotes(db, OwnerQuestions, items.flatMap(keysOf));
}

/** The note that speaks for an item's volume now. It has none once the volume is long gone, or after a withdrawal. */
export function noteOnItem(item: Item, read: (key: string) => QuestionNote | undefined): QuestionNote | undefined {
  return keysOf(item).map(read).find(Boolean);
}

/** The volumes that have no answer, and that no later question has taken over. */
export async function awaitedItems(db: Db, { id, items }: Question): Promise<Item[]> {
  const unanswered = items.filter(({ answer }) => !answer);
  const notes = await notesOfItems(db, unanswered);
  return unanswered.filter((item) => noteOnItem(item, (key) => notes.get(key))?.questionId === id);
}

/** Changes those notes of the items that are still about this question. Null removes one. */
export async function changeNotes(
  { noteStore }: Pick<QuestionServices, "noteStore">,
  transaction: Transaction,
  { id, items }: Pick<Question, "id" | "items">,
  change: (note: QuestionNote) => QuestionNote | null,
): Promise<void> {
  const own = [...(await notesOfItems(transaction.db, items))].filter(([, { questionId }]) => questionId === id);
  await noteStore.writeAllIn(
    transaction,
    own.map(([key, note]) => noteOn(OwnerQuestions, key, change(note))),
  );
}
