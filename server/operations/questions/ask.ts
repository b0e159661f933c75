import { z } from "zod";
import { askOwners } from "@/server/questions/ask";
import { defineOperation } from "../operation";
import { askingOf } from "./asking";
import { askInput, skippedOutput } from "./schemas";

export const askOwnersOf = defineOperation({
  summary: "Ask the owners of some volumes whether they still need them: one question for each owner",
  role: "operator",
  effect: "change",
  route: { method: "POST", path: "/questions" },
  input: askInput,
  output: z.object({
    questions: z.array(z.looseObject({ id: z.string(), owner: z.string(), volumeIds: z.array(z.string()) })),
    skipped: skippedOutput,
  }),
  async run(context, input) {
    const { runtime } = context;
    const { asking, missing } = askingOf(context, input);
    const { questions, skipped } = await runtime.store.write((transaction) => askOwners(runtime, transaction, asking));
    return { questions, skipped: [...skipped, ...missing] };
  },
});
