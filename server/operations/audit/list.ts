import { z } from "zod";
import { linkForReading } from "@/server/audit/link-trail";
import { searchTrail } from "@/server/audit/search";
import { defineOperation } from "../operation";
import { pageInput, pageOutput } from "../schemas";
import { auditFilter, entryOutput } from "./schemas";

export const listAudit = defineOperation({
  summary: "The audit trail, newest first",
  role: "viewer",
  effect: "read",
  route: { method: "GET", path: "/audit" },
  input: auditFilter.extend({ ...pageInput.shape, manifests: z.union([z.boolean(), z.stringbool()]).default(true) }),
  output: pageOutput(entryOutput),
  run: async ({ runtime, principal, only }, request) => {
    const unlinked = await linkForReading(runtime.runs.services);
    return { ...(await searchTrail(runtime.store.db, principal, { ...request, only })), unlinked };
  },
});
