import { randomUUID } from "node:crypto";
import { Fault } from "@/server/model/fault";
import type { JsonObject } from "@/server/model/json";
import { SYSTEM_PRINCIPAL, type Grant, type Principal } from "@/server/model/principal";
import { withGroup, type DraftRequest } from "@/server/playbooks/draft";
import { makePlan } from "@/server/playbooks/make-plan";
import type { StoppedRun } from "@/server/playbooks/playbook";
import { applyPlan, type Alongside, type Consent } from "./apply";
import { approveRun } from "./approvals";
import { asLookedUp, chainNamespaces, missingRole, placeOf, scopesOf, refsIn, requireRoleIn } from "./auth-scopes";
import { withReach } from "./plan-reach";
import type { StoredPlan } from "./plan-store";
import { remainderOf } from "./replan";
import { planFor, principalOf, runFor, type RunRow } from "./run-record";
import type { Runner } from "./runner";
import type { Services } from "./services";
import { beyondConsent, type StandingConsent } from "./standing-consent";

interface Unattended {
  options: JsonObject;
  reason: string;
  /** What someone who called at that time may do today. */
  grantsNow: (principal: Principal, calledAt: number) => Promise<Grant[]>;
}

/** Plans, and the ways into a run. */
export class Runs {
  private readonly startedAt = Date.now();

  constructor(
    readonly services: Services,
    private readonly runner: Runner | null,
  ) {}

  async plan(principal: Principal, order: DraftRequest): Promise<StoredPlan> {
    const { inventoryService, plans } = this.services;
    await inventoryService.catchUp();
    const inventory = inventoryService.inventory(order.target.source);
    // Before planning too, since a planner's errors tell what exists.
    const named = [order.target, ...refsIn(order.options)].map((ref) =>
      asLookedUp(withGroup(ref, inventory), inventory),
    );
    const known = chainNamespaces(named, inventory);
    requireRoleIn(
      principal,
      "operator",
      named.map((ref) => placeOf(ref, known)),
    );

    const request = { id: randomUUID(), ...order };
    const drafted = await inventoryService.answer((current) => makePlan(request, current), order.target.source);
    const { plan, namespaces } = withReach(drafted, { named, known }, inventoryService.findingsCache, inventory);
    requireRoleIn(principal, "operator", scopesOf(plan, namespaces));
    return plans.put(plan, namespaces, principal);
  }

  async replan(principal: Principal, runId: string): Promise<StoredPlan> {
    const stopped = await this.stoppedRun(principal, runId);
    return this.plan(principal, remainderOf(stopped, this.services.inventoryService.inventory()));
  }

  /** A plan for what a stopped run left goes on being one, until it has had a run of its own. */
  async revise(principal: Principal, planId: string, changes: JsonObject): Promise<StoredPlan> {
    const { playbook, target, options, continues } = (await planFor(this.services, principal, planId)).plan;
    const pending = continues && (await this.services.store.db.run.count({ where: { planId } })) === 0;
    const stopped = pending ? await this.stoppedRun(principal, continues) : undefined;
    return this.plan(principal, { playbook, target, options: { ...options, ...changes }, stopped });
  }

  async apply(principal: Principal, stored: StoredPlan, consent: Consent, alongside?: Alongside): Promise<RunRow> {
    const run = await applyPlan(this.services, principal, stored, consent, alongside);
    if (run.status === "running") this.runner?.dispatch(run.id);
    return run;
  }

  async approve(principal: Principal, runId: string, planHash: string): Promise<void> {
    await approveRun(this.services, principal, runId, planHash);
    this.runner?.dispatch(runId);
  }

  /**
   * For what a person agreed to beforehand. It runs with the grants that they have today and Unberth's credentials,
   * and counts as their plan. A freeze, approvals and every check hold as for anyone. Throws `forbidden` where the
   * consent or the grants fall short.
   */
  async planAndApply(consent: StandingConsent, { options, reason, grantsNow }: Unattended): Promise<RunRow> {
    const { planId, playbook, target } = consent;
    const { store, plans } = this.services;
    const run = await store.db.run.findUnique({ where: { planId } });
    // One that was rejected, or still waits for approval, has agreed to nothing.
    const ran = run && (await store.db.runStep.count({ where: { runId: run.id, status: "done" } })) > 0;
    const given = ran ? await plans.get(planId) : null;
    if (!run || !given) throw new Fault("forbidden", `Nobody is on record as having carried out plan ${planId}.`);
    const person = principalOf(run);
    const grants = await grantsNow(person, run.startedAt);
    const principal = {
      ...SYSTEM_PRINCIPAL,
      id: person.id,
      name: `${SYSTEM_PRINCIPAL.name} for ${person.name}`,
      grants,
    };
    const missing = missingRole(principal, "operator", given.places);
    if (missing) throw new Fault("forbidden", `${person.name}, who ordered it, may no longer do so. ${missing}`);

    const stored = await this.plan(principal, { playbook, target, options });
    const beyond = beyondConsent(stored.plan, consent, given.plan);
    if (beyond) throw new Fault("forbidden", beyond);
    return this.apply(principal, stored, { consentedIn: planId, reason });
  }

  private async stoppedRun(principal: Principal, runId: string): Promise<StoppedRun> {
    const { run, stored } = await runFor(this.services, principal, runId);
    if (!["failed", "stale", "cancelled"].includes(run.status))
      throw new Fault("conflict", `Only a run that has stopped short can be planned again. This one is ${run.status}.`);
    const { store, runResults } = this.services;
    const rows = await store.db.runStep.findMany({
      where: { runId, OR: [{ status: "done" }, { settled: { gt: 0 } }] },
      select: { stepId: true, status: true, startedAt: true, endedAt: true },
    });
    const done = new Set(rows.flatMap(({ stepId, status }) => (status === "done" ? stepId : [])));
    const times = new Map(
      rows.map(({ stepId, startedAt, endedAt }) => [
        stepId,
        { startedAt: startedAt ?? run.startedAt, doneAt: done.has(stepId) ? endedAt : null },
      ]),
    );
    const storage = (await runResults.itemsOf(run)).flatMap((item) => item.storage);
    const freed = new Set(storage.flatMap((each) => (each.freed ? each.links.flatMap(({ uid }) => uid ?? []) : [])));
    return {
      plan: stored.plan,
      status: run.status,
      unfinished: stored.plan.steps.filter(({ id }) => !done.has(id)),
      history: { runId, times, freed, watchedSince: this.startedAt },
    };
  }
}
