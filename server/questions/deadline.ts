import { AnswerClock, AWAKE, LONGEST_ABSENCE_MS } from "@/server/inventory/owner-questions";
import { noteOn } from "@/server/model/notes";
import { SYSTEM_PRINCIPAL } from "@/server/model/principal";
import { DAY, formatTimeLeft, formatUtc } from "@/server/model/words";
import { readNotes } from "@/server/store/note-store";
import type { Transaction } from "@/server/store/store";
import { awaitedItems, changeNotes } from "./notes";
import { entryOn, questionOf, type Question } from "./question";
import type { QuestionServices } from "./services";

type Services = Pick<QuestionServices, "audit" | "noteStore">;

/** After an outage, an owner gets back the time that they had left, up to this much. */
const MOST_GIVEN_BACK_MS = DAY;

export async function setDeadline(
  services: Services,
  transaction: Transaction,
  question: Question,
  deadline: number,
): Promise<void> {
  await transaction.db.question.update({ where: { id: question.id }, data: { deadline } });
  await changeNotes(services, transaction, question, (note) => ({ ...note, deadline }));
  transaction.announce("questions");
}

async function giveTimeBack(services: Services, transaction: Transaction, downSince: number): Promise<void> {
  const { db, now } = transaction;
  const deadlines = { gte: downSince + LONGEST_ABSENCE_MS, lt: now + MOST_GIVEN_BACK_MS };
  const rows = await db.question.findMany({ where: { closedAt: null, deadline: deadlines }, include: { items: true } });
  for (const question of rows.map(questionOf)) {
    const deadline = now + Math.min((question.deadline ?? now) - downSince, MOST_GIVEN_BACK_MS);
    await setDeadline(services, transaction, question, deadline);
    const why = `Unberth could take no answers for ${formatTimeLeft(now - downSince)}`;
    const entries = (await awaitedItems(db, question)).map((item) =>
      entryOn(question, item, {
        who: SYSTEM_PRINCIPAL.name,
        action: "question.extend",
        summary: `${why}, so ${question.owner} now has until ${formatUtc(deadline)} to answer about ${item.shown.label}.`,
      }),
    );
    await services.audit.appendAllIn(transaction, entries);
  }
}

/** Notes that answers are being taken. Silence while no replica was there to hear is no silence. */
export async function keepTime(services: Services, transaction: Transaction): Promise<void> {
  const last = (await readNotes(transaction.db, AnswerClock, [AWAKE])).get(AWAKE);
  if (last !== undefined && transaction.now - last > LONGEST_ABSENCE_MS)
    await giveTimeBack(services, transaction, last);
  await services.noteStore.writeIn(transaction, noteOn(AnswerClock, AWAKE, transaction.now));
}
