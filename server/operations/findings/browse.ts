import { hasOwners } from "@/server/model/owner";
import { filterFindings, FINDING_SORTS } from "@/server/views/finding-filter";
import { findingGroups, findingRow, placeCounts, ruleCounts } from "@/server/views/finding-row";
import { sortedBy } from "@/server/views/order";
import { sumOf, tallyOf } from "@/server/views/tally";
import { defineOperation } from "../operation";
import { paginate } from "../schemas";
import { viewerOf } from "../viewing";
import { findingListQuery } from "./list";

const MOST_GROUPS = 5;

export const browseFindings = defineOperation({
  summary: "A page of findings, with the counts that each filter would give",
  role: "viewer",
  effect: "read",
  input: findingListQuery,
  run(context, input) {
    const viewer = viewerOf(context);
    const findings = filterFindings(viewer, input);
    return {
      ...paginate(sortedBy(findings, input.sort, FINDING_SORTS), input, (finding) => findingRow(finding, viewer)),
      sum: sumOf(findings),
      tally: tallyOf(filterFindings(viewer, { ...input, verdict: undefined }), ({ bytes }) => bytes),
      rules: ruleCounts(filterFindings(viewer, { ...input, rule: undefined })),
      namespaces: placeCounts("namespace", filterFindings(viewer, { ...input, namespace: undefined }), viewer),
      owners: hasOwners(viewer.inventoryService.settings.owners)
        ? placeCounts("owner", filterFindings(viewer, { ...input, owner: undefined }), viewer)
        : [],
      groups: findingGroups(findings)
        .filter(({ count }) => count > 1 || input.group)
        .slice(0, MOST_GROUPS),
    };
  },
});
