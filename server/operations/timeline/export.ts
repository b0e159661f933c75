import { z } from "zod";
import { Fault } from "@/server/model/fault";
import { linkOfPageId } from "@/server/model/volume-address";
import { count } from "@/server/model/words";
import { historyAsCsv, historyAsJson } from "@/server/timeline/read/export-history";
import { historyItems } from "@/server/timeline/read/history-rows";
import { volumeNames } from "@/server/timeline/read/seen-volume";
import { defineOperation, Download } from "../operation";
import { historyOf, noSuchVolume } from "./history-of";
import { pageId } from "./schemas";

export const exportHistory = defineOperation({
  summary: "One volume's whole history as a file, oldest first",
  role: "viewer",
  effect: "read",
  route: { method: "GET", path: "/timeline/history/export" },
  input: z.object({ id: pageId, format: z.enum(["csv", "json"]).default("json") }),
  async run(context, { id, format }) {
    const history = await historyOf(context, id);
    // A file cannot say that it is short, as a page can.
    if (history.unlinked > 0)
      throw new Fault(
        "unavailable",
        `${count(history.unlinked, "audit entry is", "audit entries are")} yet to be linked to a volume, so this history could miss some. Try again in a few minutes.`,
      );
    if (!history.isKnown) throw noSuchVolume();
    const [items, volume] = [historyItems(history), history.volume ? volumeNames(history.volume) : null];
    const name = linkOfPageId(id)
      .name.replace(/[^\w.-]+/g, "-")
      .slice(0, 100);
    const filename = `unberth-history-${name}-${new Date().toISOString().slice(0, 10)}.${format}`;
    return format === "csv"
      ? new Download(filename, "text/csv; charset=utf-8", historyAsCsv(items, volume))
      : new Download(filename, "application/json", historyAsJson(items, volume));
  },
});
