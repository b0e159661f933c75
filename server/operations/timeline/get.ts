import { z } from "zod";
import { lastManifestsOf } from "@/server/timeline/read/manifests";
import { recordedVolume } from "@/server/views/recorded-volume";
import { defineOperation } from "../operation";
import { viewerOf } from "../viewing";
import { historyOf, noSuchVolume } from "./history-of";
import { pageId, volumeOutput } from "./schemas";

export const getRecordedVolume = defineOperation({
  summary: "What is on record of one volume: its names, how it went, and its last manifests",
  role: "viewer",
  effect: "read",
  route: { method: "GET", path: "/timeline/volume" },
  input: z.object({ id: pageId }),
  output: volumeOutput,
  async run(context, { id }) {
    const history = await historyOf(context, id);
    const { volume } = history;
    if (!volume) throw noSuchVolume();
    const manifests = await lastManifestsOf(context.runtime.store.db, context.principal, volume);
    return { ...recordedVolume(volume, history, viewerOf(context)), manifests };
  },
});
