import { getCosts } from "./get";
import { listOversized } from "./oversized";
import { exportReport, getReport } from "./report";
import { getSavings, listSavingRuns } from "./savings";

export const costOperations = {
  "costs.get": getCosts,
  "costs.oversized": listOversized,
  "costs.report": getReport,
  "costs.exportReport": exportReport,
  "costs.savings": getSavings,
  "costs.savingRuns": listSavingRuns,
};
