import { z } from "zod";
import { historyRows } from "@/server/timeline/read/history-rows";
import { defineOperation } from "../operation";
import { pageInput, pageOutput, paginate } from "../schemas";
import { historyOf } from "./history-of";
import { pageId } from "./schemas";

export const getHistory = defineOperation({
  summary: "One volume's events, runs, audit entries and gaps, newest first",
  role: "viewer",
  effect: "read",
  route: { method: "GET", path: "/timeline/history" },
  input: pageInput.extend({ id: pageId }),
  output: pageOutput(
    z.looseObject({ kind: z.enum(["event", "run", "audit", "gap"]), at: z.number(), summary: z.string() }),
  ),
  async run(context, { id, ...page }) {
    const history = await historyOf(context, id);
    return { ...paginate(historyRows(history), page, (row) => row), unlinked: history.unlinked };
  },
});
