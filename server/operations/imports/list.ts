import { defineOperation } from "../operation";
import { pageInput, paginate } from "../schemas";
import { viewerOf } from "../viewing";
import { importIdsAmong, importView } from "./imported";

export const listImports = defineOperation({
  summary: "The uploads that this server holds",
  role: "viewer",
  effect: "read",
  neverNarrowed: true,
  route: { method: "GET", path: "/imports" },
  input: pageInput,
  run(context, page) {
    const viewer = viewerOf(context);
    return paginate(importIdsAmong(viewer.sources()), page, (id) => importView(id, viewer));
  },
});
