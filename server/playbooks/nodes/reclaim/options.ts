import { z } from "zod";
import { reclaimPolicyOf } from "@/server/model/kubernetes/storage";
import type { Choice } from "@/server/model/plan";
import { qualifiedName } from "@/server/model/ref";
import { commonOptions } from "../../playbook";
import type { Move } from "./move";

export const rebuildOptions = commonOptions.extend({
  /** The names of PVs that were Retain to begin with, and are to be destroyed all the same. */
  giveUp: z.array(z.string()).default([]),
  healthMinutes: z
    .number()
    .positive()
    .max(7 * 24 * 60)
    .default(60),
  settleSeconds: z.number().min(0).max(3600).default(10),
});

export type RebuildOptions = z.output<typeof rebuildOptions>;

export function rebuildChoices(
  moves: readonly Move[],
  { giveUp, healthMinutes, settleSeconds }: RebuildOptions,
): Choice[] {
  const retained = moves
    .flatMap(({ volumes }) => volumes)
    .flatMap(({ pv, head }) =>
      pv && reclaimPolicyOf(pv) === "Retain"
        ? { value: pv.name, label: qualifiedName(head), help: `PV ${pv.name}` }
        : [],
    );
  const usual = rebuildOptions.parse({});
  const giveUpChoice: Choice = {
    type: "many",
    option: "giveUp",
    label: "Destroy these retained volumes too",
    help: "A PV that is set to Retain stays, with its data, unless you choose it here.",
    value: giveUp,
    values: retained,
  };
  return [
    ...(retained.length > 0 ? [giveUpChoice] : []),
    {
      type: "number",
      option: "healthMinutes",
      label: "Minutes to wait for each replica",
      value: healthMinutes,
      usual: usual.healthMinutes,
    },
    {
      type: "number",
      option: "settleSeconds",
      label: "Seconds that health must hold",
      help: "Raise it where a pod reports ready before it has caught up.",
      value: settleSeconds,
      usual: usual.settleSeconds,
    },
  ];
}
