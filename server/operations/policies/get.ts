import { summaryOf } from "@/server/policies/summary";
import { defineOperation } from "../operation";
import { byName, policyNamed } from "./find";
import { policyOutput } from "./schemas";

export const getPolicy = defineOperation({
  summary: "One policy, with what it would do now",
  role: "viewer",
  effect: "read",
  input: byName,
  output: policyOutput,
  run: (context, { name }) => summaryOf(context.runtime, policyNamed(context, name), context.principal, context.only),
});
