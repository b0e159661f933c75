import { withdrawQuestion } from "@/server/questions/withdraw";
import { defineOperation } from "../operation";
import { byId, reasonInput } from "../plans/schemas";
import { viewQuestion } from "./get";
import { questionOutput } from "./schemas";

export const withdrawFromOwner = defineOperation({
  summary: "Take back an open question. The answers that it has had still stand",
  role: "operator",
  effect: "change",
  route: { method: "POST", path: "/questions/:id/withdraw" },
  input: byId.extend({ reason: reasonInput }),
  output: questionOutput,
  async run(context, input) {
    await withdrawQuestion(context.runtime, context.principal, input);
    return viewQuestion(context, input);
  },
});
