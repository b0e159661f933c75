import { z } from "zod";
import { POLICY_LISTS } from "@/server/policies/policy-view";
import { listedUnder, listsOf } from "@/server/policies/rows";
import { defineOperation } from "../operation";
import { pageInput, pageOutput, paginate } from "../schemas";
import { byName, policyNamed } from "./find";
import { rowOutput } from "./schemas";

export const listPolicyRows = defineOperation({
  summary: "The volumes that a policy will act on, has skipped, or has put in quarantine",
  role: "viewer",
  effect: "read",
  route: { method: "GET", path: "/policies/:name/volumes" },
  input: pageInput.extend({ ...byName.shape, list: z.enum(POLICY_LISTS).default("planned") }),
  output: pageOutput(rowOutput),
  async run(context, { name, list, ...page }) {
    const lists = await listsOf(context.runtime, policyNamed(context, name), context.principal);
    return paginate(listedUnder(context.only, lists[list]), page, (listed) => listed.row());
  },
});
