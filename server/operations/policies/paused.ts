import { z } from "zod";
import { readPause } from "@/server/policies/pause";
import { pauseAsSeenBy } from "@/server/policies/summary";
import { defineOperation } from "../operation";
import { visiblePolicies } from "./find";

/** Every page asks this, so it looks at no volume. */
export const listPausedPolicies = defineOperation({
  summary: "The policies that are paused, and why",
  role: "viewer",
  effect: "read",
  input: z.object({}),
  async run(context) {
    const { runtime, principal } = context;
    const paused = visiblePolicies(context).map(async (policy) => {
      const pause = await readPause(runtime.store.db, policy);
      return pause ? [{ name: policy.name, ...pauseAsSeenBy(principal, policy, pause) }] : [];
    });
    return (await Promise.all(paused)).flat();
  },
});
