import { filterFindings } from "@/server/views/finding-filter";
import { ungrouped } from "@/server/views/finding-groups";
import { inListOrder } from "@/server/views/finding-list";
import { findingRow } from "@/server/views/finding-row";
import { defineOperation } from "../operation";
import { paginate } from "../schemas";
import { viewerOf } from "../viewing";
import { findingListQuery } from "./list";

export const listGroupMembers = defineOperation({
  summary: "A page of findings with a row each, for a group that has been opened",
  role: "viewer",
  effect: "read",
  input: findingListQuery,
  run(context, input) {
    const viewer = viewerOf(context);
    const entries = inListOrder(ungrouped(filterFindings(viewer, input)), input.sort, viewer);
    return paginate(entries, input, ({ findings }) => findingRow(findings[0], viewer));
  },
});
