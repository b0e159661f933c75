import { z } from "zod";
import { qualifiedName } from "@/server/model/ref";
import { groupOf } from "@/server/questions/access";
import { draftQuestions } from "@/server/questions/draft";
import { messageOf } from "@/server/questions/message";
import { sumOf } from "@/server/views/tally";
import { defineOperation } from "../operation";
import { askingOf, shortestTimeOf } from "./asking";
import { askInput, skippedOutput } from "./schemas";

export const previewQuestions = defineOperation({
  summary: "Who would be asked what, and on which channels. Nothing is stored or sent",
  role: "operator",
  // Not a read only because a selection is too long for a URL.
  effect: "record",
  route: { method: "POST", path: "/questions/preview" },
  input: askInput,
  output: z.looseObject({
    questions: z.array(z.looseObject({ owner: z.string(), channels: z.array(z.string()), message: z.string() })),
    skipped: skippedOutput,
  }),
  async run(context, input) {
    const { runtime } = context;
    const { config, store, outbox } = runtime;
    const { asking, missing } = askingOf(context, input);
    const { questions, skipped } = await draftQuestions(runtime, { db: store.db, now: Date.now() }, asking);
    const names = new Map(asking.volumes.map(({ volume }) => [volume.id, qualifiedName(volume.head)]));
    return {
      usualMs: config.owners.answerWithin,
      shortestMs: shortestTimeOf(config.owners),
      hasLink: config.publicUrl !== undefined,
      questions: questions.map((question) => {
        const { owner, items } = question;
        const channels = outbox.channelsTo(owner);
        return {
          owner,
          channels,
          isRecorded: groupOf(owner, config) === undefined,
          ...sumOf(items.map(({ shown }) => shown)),
          message: messageOf({ ...question, id: "ID" }, config, channels.length > 0).text,
        };
      }),
      skipped: [...skipped, ...missing].map((each) => ({ ...each, name: names.get(each.volumeId) ?? null })),
    };
  },
});
