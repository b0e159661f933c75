import { z } from "zod";
import { FINDING_VERDICTS } from "@/server/model/finding";
import { filterFindings, FINDING_SORTS } from "@/server/views/finding-filter";
import { sortedBy, sortNames } from "@/server/views/order";
import { defineOperation } from "../operation";
import { pageInput, pageOutput, paginate, refSchema } from "../schemas";
import { filterOf, viewerOf } from "../viewing";
import { findingQuery } from "./filter";

export const findingListQuery = findingQuery.extend({
  ...pageInput.shape,
  sort: filterOf(sortNames(FINDING_SORTS)).optional(),
});

export const listFindings = defineOperation({
  summary: "Findings, by risk and then size",
  role: "viewer",
  effect: "read",
  route: { method: "GET", path: "/findings" },
  input: findingListQuery,
  output: pageOutput(
    z.looseObject({
      id: z.string(),
      rule: z.string(),
      verdict: z.enum(FINDING_VERDICTS),
      subject: refSchema,
      subjects: z
        .array(refSchema)
        .optional()
        .describe("All the pods or workloads that share its cause, where there are several"),
      related: z.array(refSchema),
      owner: z.string().optional().describe("The team that it belongs to"),
      consequence: z.string().describe("What is wrong or will happen, in short, without the subject's name"),
      summary: z.string().describe("The same in full, with names"),
      cause: z.looseObject({ text: z.string() }).optional().describe("Why a pod or workload cannot start"),
      nextStep: z.string().optional(),
      evidence: z.array(z.unknown()),
      remedies: z.array(z.looseObject({ playbook: z.string(), target: refSchema, title: z.string() })),
    }),
  ),
  run: (context, input) =>
    paginate(
      sortedBy(filterFindings(viewerOf(context), input), input.sort, FINDING_SORTS),
      input,
      (finding) => finding,
    ),
});
