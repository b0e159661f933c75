import { sourceView } from "@/server/views/source-view";
import { defineOperation } from "../operation";
import { pageInput, paginate } from "../schemas";
import { viewerOf } from "../viewing";
import { importsAmong } from "./imported";

export const listImports = defineOperation({
  summary: "The uploads that this server holds",
  role: "viewer",
  effect: "read",
  route: { method: "GET", path: "/imports" },
  input: pageInput,
  run(context, page) {
    const viewer = viewerOf(context);
    return paginate(importsAmong(viewer.sources().map((status) => sourceView(status, viewer))), page, (item) => item);
  },
});
