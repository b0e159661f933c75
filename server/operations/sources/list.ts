import { z } from "zod";
import { sourceView } from "@/server/views/source-view";
import { defineOperation } from "../operation";
import { pageInput, pageOutput, paginate } from "../schemas";
import { viewerOf } from "../viewing";

export const listSources = defineOperation({
  summary: "The sources, with how much of each kind could be read",
  role: "viewer",
  effect: "read",
  neverNarrowed: true,
  route: { method: "GET", path: "/sources" },
  input: pageInput,
  output: pageOutput(
    z.looseObject({ id: z.string(), type: z.string(), state: z.enum(["syncing", "ready", "partial", "failed"]) }),
  ),
  run(context, input) {
    const viewer = viewerOf(context);
    return paginate(viewer.sources(), input, (status) => sourceView(status, viewer));
  },
});
