import { z } from "zod";
import { searchFindings, searchVolumes } from "@/server/views/volume-search";
import { defineOperation } from "../operation";
import { viewerOf } from "../viewing";

export const find = defineOperation({
  summary: "Finds volumes by PVC, PV, disk id, pod, node or actor, and findings by their subject, pod or workload",
  role: "viewer",
  effect: "read",
  input: z.object({ q: z.string().trim().min(1).max(2048) }),
  run(context, { q }) {
    const viewer = viewerOf(context);
    return { ...searchVolumes(viewer, q), findings: searchFindings(viewer, q) };
  },
});
