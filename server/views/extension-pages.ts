import { isUnread, type SourceStatus } from "@/server/model/source";
import type { Viewer } from "./viewer";

/** The extensions' pages that have something to list from this source, or may have, since their kind was not read. */
export function pagesOf({ id: source, kinds }: SourceStatus, viewer: Viewer): string[] {
  const { inventoryService } = viewer;
  return inventoryService.registry.extensions.flatMap(({ page }) => {
    const status = page && kinds.find(({ kind }) => kind === page.kind.id);
    if (!page || !status) return [];
    if (isUnread(status) || (status.state === "out-of-scope" && !status.readIn?.length)) return page.id;
    if (status.count === 0) return [];
    if (!page.kind.namespaced || viewer.sees({ source })) return page.id;
    const facts = inventoryService.inventory(source).at(source).list(page.kind);
    return facts.some((fact) => viewer.sees(fact)) ? page.id : [];
  });
}
