import { qualifiedName } from "@/server/model/ref";
import { defineOperation } from "@/server/operations/operation";
import { pageInput, paginate } from "@/server/operations/schemas";
import { filterText, viewerOf } from "@/server/operations/viewing";
import { matcherFor, searchText } from "@/server/views/text-search";
import { classStateOf, namesOf } from "../findings/state";
import { changeRow, changingClaims } from "../views/change-row";
import { clustersOf } from "../views/class-row";

export const listClassChanges = defineOperation({
  summary: "PVCs whose VolumeAttributesClass change is in progress, has failed or has left its status behind",
  role: "viewer",
  effect: "read",
  route: { method: "GET", path: "/class-changes" },
  input: pageInput.extend({ source: filterText, q: filterText }),
  run(context, { source, q, ...page }) {
    const viewer = viewerOf(context);
    const matches = matcherFor(q ?? "");
    const claims = changingClaims(viewer, clustersOf(viewer, source)).filter(
      (claim) =>
        (source || !viewer.isRepeat(claim)) &&
        (!q || matches(searchText([qualifiedName(claim), ...namesOf(classStateOf(claim))]))),
    );
    return paginate(claims, page, (claim) => changeRow(claim, viewer.inventoryService.inventory(claim.source)));
  },
});
