import { z } from "zod";
import { instant } from "@/server/config/fields";
import { Fault } from "@/server/model/fault";
import { answerQuestion, type Answering } from "@/server/questions/answer";
import { defineOperation } from "../operation";
import { byId } from "../plans/schemas";
import { viewQuestion } from "./get";
import { questionOutput, volumeList } from "./schemas";

const input = byId.extend({
  choice: z.enum(["keep", "release"]),
  /** The `key` of each item. All of them, unless given. */
  volumes: volumeList.optional(),
  reason: z.string().trim().max(500).optional(),
  until: instant.optional(),
});

function badField(field: string, problem: string): Fault {
  return new Fault("bad-input", problem, { fields: { [field]: problem } });
}

function answeringOf({ id, volumes, choice, reason, until }: z.output<typeof input>): Answering {
  if (choice === "release") {
    if (until !== undefined) throw badField("until", "Only Keep takes a date. A release counts at once.");
    return { id, volumes, choice, reason };
  }
  if (!reason) throw badField("reason", "Keep needs a reason.");
  return { id, volumes, choice, reason, until };
}

export const answerForOwner = defineOperation({
  summary: "Answer Keep or Release, or change an answer. Where the owner has no group, an operator records it",
  role: "operator",
  openToOwners: true,
  effect: "record",
  route: { method: "POST", path: "/questions/:id/answer" },
  input,
  output: questionOutput,
  async run(context, given) {
    await answerQuestion(context.runtime, context.principal, answeringOf(given));
    await context.runtime.inventoryService.catchUp();
    return viewQuestion(context, given);
  },
});
