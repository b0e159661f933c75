import { z } from "zod";
import { duration } from "@/server/config/fields";
import { MOST_ASKED } from "@/server/model/question";
import { DAY, formatNumber, MINUTE } from "@/server/model/words";
import { QUESTION_STATES } from "@/server/views/question-view";

export const volumeList = z
  .array(z.string().max(4096))
  .min(1, "must name at least one volume")
  .max(MOST_ASKED, `must name at most ${formatNumber(MOST_ASKED)} volumes`);

export const askInput = z.object({
  volumeIds: volumeList,
  /** `owners.answerWithin`, unless given. */
  answerWithin: duration
    .refine((ms) => ms >= MINUTE && ms <= 365 * DAY, "must be between a minute and a year")
    .optional(),
  note: z.string().trim().max(1000).optional(),
});

export const questionOutput = z.looseObject({
  id: z.string(),
  owner: z.string(),
  state: z.enum(QUESTION_STATES),
  askedAt: z.number(),
  deadline: z.number().nullable(),
  closedAt: z.number().nullable(),
  count: z.number().int(),
  kept: z.number().int(),
  released: z.number().int(),
});

export const skippedOutput = z.array(z.looseObject({ volumeId: z.string(), why: z.string() }));
