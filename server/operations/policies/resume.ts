import { z } from "zod";
import { resume } from "@/server/policies/resume";
import { defineOperation } from "../operation";
import { reasonInput } from "../plans/schemas";
import { byName, policyToControl } from "./find";

export const resumePolicy = defineOperation({
  summary: "Resume a paused policy, which accepts what it matches now",
  role: "operator",
  effect: "change",
  route: { method: "POST", path: "/policies/:name/resume" },
  input: byName.extend({ reason: reasonInput }),
  output: z.object({ name: z.string(), paused: z.null() }),
  async run(context, { name, reason }) {
    await resume(context.runtime, policyToControl(context, name), context.principal.name, reason);
    return { name, paused: null };
  },
});
