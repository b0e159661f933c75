import { callAction } from "@/components/data/client";
import { applyPlan, createPlan } from "@/server/actions/plans";
import { cancelRun } from "@/server/actions/runs";
import type { PlanLink } from "@/server/model/finding";
import { hasEnded } from "@/server/model/run";
import { SECOND } from "@/server/model/words";
import { watchRun } from "./watch-run";

/** Time for a helper pod to start and to look. Whoever waits would by then rather have the plan as it is. */
const PATIENCE_MS = 45 * SECOND;

async function endsInTime(id: string): Promise<boolean> {
  const until = Date.now() + PATIENCE_MS;
  return hasEnded(await watchRun(id, () => Date.now() < until));
}

async function look(link: PlanLink, reason: string): Promise<void> {
  const plan = await callAction(createPlan, { ...link, limit: 1 });
  const asks = plan.needsApproval || plan.destroysData || plan.confirmations.length > 0;
  if (plan.blockers.length > 0 || plan.cannotApply || asks) return;
  const { id } = await callAction(applyPlan, { id: plan.id, confirmations: {}, reason });
  if (await endsInTime(id)) return;
  // It holds the locks that the plan will need.
  await callAction(cancelRun, { id });
  await endsInTime(id);
}

/** Runs a plan's `lookFirst`. A look that fails is no error, since the plan then says what it does not know. */
export async function lookFirst(links: readonly PlanLink[], title: string): Promise<void> {
  await Promise.allSettled(links.map((link) => look(link, `A look before planning: ${title}.`)));
}
