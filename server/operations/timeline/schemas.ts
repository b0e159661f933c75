import { z } from "zod";
import { EVENT_TYPES } from "@/server/timeline/read/events";
import { timeInput } from "../audit/schemas";
import { filterText } from "../viewing";

export const timelineFilter = z.object({
  q: z.string().trim().max(500).optional(),
  source: filterText,
  namespace: filterText,
  deleted: z.union([z.boolean(), z.stringbool()]).optional(),
  from: timeInput.optional(),
  to: timeInput.optional(),
});

export const pageId = z.string().min(1).max(4096);

export const volumeOutput = z.looseObject({
  id: z.string(),
  claim: z.string().nullable(),
  pv: z.string().nullable(),
  diskId: z.string().nullable(),
  owner: z.string().nullable(),
  deleted: z.boolean().nullable(),
  deletedAt: z.number().nullable(),
});

export const eventOutput = z.looseObject({
  id: z.string(),
  type: z.enum(EVENT_TYPES),
  at: z.number(),
  notBefore: z.number().nullable(),
  summary: z.string(),
  manager: z.string().nullable(),
  volume: volumeOutput,
});
