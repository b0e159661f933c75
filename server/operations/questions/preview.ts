import { z } from "zod";
import { namedVolume } from "@/server/inventory/volume-names";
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
    const inventory = runtime.inventoryService.inventory();
    const volumes = new Map(asking.volumes.map(({ volume }) => [volume.id, volume]));
    const nameOf = (id: string): string | null => {
      const volume = volumes.get(id);
      if (!volume) return null;
      // People know a volume by its PVC, even once that has gone.
      return qualifiedName(namedVolume(volume, new Set([volume.head.source]), inventory).claim ?? volume.head);
    };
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
      skipped: [...skipped, ...missing].map((each) => ({ ...each, name: nameOf(each.volumeId) })),
    };
  },
});
