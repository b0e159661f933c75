import { nodeRows, storageClassRows } from "@/server/views/maintenance";
import { defineOperation } from "../operation";
import { pageInput, paginate } from "../schemas";
import { filterText, viewerOf } from "../viewing";

const reading = { role: "viewer", effect: "read", input: pageInput.extend({ q: filterText }) } as const;

export const listNodes = defineOperation({
  ...reading,
  summary: "The nodes that have local volumes or are out of service",
  run: (context, { q = "", ...page }) => paginate(nodeRows(viewerOf(context), q), page, (row) => row),
});

export const listStorageClasses = defineOperation({
  ...reading,
  summary: "The StorageClasses, with the reclaim policies of their PVs",
  run: (context, { q = "", ...page }) => paginate(storageClassRows(viewerOf(context), q), page, (row) => row),
});
