import type { Page } from "@/server/model/page";
import { aboutOf } from "@/server/model/question";
import { teamsOf } from "@/server/questions/access";
import { questionOf } from "@/server/questions/question";
import { storableText, type Prisma } from "@/server/store/connection";
import { sourcesOf } from "@/server/store/narrowed";
import { reachOf } from "@/server/store/reach";
import { questionSummary, type QuestionSummary } from "@/server/views/question-view";
import { defineOperation } from "../operation";
import { pageInput, pageOutput } from "../schemas";
import { filterOf, filterText } from "../viewing";
import { questionOutput } from "./schemas";

export const listQuestions = defineOperation({
  summary: "Questions to owners, newest first",
  role: "viewer",
  openToOwners: true,
  effect: "read",
  route: { method: "GET", path: "/questions" },
  input: pageInput.extend({ status: filterOf(["open", "closed"]), owner: filterText }),
  output: pageOutput(questionOutput),
  async run(
    { runtime: { config, store, outbox }, principal, only },
    { status, owner, limit, cursor },
  ): Promise<Page<QuestionSummary>> {
    const reach = reachOf(principal, "viewer");
    const where: Prisma.QuestionWhereInput = {
      ...(reach && { OR: [{ owner: { in: teamsOf(principal, config) } }, { items: { some: reach } }] }),
      ...(only && { items: { some: { source: { in: sourcesOf(only) } } } }),
      ...(status && { closedAt: status === "open" ? null : { not: null } }),
      ...(owner && { owner: storableText(owner) }),
    };
    const skip = Number(cursor ?? 0);
    const total = await store.db.question.count({ where });
    const orderBy = [{ askedAt: "desc" as const }, { id: "asc" as const }];
    const rows =
      skip < total
        ? await store.db.question.findMany({ where, orderBy, skip, take: limit, include: { items: true } })
        : [];
    const deliveries = await outbox.deliveries(rows.map(({ id }) => aboutOf(id)));
    return {
      items: rows.map((row) =>
        questionSummary(questionOf(row), deliveries.get(aboutOf(row.id)) ?? [], { principal, config }),
      ),
      total,
      nextCursor: skip + limit < total ? String(skip + limit) : null,
    };
  },
});
