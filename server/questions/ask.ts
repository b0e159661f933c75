import { keepOf, OwnerQuestions } from "@/server/inventory/owner-questions";
import { noteOn } from "@/server/model/notes";
import { aboutOf } from "@/server/model/question";
import { count, formatTimeLeft } from "@/server/model/words";
import { commonScope } from "@/server/runs/auth-scopes";
import { insertRows } from "@/server/store/insert-rows";
import type { Transaction } from "@/server/store/store";
import { draftQuestions, type Asking } from "./draft";
import { messageOf } from "./message";
import { entryOn, noteOf, saveItems, type Question } from "./question";
import type { QuestionServices } from "./services";

export type { Asking };

export interface AskResult {
  questions: { id: string; owner: string; volumeIds: string[] }[];
  skipped: { volumeId: string; why: string }[];
}

async function storeAndSend(
  { config, audit, outbox }: QuestionServices,
  transaction: Transaction,
  question: Question,
): Promise<void> {
  const { items, ...row } = question;
  const { id, owner, askedBy, policy, policyHash, note, answerWithin } = row;
  await insertRows(transaction.db, "Question", [row]);
  await saveItems(transaction.db, id, items);
  await outbox.enqueue(transaction, { owner, about: aboutOf(id), ...messageOf(question, config, true) });
  const terms = policy ? ` Policy ${policy}, text ${policyHash}.` : "";
  const time =
    outbox.channelsTo(owner).length > 0
      ? `with ${formatTimeLeft(answerWithin)} to answer`
      : "with no deadline, since Unberth has no way to reach them";
  // The note may speak of any of the volumes, so it goes where only those who may see them all will find it.
  const [reason, place] = [note ?? undefined, commonScope(items)];
  const isInOnePlace = items.every(({ source, namespace }) => source === place.source && namespace === place.namespace);
  await audit.appendAllIn(
    transaction,
    items.map((item) =>
      entryOn(row, item, {
        who: askedBy,
        action: "question.ask",
        summary: `Asked ${owner} about ${item.shown.label}, ${time}.${terms}`,
        reason: isInOnePlace ? reason : undefined,
      }),
    ),
  );
  if (reason === undefined || isInOnePlace) return;
  const summary = `Added a note to the question to ${owner} about ${count(items.length, "volume")}.`;
  const event = { who: askedBy, action: "question.note", outcome: "succeeded", summary, reason } as const;
  await audit.appendIn(transaction, { ...event, questionId: id }, place);
}

/** One question and one message for each owner. A volume with an open question is skipped, so replicas ask once. */
export async function askOwners(
  services: QuestionServices,
  transaction: Transaction,
  asking: Asking,
): Promise<AskResult> {
  const { questions, skipped, read } = await draftQuestions(services, transaction, asking);
  const inventory = services.inventoryService.inventory();
  const keeps = new Map(asking.volumes.map(({ volume }) => [volume.id, keepOf(volume, inventory, read)]));
  for (const question of questions) await storeAndSend(services, transaction, question);
  const notes = questions.flatMap((question) =>
    question.items.flatMap((item) => {
      const earlierKeep = keeps.get(item.shown.id);
      return item.shown.keys.map(([key, place]) =>
        noteOn(OwnerQuestions, key, { ...noteOf(question, item, place), ...(earlierKeep && { earlierKeep }) }),
      );
    }),
  );
  await services.noteStore.writeAllIn(transaction, notes);
  if (questions.length > 0) transaction.announce("questions");
  return {
    questions: questions.map(({ id, owner, items }) => ({ id, owner, volumeIds: items.map(({ shown }) => shown.id) })),
    skipped,
  };
}
