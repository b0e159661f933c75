import { z } from "zod";
import { FINDING_VERDICTS } from "@/server/model/finding";
import { compareLists } from "@/server/views/comparison";
import { defineOperation } from "../operation";
import { filterText, ownerFilter, viewerOf } from "../viewing";

export const compareFindings = defineOperation({
  summary: "The findings and the volumes of one verdict, and why their totals differ",
  role: "viewer",
  effect: "read",
  input: z.object({ verdict: z.enum(FINDING_VERDICTS), source: filterText, namespace: filterText, owner: ownerFilter }),
  run: (context, input) => compareLists(viewerOf(context), input),
});
