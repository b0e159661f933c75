import { aboutOf } from "@/server/model/question";
import { itemsSeenBy } from "@/server/questions/access";
import { noSuchQuestion, readQuestion } from "@/server/questions/question";
import { questionView, type QuestionView } from "@/server/views/question-view";
import { defineOperation, type Context } from "../operation";
import { byId } from "../plans/schemas";
import { questionOutput } from "./schemas";

export async function viewQuestion({ runtime, principal }: Context, { id }: { id: string }): Promise<QuestionView> {
  const { config, store, outbox, inventoryService } = runtime;
  const question = await readQuestion(store.db, id);
  if (!question || itemsSeenBy(principal, question, config).length === 0) throw noSuchQuestion();
  const deliveries = (await outbox.deliveries([aboutOf(id)])).get(aboutOf(id)) ?? [];
  return questionView(question, deliveries, { principal, config }, inventoryService.inventory());
}

export const getQuestion = defineOperation({
  summary: "One question to an owner: its volumes, their answers, and its delivery",
  role: "viewer",
  openToOwners: true,
  effect: "read",
  route: { method: "GET", path: "/questions/:id" },
  input: byId,
  output: questionOutput,
  run: viewQuestion,
});
