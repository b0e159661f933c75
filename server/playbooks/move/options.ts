import { z } from "zod";
import { MOST_IN_A_MOVE } from "@/server/model/limits";
import { optionalText } from "../arguments";
import { commonOptions } from "../playbook";

export const moveOptions = commonOptions.extend({
  storageClass: optionalText,
  size: optionalText,
  zone: optionalText,
  node: optionalText,
  /** A node to leave, for any other. */
  awayFrom: optionalText,
  /** Further claims of the same cluster, each as `namespace/name`, or by name alone in the target's namespace. */
  claims: z
    .array(z.string().trim().min(1).max(317))
    .max(MOST_IN_A_MOVE, `One plan moves at most ${MOST_IN_A_MOVE} PVCs. Put the rest in another plan.`)
    .default([]),
  /** Off for a driver that lets only one pod mount a volume. */
  measureFirst: z.boolean().default(true),
  twoPods: z.boolean().default(false),
});

export type MoveOptions = z.output<typeof moveOptions>;
