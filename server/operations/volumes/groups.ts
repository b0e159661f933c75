import { z } from "zod";
import { currentGroupKey, filterVolumes } from "@/server/views/volume-filter";
import { gather, groupCard, worstFirst } from "@/server/views/volume-groups";
import { defineOperation } from "../operation";
import { paginate } from "../schemas";
import { viewerOf } from "../viewing";
import { volumeQuery } from "./filter";

const MOST_CARDS = 24;

export const listVolumeGroups = defineOperation({
  summary: "A card for each node, workload or namespace, which names its most urgent volumes",
  role: "viewer",
  effect: "read",
  input: volumeQuery.extend({ limit: z.number().int().min(1).max(MOST_CARDS).default(MOST_CARDS) }),
  run(context, input) {
    const viewer = viewerOf(context);
    const key = input.group && currentGroupKey(input.group);
    const groups = gather(filterVolumes(viewer, input), input.by, viewer).filter(
      ({ group }) => !key || group.key === key,
    );
    return paginate(worstFirst(groups, Number(input.cursor ?? 0) + input.limit, viewer), input, (gathered) =>
      groupCard(gathered, viewer),
    );
  },
});
