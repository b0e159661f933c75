import { z } from "zod";
import { fitsGlob } from "@/server/inventory/policy-scope";
import type { Policy } from "@/server/model/policy";
import { readPause } from "@/server/policies/pause";
import { pauseAsSeenBy } from "@/server/policies/summary";
import { sourcesOf } from "@/server/store/narrowed";
import { defineOperation } from "../operation";
import { visiblePolicies } from "./find";

/** Every page asks this, so it looks at no volume. */
export const listPausedPolicies = defineOperation({
  summary: "The policies that are paused, and why",
  role: "viewer",
  effect: "read",
  input: z.object({}),
  async run(context) {
    const { runtime, principal, only } = context;
    const isInView = ({ match: { sources } }: Policy): boolean =>
      !only || !sources || sourcesOf(only).some((id) => sources.some((pattern) => fitsGlob(id, pattern)));
    const paused = visiblePolicies(context)
      .filter(isInView)
      .map(async (policy) => {
        const pause = await readPause(runtime.store.db, policy);
        return pause ? [{ name: policy.name, ...pauseAsSeenBy(principal, policy, pause) }] : [];
      });
    return (await Promise.all(paused)).flat();
  },
});
