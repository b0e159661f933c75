import type { Step } from "@/server/model/plan";
import { isUnwantedInSight } from "./parts/unseen";
import { isUnwanted } from "./parts/volume-checks";

/** After any other act, a volume's idle time may show the plan's own work: a copy, a release or a detach. */
const QUIET_ACTS = ["remember", "patch"];

const LOOKS = [isUnwanted.type, isUnwantedInSight.type];

/** Tells each look at a volume when its plan was made, and what a policy asks, so that no planner can leave idle time out. */
export function withDatedChecks(steps: readonly Step[], asOf: number, idleForMs?: number): Step[] {
  const disturbedLanes = new Set<string>();
  return steps.map((step) => {
    const disturbed = disturbedLanes.has(step.lane);
    if (step.select || step.repair || (step.act && !QUIET_ACTS.includes(step.act.type))) disturbedLanes.add(step.lane);
    const dates = { asOf, disturbed, ...(idleForMs !== undefined && { idleForMs }) };
    const preconditions = step.preconditions.map((check) =>
      LOOKS.includes(check.type) ? { ...check, args: { ...check.args, ...dates } } : check,
    );
    return { ...step, preconditions };
  });
}
