import type { Finding } from "@/server/model/finding";
import { hasOwners } from "@/server/model/owner";
import { filterFindings, narrowFindings } from "@/server/views/finding-filter";
import { grouped } from "@/server/views/finding-groups";
import { inListOrder, listRow } from "@/server/views/finding-list";
import { placeCounts, ruleCounts } from "@/server/views/finding-row";
import { sumOf, tallyOf } from "@/server/views/tally";
import { defineOperation } from "../operation";
import { paginate } from "../schemas";
import { viewerOf } from "../viewing";
import { findingListQuery } from "./list";

export const browseFindings = defineOperation({
  summary: "A page of findings, with like ones in one row, and the counts that each filter would give",
  role: "viewer",
  effect: "read",
  input: findingListQuery,
  run(context, input) {
    const viewer = viewerOf(context);
    const { verdict, rule, namespace, owner, ...others } = input;
    const counted = { verdict, rule, namespace, owner };
    const all = filterFindings(viewer, others);
    const findings = narrowFindings(all, counted, viewer);
    const without = (name: keyof typeof counted): readonly Finding[] =>
      counted[name] ? narrowFindings(all, { ...counted, [name]: undefined }, viewer) : findings;
    const entries = inListOrder(grouped(findings, viewer), input.sort, viewer);
    return {
      // `total` counts rows, for the pager. All else counts findings.
      ...paginate(entries, input, (entry) => listRow(entry, viewer)),
      sum: sumOf(findings),
      tally: tallyOf(without("verdict"), ({ bytes }) => bytes),
      rules: ruleCounts(without("rule")),
      namespaces: placeCounts("namespace", without("namespace"), viewer),
      owners: hasOwners(viewer.inventoryService.settings.owners) ? placeCounts("owner", without("owner"), viewer) : [],
    };
  },
});
