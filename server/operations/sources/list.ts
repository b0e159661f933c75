import { z } from "zod";
import { worstFirst } from "@/server/model/source";
import { sourceView } from "@/server/views/source-view";
import { defineOperation } from "../operation";
import { pageInput, pageOutput, paginate } from "../schemas";
import { filterOf, viewerOf } from "../viewing";

export const listSources = defineOperation({
  summary: "The sources, with how much of each kind could be read",
  role: "viewer",
  effect: "read",
  neverNarrowed: true,
  route: { method: "GET", path: "/sources" },
  input: pageInput.extend({ sort: filterOf(["state"]).describe("With `state`, those that are not ready come first.") }),
  output: pageOutput(
    z.looseObject({ id: z.string(), type: z.string(), state: z.enum(["syncing", "ready", "partial", "failed"]) }),
  ),
  run(context, { sort, ...page }) {
    const viewer = viewerOf(context);
    const sources = sort ? worstFirst(viewer.sources()) : viewer.sources();
    return paginate(sources, page, (status) => sourceView(status, viewer));
  },
});
