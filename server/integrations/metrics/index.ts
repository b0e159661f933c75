import { Gauge, Registry } from "prom-client";
import { headOf } from "@/server/audit/audit-trail";
import type { InventoryService } from "@/server/inventory-service/inventory-service";
import { FINDING_VERDICTS, VERDICTS } from "@/server/model/finding";
import type { Policy } from "@/server/model/policy";
import { ITEM_STATES, sumOfStorage } from "@/server/model/result";
import { totalOf } from "@/server/runs/results/result";
import { endedRuns, type EndedRun } from "@/server/runs/results/savings";
import type { Services } from "@/server/runs/services";
import { ENDED_UNKNOWN } from "@/server/runs/unknown-outcomes";
import type { Store } from "@/server/store/store";
import type { MakeGauge } from "./gauge";
import { addOwners } from "./owners";
import { addMessages, addPolicies, addQuestions } from "./waiting";

export const METRICS_CONTENT_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

/** Returns the sources that it gave counts for. */
function addStorage(gauge: MakeGauge, inventoryService: InventoryService): Set<string> {
  const up = gauge("source_up", "1 when the source was read in full.", "source", "type");
  const age = gauge(
    "source_age_seconds",
    "Time since a live source last showed that our copy is current.",
    "source",
    "type",
  );
  const volumes = gauge("volumes", "Volumes by verdict.", "source", "verdict");
  const findings = gauge("findings", "Findings by verdict.", "source", "verdict");
  const bytes = gauge("orphan_bytes", "Capacity of orphans.", "source");
  const cost = gauge("orphan_monthly_cost", "Estimated cost a month of the orphans that have a price.", "source");

  const judged = new Set<string>();
  for (const { id: source, type, state, readAt, live, fellBack } of inventoryService.statuses()) {
    if (!live) continue;
    // A deployment that has lost its ClusterRole falls back too, and its alerts would all go quiet.
    up.set({ source, type }, Number(state === "ready" && !fellBack));
    if (readAt !== null) age.set({ source, type }, (Date.now() - readAt) / 1000);
    // A source that has not been read has no counts, rather than counts of zero.
    if (state === "syncing" || state === "failed") continue;
    judged.add(source);
    bytes.set({ source }, 0);
    for (const verdict of VERDICTS) volumes.set({ source, verdict }, 0);
    for (const verdict of FINDING_VERDICTS) findings.set({ source, verdict }, 0);
  }
  for (const { volume, verdict } of inventoryService.findingsCache.volumes())
    if (judged.has(volume.head.source)) volumes.inc({ source: volume.head.source, verdict });
  for (const {
    subject: { source },
    verdict,
    ...finding
  } of inventoryService.findingsCache.findings()) {
    if (!judged.has(source)) continue;
    findings.inc({ source, verdict });
    if (verdict !== "orphan") continue;
    bytes.inc({ source }, finding.bytes ?? 0);
    if (finding.monthlyCost !== null) cost.inc({ source }, finding.monthlyCost);
  }
  return judged;
}

async function addRuns(gauge: MakeGauge, { db }: Store): Promise<void> {
  const runs = gauge("runs", "Runs on record, by status.", "status");
  for (const status of ["running", "waiting", "succeeded", "failed", "stale", "cancelled"])
    runs.set({ status }, await db.run.count({ where: { status } }));
  gauge("approvals_waiting", "Runs that wait for a second person.").set(
    await db.run.count({ where: { status: "waiting", waitingFor: "approval" } }),
  );
  gauge("unknown_outcomes", "Steps on record that ended with an act sent, and not seen to succeed or fail.").set(
    await db.auditEntry.count({ where: ENDED_UNKNOWN }),
  );
  gauge("audit_sequence", "The number of the last audit entry. It never falls.").set((await headOf(db)).sequence);
}

function addResults(gauge: MakeGauge, runs: readonly EndedRun[]): void {
  const { items } = totalOf(runs.flatMap((run) => run.items));
  const byState = gauge("run_items", "Items of the runs that have ended, by how far they got.", "state");
  for (const state of ITEM_STATES) byState.set({ state }, items[state]);
  const saved = sumOfStorage(runs.flatMap((run) => run.saved));
  gauge("saved_bytes", "Capacity that runs were seen to free.").set(saved.bytes);
  gauge("saved_monthly_cost", "Estimated cost a month of what runs were seen to free.").set(saved.monthlyCost ?? 0);
}

/** Worked out on each scrape, so there is no second copy of the counts to keep true. */
export async function renderMetrics(services: Services, policies: readonly Policy[]): Promise<string> {
  const registry = new Registry();
  const gauge: MakeGauge = (name, help, ...labelNames) =>
    new Gauge({ name: `unberth_${name}`, help, labelNames, registers: [registry] });
  const { inventoryService, store } = services;
  const { findingsCache, settings } = inventoryService;
  const runs = await endedRuns(services);
  const judged = addStorage(gauge, inventoryService);
  addOwners(gauge, {
    volumes: findingsCache.volumes().filter(({ volume }) => judged.has(volume.head.source)),
    orphans: findingsCache
      .findings()
      .filter(({ verdict, subject }) => verdict === "orphan" && judged.has(subject.source)),
    saved: runs.flatMap((run) => run.saved),
    named: settings.owners.names ?? [],
  });
  await addRuns(gauge, store);
  addResults(gauge, runs);
  addPolicies(gauge, policies, inventoryService.inventory());
  await addQuestions(gauge, store.db, Date.now());
  await addMessages(gauge, store.db, Date.now());
  return registry.metrics();
}
