import { listVolumes } from "@/server/timeline/read/list-volumes";
import { defineOperation } from "../operation";
import { pageInput, pageOutput } from "../schemas";
import { timelineFilter, volumeOutput } from "./schemas";

export const listRecordedVolumes = defineOperation({
  summary: "The volumes that the timeline knows, present or deleted",
  role: "viewer",
  effect: "read",
  route: { method: "GET", path: "/timeline/volumes" },
  input: timelineFilter.extend(pageInput.shape),
  output: pageOutput(volumeOutput),
  run: ({ runtime, principal, only }, request) => listVolumes(runtime.store.db, principal, { ...request, only }),
});
