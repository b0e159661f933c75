import { z } from "zod";
import { rankFindings } from "@/server/views/ranking";
import { sumOfVolumes, tallyOf } from "@/server/views/tally";
import { troubleMap } from "@/server/views/trouble-map";
import { filterVolumes } from "@/server/views/volume-filter";
import { volumeTally } from "@/server/views/volume-groups";
import { defineOperation } from "../operation";
import { viewerOf } from "../viewing";

export const getOverview = defineOperation({
  summary: "The most urgent findings, the totals and a map of where the trouble is",
  role: "viewer",
  effect: "read",
  input: z.object({}),
  run(context) {
    const viewer = viewerOf(context);
    const idle = filterVolumes(viewer, { by: "claim", idle: true });
    return {
      findings: tallyOf(viewer.findings(), ({ bytes }) => bytes),
      volumes: volumeTally(viewer.volumes()),
      heldAndIdle: sumOfVolumes(idle),
      ranked: rankFindings(viewer),
      trouble: troubleMap(viewer),
    };
  },
});
