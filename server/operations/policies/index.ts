import { z } from "zod";
import type { PolicyRow, PolicyView } from "@/server/policies/policy-view";
import { defineOperation } from "../operation";
import { pageInput, paginate } from "../schemas";

// TODO(policies): one file each. `policies.pause` and `policies.resume` take { name, reason }.
export const policyOperations = {
  "policies.list": defineOperation({
    summary: "Each policy, with what it would do now",
    role: "viewer",
    effect: "read",
    route: { method: "GET", path: "/policies" },
    input: pageInput,
    run: (_context, page) => paginate([] as PolicyView[], page, (view) => view),
  }),
  "policies.rows": defineOperation({
    summary: "The volumes that a policy will act on, has skipped, or has put in quarantine",
    role: "viewer",
    effect: "read",
    route: { method: "GET", path: "/policies/:name/volumes" },
    input: pageInput.extend({ name: z.string(), list: z.enum(["planned", "skipped", "quarantined"]) }),
    run: (_context, page) => paginate([] as PolicyRow[], page, (row) => row),
  }),
};
