import { z } from "zod";
import { asCsv, asJson } from "@/server/audit/export";
import { linkForReading } from "@/server/audit/link-trail";
import { scanRows } from "@/server/audit/scan";
import { matching } from "@/server/audit/search";
import { Fault } from "@/server/model/fault";
import { count } from "@/server/model/words";
import { defineOperation, Download } from "../operation";
import { auditFilter } from "./schemas";

export const exportAudit = defineOperation({
  summary: "The audit trail as a file, oldest first",
  role: "viewer",
  effect: "read",
  route: { method: "GET", path: "/audit/export" },
  input: auditFilter.extend({ format: z.enum(["csv", "json"]).default("json") }),
  run: async ({ runtime: { store, runs }, principal, only }, { format, ...filter }) => {
    // A file cannot say that it is short, as a page can.
    const unlinked = filter.q || filter.volume ? await linkForReading(runs.services) : 0;
    if (unlinked > 0)
      throw new Fault(
        "unavailable",
        `${count(unlinked, "entry is", "entries are")} yet to be linked to a volume, so this search would miss some. Try again in a few minutes.`,
      );
    const rows = scanRows(store.db, await matching(store.db, principal, { ...filter, only }));
    const filename = `unberth-audit-${new Date().toISOString().slice(0, 10)}.${format}`;
    return format === "csv"
      ? new Download(filename, "text/csv; charset=utf-8", asCsv(rows))
      : new Download(filename, "application/json", asJson(rows));
  },
});
