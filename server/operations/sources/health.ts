import { z } from "zod";
import { sourceHealth } from "@/server/views/source-view";
import { defineOperation } from "../operation";
import { viewerOf } from "../viewing";

export const getSourceHealth = defineOperation({
  summary: "Each source's state and age, in short",
  role: "viewer",
  effect: "read",
  neverNarrowed: true,
  input: z.object({}),
  run(context) {
    const viewer = viewerOf(context);
    return viewer.sources().map((status) => sourceHealth(status, viewer));
  },
});
