import { z } from "zod";
import { AUDIT_OUTCOMES } from "@/server/model/audit";

const text = z.string().min(1).max(2048);

export const timeInput = z
  .union([z.number(), z.string()])
  .transform((given) => (typeof given === "number" || /^\d{9,}$/.test(given) ? Number(given) : Date.parse(given)))
  .refine(Number.isFinite, 'must be a time such as "2026-01-31T12:00:00Z", or epoch milliseconds');

export const sequenceInput = z.coerce
  .number<number>()
  .int()
  .min(1)
  .max(2 ** 31 - 1);

const referenceKeys = z.union([text.transform((key) => [key]), z.array(text).max(50)]);

export const auditFilter = z.object({
  who: text.optional(),
  action: z
    .string()
    .regex(/^[\w.-]{1,100}$/, 'must be an action such as "act.delete", or just "act"')
    .optional(),
  outcome: z.enum(AUDIT_OUTCOMES).optional(),
  target: referenceKeys.optional(),
  volume: referenceKeys.optional(),
  uid: text.optional(),
  run: text.optional(),
  from: timeInput.optional(),
  to: timeInput.optional(),
  q: z.string().trim().max(200).optional(),
});

export const entryOutput = z.looseObject({
  sequence: z.number().int(),
  at: z.number(),
  who: z.string(),
  action: z.string(),
  outcome: z.enum(AUDIT_OUTCOMES),
  summary: z.string(),
  previousHash: z.string(),
  hash: z.string(),
});
