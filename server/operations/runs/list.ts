import { z } from "zod";
import type { Page } from "@/server/model/page";
import { cannotApprove } from "@/server/runs/approvals";
import { runFor, type RunRow } from "@/server/runs/run-record";
import type { Prisma } from "@/server/store/connection";
import { runsUnder } from "@/server/store/narrowed";
import { reachOf } from "@/server/store/reach";
import { runSummary } from "@/server/views/run-view";
import { defineOperation, type Context } from "../operation";
import { runOutput } from "../plans/schemas";
import { pageInput, pageOutput } from "../schemas";

async function pageOfRuns<Item>(
  { runtime: { store }, principal, only }: Context,
  filter: Prisma.RunWhereInput,
  { limit, cursor }: z.output<typeof pageInput>,
  view: (run: RunRow) => Promise<Item>,
): Promise<Page<Item>> {
  const reach = reachOf(principal, "viewer");
  const where = { ...filter, ...(reach && { plan: { places: { every: reach } } }), ...(only && runsUnder(only)) };
  const total = await store.db.run.count({ where });
  const skip = Math.min(Number(cursor ?? 0), total);
  const rows = await store.db.run.findMany({
    where,
    orderBy: [{ startedAt: "desc" }, { id: "asc" }],
    skip,
    take: limit,
  });
  return {
    items: await Promise.all(rows.map(view)),
    total,
    nextCursor: skip + limit < total ? String(skip + limit) : null,
  };
}

export const listRuns = defineOperation({
  summary: "Runs, newest first",
  role: "viewer",
  effect: "read",
  route: { method: "GET", path: "/runs" },
  input: pageInput.extend({
    status: runOutput.shape.status.optional(),
    waitingFor: runOutput.shape.waitingFor.unwrap().optional(),
    playbook: z
      .string()
      .regex(/^[\w-]{1,100}$/)
      .optional(),
  }),
  output: pageOutput(runOutput),
  run: (context, { limit, cursor, ...filter }) =>
    pageOfRuns(context, filter, { limit, cursor }, (run) => runSummary(context.runtime.runs.services, run)),
});

export const listInbox = defineOperation({
  summary: "The runs that wait for a second person's approval",
  role: "viewer",
  effect: "read",
  route: { method: "GET", path: "/approvals" },
  input: pageInput,
  output: pageOutput(runOutput.extend({ planHash: z.string() })),
  run: (context, page) =>
    pageOfRuns(context, { status: "waiting", waitingFor: "approval" }, page, async (run) => {
      const { services } = context.runtime.runs;
      const record = await runFor(services, context.principal, run.id);
      return {
        ...(await runSummary(services, run)),
        planHash: record.stored.hash,
        cannotApprove: cannotApprove(services, context.principal, record),
      };
    }),
});
