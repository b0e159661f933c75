import { z } from "zod";
import { METRICS_CONTENT_TYPE, renderMetrics } from "@/server/integrations/metrics";
import { Fault } from "@/server/model/fault";
import { hasRoleEverywhere } from "@/server/model/principal";
import { defineOperation, Download } from "../operation";

const getMetrics = defineOperation({
  summary: "Prometheus metrics. Also at /metrics",
  role: "viewer",
  effect: "read",
  route: { method: "GET", path: "/metrics" },
  input: z.object({}),
  async run({ runtime, principal }) {
    if (!hasRoleEverywhere(principal, "viewer"))
      throw new Fault("forbidden", "Metrics cover every source, so they need the viewer role with no limit.");
    return new Download(
      "metrics.txt",
      METRICS_CONTENT_TYPE,
      await renderMetrics(runtime.runs.services, runtime.config.policies),
    );
  },
});

export const metricOperations = { "metrics.get": getMetrics };
