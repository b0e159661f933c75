import { AuditTrail } from "@/server/audit/audit-trail";
import { settingsOf, type Config } from "@/server/config/schema";
import type { Registry } from "@/server/extension-points/registry";
import { AddressBook } from "@/server/integrations/outbox/address-book";
import { Outbox } from "@/server/integrations/outbox/outbox";
import { Webhook } from "@/server/integrations/webhook";
import { InventoryService } from "@/server/inventory-service/inventory-service";
import { Matcher } from "@/server/policies/matcher";
import { recordTexts } from "@/server/policies/texts";
import { startDeadline } from "@/server/questions/delivered";
import { registry as vendors } from "@/server/registry";
import { PlanStore } from "@/server/runs/plan-store";
import { heedPolicyChanges } from "@/server/runs/policy-changes";
import { RunResults } from "@/server/runs/results/run-results";
import { Runner } from "@/server/runs/runner";
import { Runs } from "@/server/runs/runs";
import { openSources } from "@/server/sources";
import type { Source } from "@/server/sources/source";
import { NoteStore } from "@/server/store/note-store";
import { openQueues } from "@/server/store/queues";
import type { Queues } from "@/server/store/queues/queue";
import { Store, type StoreOptions } from "@/server/store/store";
import { Recorder } from "@/server/timeline/recording/recorder";
import { Changes, isChangeTopic } from "./changes";
import { periodicJobs, policyJob, readingJobs } from "./jobs";
import { noteWatches } from "./note-watches";
import type { Runtime } from "./runtime";
import { Scheduler, type PeriodicJob } from "./scheduler";

export interface RuntimeOptions extends StoreOptions {
  config: Config;
  /** The providers and extensions to use, if not those that Unberth ships. */
  registry?: Registry;
  readOnly?: boolean;
  notice?: string;
  /** Beside those that the config names: exports. */
  sources?: Source[];
  /** Beside those that Unberth ships. */
  jobs?: PeriodicJob[];
}

export async function createRuntime(options: RuntimeOptions): Promise<Runtime> {
  const { config, registry = vendors, readOnly = false, notice = null, sources = [], jobs = [] } = options;
  const webhook = config.webhook && (await Webhook.open(config.webhook, config.publicUrl));
  const addressBook = await AddressBook.open(config);
  const store = await Store.open(options);
  const changes = new Changes();
  store.subscribe((topic) => isChangeTopic(topic) && changes.announce(topic));
  const inventoryService: InventoryService = new InventoryService(registry, settingsOf(config), {
    onChange: (what) => changes.announce(what),
    onNotes: (notes) => noteStore.keep(notes),
    beforeLook: () => (store.sharedUrl ? noteStore.refresh() : undefined),
  });
  const noteStore = new NoteStore(store, inventoryService.facts, () => inventoryService.isGivingFirstVerdicts);
  const recorder = new Recorder({ store, noteStore, inventoryService });
  const audit = new AuditTrail(store);
  if (webhook) audit.subscribe((entry) => webhook.hear(entry));
  const outbox = new Outbox({
    store,
    audit,
    addressBook,
    onDelivered: (transaction, about) => startDeadline({ audit, noteStore }, transaction, about),
  });
  const [plans, troubles] = [new PlanStore(store, inventoryService.registry), new Map<string, string>()];
  const runResults = new RunResults(store, plans, inventoryService);
  const services = {
    store,
    audit,
    noteStore,
    inventoryService,
    plans,
    runResults,
    troubles,
    approvals: config.approvals,
    policies: config.policies,
    readOnly,
  };
  // A read-only server leaves unfinished runs to one that may act.
  const runner = readOnly ? null : new Runner(services);

  let queues: Queues | null = null;
  let scheduler: Scheduler | undefined;
  let stopNotingWatches = (): void => {};
  let closed: Promise<void> | undefined;
  const close = async (): Promise<void> => {
    await Promise.all([scheduler?.close(), runner?.close(), outbox.close()]);
    await queues?.close();
    stopNotingWatches();
    await recorder.close();
    await inventoryService.close();
    await noteStore.close();
    await store.close();
  };
  const runs = new Runs(services, runner);
  const runtime = {
    config,
    readOnly,
    notice,
    inventoryService,
    changes,
    store,
    audit,
    noteStore,
    runs,
    outbox,
    matcher: new Matcher(inventoryService, config.policies),
    recorder,
    close: () => (closed ??= close()),
  };
  try {
    // First, or the first verdicts would be given without the volumes' history.
    await noteStore.load();
    stopNotingWatches = noteWatches(runtime);
    for (const source of [...(await openSources(config, registry)), ...sources]) inventoryService.add(source);
    if (runner) {
      await recordTexts(runtime);
      await heedPolicyChanges(services);
      queues = await openQueues(store);
      await runner.start(queues);
      outbox.start(queues);
    }
  } catch (error) {
    await runtime.close();
    throw error;
  }
  const announcements = webhook
    ? [
        {
          name: "announce-findings",
          everyMs: webhook.everyMs,
          run: () => webhook.announceFindings(inventoryService, store),
        },
      ]
    : [];
  const acting = [...periodicJobs, ...(config.policies.length > 0 ? [policyJob] : [])];
  scheduler = new Scheduler(runtime, [...readingJobs, ...(readOnly ? [] : acting), ...announcements, ...jobs]);
  void scheduler.start(queues);
  return runtime;
}
