import { Fault } from "@/server/model/fault";
import { hasRoleAt, type Principal } from "@/server/model/principal";
import { storableText } from "@/server/store/connection";
import { itemsSeenBy } from "./access";
import { closeQuestion } from "./close";
import { awaitedItems, changeNotes } from "./notes";
import { entryOn, noSuchQuestion, readQuestion, type Question } from "./question";
import type { QuestionServices } from "./services";

export function cannotWithdraw(principal: Principal, { closedAt, items }: Question): string | null {
  if (!items.every((item) => hasRoleAt(principal, "operator", item)))
    return "This needs the operator role at every volume in the question.";
  return closedAt === null ? null : "This question is closed already.";
}

/** Takes back what has not been answered. Answers stand, so that nobody can withdraw a Keep but its owner. */
export function withdrawQuestion(
  services: QuestionServices,
  principal: Principal,
  { id, reason }: { id: string; reason?: string },
): Promise<void> {
  return services.store.write(async (transaction) => {
    const question = await readQuestion(transaction.db, id);
    if (!question || itemsSeenBy(principal, question, services.config).length === 0) throw noSuchQuestion();
    const refusal = cannotWithdraw(principal, question);
    if (refusal) throw new Fault(question.closedAt === null ? "forbidden" : "conflict", refusal);
    const items = await awaitedItems(transaction.db, question);
    await changeNotes(services, transaction, { id, items }, (note) =>
      note.answer ? note : note.earlierKeep ? { ...note.earlierKeep, place: note.place } : null,
    );
    const entries = items.map((item) =>
      entryOn(question, item, {
        who: principal.name,
        action: "question.withdraw",
        summary: `Withdrew the question to ${question.owner} about ${item.shown.label}.`,
        reason,
      }),
    );
    await services.audit.appendAllIn(transaction, entries);
    await closeQuestion(services, transaction, id, storableText(principal.name));
  });
}
