import { z } from "zod";
import { refSchema } from "../schemas";

const sum = z.object({ count: z.number().int(), bytes: z.number(), monthlyCost: z.number().nullable() });

export const rowOutput = z.looseObject({
  volumeId: z.string(),
  ref: refSchema,
  next: z.enum(["notify", "quarantine", "purge", "skip"]),
  at: z.number().nullable(),
  why: z.string().nullable(),
});

export const pauseOutput = z.looseObject({
  at: z.number(),
  cause: z.enum(["jump", "restored", "person"]),
  why: z.string(),
});

export const policyOutput = z.looseObject({
  name: z.string(),
  hash: z.string(),
  mode: z.enum(["preview", "enforce"]),
  paused: pauseOutput.nullable(),
  heldBack: z.string().nullable(),
  matches: sum,
  due: z.object({ notify: z.number().int(), quarantine: z.number().int(), purge: z.number().int() }),
  rows: z.object({ planned: z.array(rowOutput), skipped: z.array(rowOutput), quarantined: z.array(rowOutput) }),
  inBin: sum,
  saved: sum,
});
