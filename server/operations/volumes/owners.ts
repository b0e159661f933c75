import { countNames } from "@/server/views/name-counts";
import { filterVolumes } from "@/server/views/volume-filter";
import { defineOperation } from "../operation";
import { viewerOf } from "../viewing";
import { volumeQuery } from "./filter";

export const countVolumeOwners = defineOperation({
  summary: "How many of the matching volumes each owner has",
  role: "viewer",
  effect: "read",
  input: volumeQuery.omit({ owner: true }),
  run: (context, input) => countNames(filterVolumes(viewerOf(context), input).map(({ owner }) => owner?.name ?? null)),
});
