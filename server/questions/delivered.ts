import { SYSTEM_PRINCIPAL } from "@/server/model/principal";
import { questionIdIn } from "@/server/model/question";
import { formatUtc } from "@/server/model/words";
import type { Transaction } from "@/server/store/store";
import { keepTime, setDeadline } from "./deadline";
import { awaitedItems } from "./notes";
import { entryOn, readQuestion } from "./question";
import type { QuestionServices } from "./services";

/** Starts the deadline of the question that a delivered message was about. Only the first delivery does. */
export async function startDeadline(
  services: Pick<QuestionServices, "audit" | "noteStore">,
  transaction: Transaction,
  about: string,
): Promise<void> {
  const { db, now } = transaction;
  const id = questionIdIn(about);
  const question = id === null ? null : await readQuestion(db, id);
  if (!question) return;
  transaction.announce("questions");
  if (question.deliveredAt !== null) return;
  await db.question.update({ where: { id: question.id }, data: { deliveredAt: now } });
  if (question.closedAt !== null) return;
  const deadline = now + question.answerWithin;
  await keepTime(services, transaction);
  await setDeadline(services, transaction, question, deadline);
  const ending = question.policyAction === "notify" ? "" : ` The deadline is ${formatUtc(deadline)}.`;
  const entries = (await awaitedItems(db, question)).map((item) =>
    entryOn(question, item, {
      who: SYSTEM_PRINCIPAL.name,
      action: "question.deliver",
      summary: `The question about ${item.shown.label} was delivered to ${question.owner}.${ending}`,
    }),
  );
  await services.audit.appendAllIn(transaction, entries);
}
