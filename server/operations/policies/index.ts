import { listPolicies } from "./list";
import { pausePolicy } from "./pause";
import { resumePolicy } from "./resume";
import { listPolicyRows } from "./rows";

export const policyOperations = {
  "policies.list": listPolicies,
  "policies.rows": listPolicyRows,
  "policies.pause": pausePolicy,
  "policies.resume": resumePolicy,
};
