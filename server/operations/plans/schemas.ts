import { z } from "zod";
import { pageInput, refSchema } from "../schemas";

export const byId = z.object({ id: z.string().regex(/^[\w-]{1,64}$/, "must be the id that an earlier answer gave") });

export const reasonInput = z.string().trim().min(1, "must say why, for the audit trail").max(2000);

export const optionsInput = z.record(z.string(), z.json());

/** With no limit, every step is sent. */
export const stepLimit = pageInput.shape.limit.unwrap().optional();

export const planOutput = z.looseObject({
  id: z.string(),
  hash: z.string(),
  steps: z.array(z.looseObject({ target: refSchema, title: z.string(), destroysData: z.boolean() })),
  blockers: z.array(z.looseObject({ message: z.string() })),
  confirmations: z.array(z.object({ id: z.string(), prompt: z.string(), expected: z.string() })),
});

export const runOutput = z.looseObject({
  id: z.string(),
  status: z.enum(["running", "waiting", "succeeded", "failed", "stale", "cancelled"]),
  waitingFor: z.enum(["approval", "person", "pause", "freeze", "policy"]).nullable(),
  message: z.string().nullable(),
});
