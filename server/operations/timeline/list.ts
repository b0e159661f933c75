import { z } from "zod";
import { linkForReading } from "@/server/audit/link-trail";
import { EVENT_TYPES } from "@/server/timeline/read/events";
import { listEvents } from "@/server/timeline/read/list-events";
import { defineOperation } from "../operation";
import { pageInput, pageOutput } from "../schemas";
import { filterOf } from "../viewing";
import { eventOutput, timelineFilter } from "./schemas";

export const listTimeline = defineOperation({
  summary: "What happened to volumes, present or deleted, newest first",
  role: "viewer",
  effect: "read",
  route: { method: "GET", path: "/timeline" },
  input: timelineFilter.extend({
    type: filterOf(EVENT_TYPES),
    limit: pageInput.shape.limit,
    cursor: z
      .string()
      .regex(/^\d{1,15}-\d{1,7}$/, "must be the nextCursor of an earlier page")
      .optional(),
  }),
  output: pageOutput(eventOutput),
  async run({ runtime, principal, only }, request) {
    await linkForReading(runtime.runs.services);
    return listEvents(runtime.store.db, principal, { ...request, only });
  },
});
