import { defineOperation } from "@/server/operations/operation";
import { pageInput, paginate } from "@/server/operations/schemas";
import { filterText, viewerOf } from "@/server/operations/viewing";
import { matcherFor, searchText } from "@/server/views/text-search";
import { classRow, clustersOf, supportOf, visibleClasses } from "../views/class-row";

export const listClasses = defineOperation({
  summary: "VolumeAttributesClasses with their PVCs and quota use, and which clusters serve them",
  role: "viewer",
  effect: "read",
  route: { method: "GET", path: "/classes" },
  input: pageInput.extend({ source: filterText, q: filterText }),
  run(context, { source, q = "", ...page }) {
    const viewer = viewerOf(context);
    const clusters = clustersOf(viewer, source);
    const matches = matcherFor(q);
    const classes = clusters
      .flatMap((id) => visibleClasses(viewer, id))
      .filter((attributes) => source || !viewer.isRepeat(attributes))
      .filter(({ name, driverName }) => matches(searchText([name, driverName])))
      .sort(
        (a, b) =>
          Number(b.deletedAt !== null) - Number(a.deletedAt !== null) ||
          a.name.localeCompare(b.name, "en", { numeric: true }),
      );
    return {
      ...paginate(classes, page, (attributes) => classRow(viewer, attributes)),
      clusters: clusters.map((id) => supportOf(viewer, id)),
      strict: context.runtime.inventoryService.settings.strictClasses,
    };
  },
});
