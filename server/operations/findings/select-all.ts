import { MOST_IN_A_BATCH } from "@/server/model/limits";
import { filterFindings } from "@/server/views/finding-filter";
import { isSelectableInBulk } from "@/server/views/finding-group-row";
import { groupIdOf } from "@/server/views/finding-groups";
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
    const viewer = viewerOf(context);
    const matching = filterFindings(viewer, input);
    const remediable = matching.filter(({ remedies }) => remedies.length > 0);
    const selectable = remediable.filter(isSelectableInBulk);
    return {
      items: selectable.slice(0, MOST_IN_A_BATCH).map((finding) => ({
        id: finding.id,
        bytes: finding.bytes,
        remedies: finding.remedies,
        volumeId: finding.volumeIds.length === 1 ? finding.volumeIds[0] : null,
        groupId: groupIdOf(finding, viewer),
      })),
      leftOut: {
        noRemedy: matching.length - remediable.length,
        idleUnknown: remediable.length - selectable.length,
        overLimit: Math.max(0, selectable.length - MOST_IN_A_BATCH),
      },
    };
  },
});
