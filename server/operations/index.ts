import type { z } from "zod";
import { datasetOperations } from "@/server/extensions/fluid/operations";
import { actorOperations } from "@/server/extensions/substrate/operations";
import { classOperations } from "@/server/extensions/volume-attributes-class/operations";
import { auditOperations } from "./audit";
import { binOperations } from "./bin";
import { costOperations } from "./costs";
import { demoOperations } from "./demo";
import { findingOperations } from "./findings";
import { freezeOperations } from "./freeze";
import { importOperations } from "./imports";
import { maintenanceOperations } from "./maintenance";
import { messageOperations } from "./messages";
import { metricOperations } from "./metrics";
import type { Operation } from "./operation";
import { overviewOperations } from "./overview";
import { planOperations } from "./plans";
import { policyOperations } from "./policies";
import { questionOperations } from "./questions";
import { runOperations } from "./runs";
import { searchOperations } from "./search";
import { sessionOperations } from "./session";
import { sourceOperations } from "./sources";
import { timelineOperations } from "./timeline";
import { tokenOperations } from "./tokens";
import { volumeOperations } from "./volumes";

export const operations = {
  ...sessionOperations,
  ...sourceOperations,
  ...importOperations,
  ...volumeOperations,
  ...findingOperations,
  ...overviewOperations,
  ...classOperations,
  ...searchOperations,
  ...costOperations,
  ...maintenanceOperations,
  ...datasetOperations,
  ...binOperations,
  ...planOperations,
  ...runOperations,
  ...questionOperations,
  ...messageOperations,
  ...policyOperations,
  ...timelineOperations,
  ...auditOperations,
  ...freezeOperations,
  ...tokenOperations,
  ...metricOperations,
  ...demoOperations,
  ...actorOperations,
} satisfies Record<string, Operation>;

export type OperationName = keyof typeof operations;
export type InputOf<Name extends OperationName> = z.input<(typeof operations)[Name]["input"]>;
export type OutputOf<Name extends OperationName> = Awaited<ReturnType<(typeof operations)[Name]["run"]>>;
