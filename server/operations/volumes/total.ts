import { sumOfVolumes } from "@/server/views/tally";
import { filterVolumes } from "@/server/views/volume-filter";
import { defineOperation } from "../operation";
import { viewerOf } from "../viewing";
import { volumeQuery } from "./filter";

export const totalVolumes = defineOperation({
  summary: "What the matching volumes come to",
  role: "viewer",
  effect: "read",
  input: volumeQuery.omit({ limit: true, cursor: true }),
  run: (context, input) => sumOfVolumes(filterVolumes(viewerOf(context), input)),
});
