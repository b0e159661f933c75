import { OwnerQuestions } from "@/server/inventory/owner-questions";
import { SYSTEM_PRINCIPAL } from "@/server/model/principal";
import { aboutOf } from "@/server/model/question";
import { formatUtc } from "@/server/model/words";
import type { Transaction } from "@/server/store/store";
import { keepTime } from "./deadline";
import { awaitedItems, noteOnItem } from "./notes";
import { entryOn, questionOf, readQuestion, type Question } from "./question";
import type { QuestionServices } from "./services";

/** A message that is still on its way would ask what needs no answer. */
export async function closeQuestion(
  { outbox }: Pick<QuestionServices, "outbox">,
  transaction: Transaction,
  id: string,
  withdrawnBy: string | null = null,
): Promise<void> {
  await transaction.db.question.update({ where: { id }, data: { closedAt: transaction.now, withdrawnBy } });
  await outbox.withdraw(transaction, aboutOf(id));
  transaction.announce("questions");
}

async function closeIfOver(services: QuestionServices, transaction: Transaction, id: string): Promise<void> {
  const question = await readQuestion(transaction.db, id);
  if (!question || question.closedAt !== null) return;
  const { owner, deadline, policyAction } = question;
  const awaited = await awaitedItems(transaction.db, question);
  if (awaited.length > 0 && (deadline ?? Infinity) > transaction.now) return;
  const entries = awaited.map((item) =>
    entryOn(question, item, {
      who: SYSTEM_PRINCIPAL.name,
      action: "question.silence",
      summary: `No answer came from ${owner} about ${item.shown.label} by the deadline, ${formatUtc(deadline ?? 0)}.`,
    }),
  );
  // A notice asked for no answer by any date.
  if (policyAction !== "notify") await services.audit.appendAllIn(transaction, entries);
  await closeQuestion(services, transaction, id);
}

/** Records silence, and closes each question that has nothing left to wait for. */
export async function closeQuestions(services: QuestionServices): Promise<void> {
  const { store, inventoryService } = services;
  const open = await store.db.question.findMany({ where: { closedAt: null }, include: { items: true } });
  if (open.length === 0) return;
  const now = await store.write(async (transaction) => {
    await keepTime(services, transaction);
    return transaction.now;
  });
  const inventory = inventoryService.inventory();
  const isAwaited = ({ id, items }: Question): boolean =>
    items.some(
      (item) => !item.answer && noteOnItem(item, (key) => inventory.recall(OwnerQuestions, key))?.questionId === id,
    );
  // This process's notes only pick the questions to look at. The transaction decides.
  for (const row of open)
    if ((row.deadline ?? Infinity) <= now || !isAwaited(questionOf(row)))
      await store.write((transaction) => closeIfOver(services, transaction, row.id));
}
