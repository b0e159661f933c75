import { MOST_IN_A_BATCH } from "@/server/model/limits";
import { filterFindings } from "@/server/views/finding-filter";
import { defineOperation } from "../operation";
import { viewerOf } from "../viewing";
import { findingQuery } from "./filter";

export const selectAllFindings = defineOperation({
  summary:
    "The matching findings that may be selected unseen: those with a remedy, less any whose idle time is unknown",
  role: "viewer",
  effect: "read",
  input: findingQuery,
  run(context, input) {
    const matching = filterFindings(viewerOf(context), input);
    const remediable = matching.filter(({ remedies }) => remedies.length > 0);
    const selectable = remediable.filter(({ idle }) => idle?.known !== false);
    return {
      items: selectable.slice(0, MOST_IN_A_BATCH).map(({ id, bytes, remedies, volumeIds }) => ({
        id,
        bytes,
        remedies,
        volumeId: volumeIds.length === 1 ? volumeIds[0] : null,
      })),
      leftOut: {
        noRemedy: matching.length - remediable.length,
        idleUnknown: remediable.length - selectable.length,
        overLimit: Math.max(0, selectable.length - MOST_IN_A_BATCH),
      },
    };
  },
});
