import { getPolicy } from "./get";
import { listPolicies } from "./list";
import { pausePolicy } from "./pause";
import { listPausedPolicies } from "./paused";
import { resumePolicy } from "./resume";
import { listPolicyRows } from "./rows";

export const policyOperations = {
  "policies.list": listPolicies,
  "policies.get": getPolicy,
  "policies.paused": listPausedPolicies,
  "policies.rows": listPolicyRows,
  "policies.pause": pausePolicy,
  "policies.resume": resumePolicy,
};
