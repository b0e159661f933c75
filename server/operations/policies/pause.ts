import { z } from "zod";
import { pauseIn } from "@/server/policies/pause";
import { pauseAsSeenBy } from "@/server/policies/summary";
import { defineOperation } from "../operation";
import { reasonInput } from "../plans/schemas";
import { byName, policyToControl } from "./find";
import { pauseOutput } from "./schemas";

export const pausePolicy = defineOperation({
  summary: "Stop a policy, and its purges, until someone resumes it",
  role: "operator",
  effect: "change",
  route: { method: "POST", path: "/policies/:name/pause" },
  input: byName.extend({ reason: reasonInput }),
  output: z.object({ name: z.string(), paused: pauseOutput }),
  async run(context, { name, reason }) {
    const { runtime, principal } = context;
    const policy = policyToControl(context, name);
    const pause = { cause: "person", why: reason, by: principal.name } as const;
    const paused = await runtime.store.write((transaction) => pauseIn(runtime, transaction, policy, pause));
    return { name, paused: pauseAsSeenBy(principal, policy, paused) };
  },
});
