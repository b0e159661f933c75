import { summaryOf } from "@/server/policies/summary";
import { defineOperation } from "../operation";
import { pageInput, pageOutput, paginate } from "../schemas";
import { visiblePolicies } from "./find";
import { policyOutput } from "./schemas";

export const listPolicies = defineOperation({
  summary: "Each policy, with what it would do now",
  role: "viewer",
  effect: "read",
  route: { method: "GET", path: "/policies" },
  input: pageInput,
  output: pageOutput(policyOutput),
  async run(context, input) {
    const { runtime, principal, only } = context;
    const page = paginate(visiblePolicies(context), input, (policy) => summaryOf(runtime, policy, principal, only));
    return { ...page, items: await Promise.all(page.items) };
  },
});
