import { z } from "zod";
import { VERDICTS } from "@/server/model/finding";
import { sortedBy, sortNames } from "@/server/views/order";
import { contentsView } from "@/server/views/volume-contents";
import { filterVolumes, VOLUME_SORTS } from "@/server/views/volume-filter";
import { volumeRow } from "@/server/views/volume-row";
import { defineOperation } from "../operation";
import { pageOutput, paginate, refSchema } from "../schemas";
import { filterOf, viewerOf } from "../viewing";
import { volumeQuery } from "./filter";

export const listVolumes = defineOperation({
  summary: "Volumes with their verdicts, the most urgent first",
  role: "viewer",
  effect: "read",
  route: { method: "GET", path: "/volumes" },
  input: volumeQuery.extend({ sort: filterOf(sortNames(VOLUME_SORTS)).optional() }),
  output: pageOutput(
    z.looseObject({
      id: z.string(),
      name: z.string(),
      title: z.string().describe("The name of its PVC, present or past, or of its actor. Failing that, its own"),
      head: refSchema,
      owner: z.string().nullable().describe("The team that it belongs to"),
      verdict: z.enum(VERDICTS),
      bytes: z.number().nullable(),
      used: z.looseObject({ usedBytes: z.number(), share: z.number().nullable(), at: z.number() }).nullable(),
      contents: z
        .looseObject({
          at: z.number(),
          complete: z.boolean(),
          empty: z.boolean(),
          usedBytes: z.number(),
          files: z.number(),
          modifiedAt: z.number().nullable(),
          changedAt: z.number().nullable(),
          guesses: z.array(z.looseObject({ label: z.string() })),
          largest: z.array(z.looseObject({ name: z.string(), bytes: z.number() })),
        })
        .nullable(),
    }),
  ),
  run(context, input) {
    const viewer = viewerOf(context);
    const volumes = sortedBy(filterVolumes(viewer, input), input.sort, VOLUME_SORTS, viewer);
    const inventory = context.runtime.inventoryService.inventory();
    return paginate(volumes, input, (entry) => ({
      ...volumeRow(entry, viewer),
      contents: contentsView(entry.volume, context.principal, inventory),
    }));
  },
});
