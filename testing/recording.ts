import { onTestFinished, vi } from "vitest";
import { InventoryService } from "@/server/inventory-service/inventory-service";
import { Disks } from "@/server/model/cloud";
import type { Coverage, Kind } from "@/server/model/fact";
import { groupOf } from "@/server/model/kubernetes/object";
import { kindId } from "@/server/model/ref";
import { DEFAULT_SETTINGS } from "@/server/model/settings";
import { registry } from "@/server/registry";
import { withWriters } from "@/server/sources/kubernetes/managed-fields";
import { toFact } from "@/server/sources/kubernetes/prune";
import { withoutSecrets } from "@/server/sources/kubernetes/redact";
import { NoteStore } from "@/server/store/note-store";
import { Store, type StoreOptions } from "@/server/store/store";
import { Recorder } from "@/server/timeline/recording/recorder";
import { LONG_AGO, NOW, uidOf, withFields } from "./world";

const OWNERS = { label: "team", annotation: "team", tag: "team", requireRelease: false };

/** Stops `Date` at `NOW` for the test. Returns the way to move it on, which gives the new time. */
export function stoppedClock() {
  vi.useFakeTimers({ toFake: ["Date"], now: NOW });
  onTestFinished(() => void vi.useRealTimers());
  return (ms: number) => (vi.setSystemTime(Date.now() + ms), Date.now());
}

let version = 0;

/** As the API server would hand it out next. */
export function stamped(object: any) {
  const metadata = { creationTimestamp: LONG_AGO, ...object.metadata, uid: uidOf(object) };
  return JSON.parse(JSON.stringify({ ...object, metadata: { ...metadata, resourceVersion: String(++version) } }));
}

/** With `managedFields` that give each manager these dotted paths. */
export function managed(object: any, owners: Record<string, string[]>) {
  const managedFields = Object.entries(owners).flatMap(([manager, paths]) =>
    paths.map((path) => ({
      manager,
      fieldsV1: path.split(".").reduceRight((below, key) => ({ [`f:${key}`]: below }), {}),
    })),
  );
  return withFields(object, { metadata: { managedFields } });
}

export function diskOf(name: string, fields = {}) {
  const disk = { source: "aws", provider: "aws", kind: "Disk", name, uid: name, createdAt: Date.parse(LONG_AGO) };
  const blank = { displayName: null, description: null, type: null, region: null, zone: null, detachedAt: null };
  return { ...disk, ...blank, bytes: 10 * 2 ** 30, state: "available", attachments: [], tags: {}, ...fields };
}

/** A recorder on a real store, fed by hand as the cluster "lab" and the cloud "aws" would feed it. */
export async function startRecording(
  database: StoreOptions | Store,
  objects: any[] = [],
  { disks, ...info }: any = {},
) {
  const store = database instanceof Store ? database : await Store.open(database);
  const inventoryService = new InventoryService(registry, { ...DEFAULT_SETTINGS, owners: OWNERS });
  const { facts } = inventoryService;
  const noteStore = new NoteStore(store, facts);
  const recorder = new Recorder({ store, noteStore, inventoryService });
  const kindOf = (object: any) => facts.kindById(kindId({ kind: object.kind, group: groupOf(object.apiVersion) }))!;
  const versioned = (object: any) => (object.metadata.resourceVersion ? object : stamped(object));
  const factOf = (raw: any) =>
    withWriters(toFact("lab", kindOf(raw), raw.apiVersion, structuredClone(raw)), raw.metadata);
  const watched = (raw: any) => ({
    resourceVersion: raw.metadata.resourceVersion,
    manifest: () => withoutSecrets(raw),
  });
  const kindsOf = (system: string) => facts.allKinds().filter((kind) => kind.system === system);
  let stopped: Promise<void> | undefined;

  const recording = {
    store,
    facts,
    recorder,
    inventoryService,
    /** Watch events. */
    put(...changed: any[]) {
      for (const raw of changed.map(versioned)) facts.put(factOf(raw), watched(raw));
    },
    remove(...deleted: any[]) {
      for (const raw of deleted.map(versioned))
        facts.remove("lab", kindOf(raw), raw.metadata.namespace, raw.metadata.name, watched(raw));
    },
    /** A list of every kind. */
    list(all: any[]) {
      const listed = all.flat().map(versioned).map(factOf);
      for (const kind of kindsOf("kubernetes"))
        facts.replace(
          "lab",
          kind,
          listed.filter((fact) => kindId(fact) === kind.id),
        );
    },
    cover(coverage: Coverage, kinds: Kind[] = kindsOf("kubernetes")) {
      for (const kind of kinds) facts.setCoverage("lab", kind, coverage);
    },
    describe(news: object = {}) {
      const base = { id: "lab", type: "kubernetes", system: "kubernetes", live: true, realm: "main" } as const;
      facts.describe({ ...base, identity: "cluster-uid", details: {}, ...news });
    },
    poll(all: any[], coverage: Coverage = { state: "complete" }, details = { region: "eu-west-1" }) {
      facts.markRead("aws", Date.now());
      facts.describe({ id: "aws", type: "aws", system: "cloud", live: true, realm: "main", details });
      facts.replace("aws", Disks, all);
      for (const kind of kindsOf("cloud")) facts.setCoverage("aws", kind, coverage);
    },
    async flush() {
      await inventoryService.catchUp();
      await recorder.flush();
    },
    async events() {
      await recording.flush();
      const rows = await store.db.timelineEvent.findMany({ orderBy: [{ at: "asc" }, { id: "asc" }] });
      return rows.map(({ event, ...row }) => ({ ...row, ...JSON.parse(event) }));
    },
    /** One "type target" for each event. */
    lines: async () => (await recording.events()).map(({ type, target }) => `${type} ${target.name}`),
    async records() {
      await recording.flush();
      const rows = await store.db.volumeRecord.findMany({ orderBy: { key: "asc" } });
      return rows.map((row) => ({ ...row, ...JSON.parse(row.volume), manifests: JSON.parse(row.manifests!) }));
    },
    stop: () =>
      (stopped ??= (async () => {
        await recorder.close();
        await Promise.all([inventoryService.close(), noteStore.close()]);
        if (store !== database) await store.close();
      })()),
  };
  onTestFinished(recording.stop);
  const { unread = [], coverage = { state: "complete" }, ...described } = info;
  await noteStore.load();
  recording.describe(described);
  recording.list(objects);
  recording.cover({ state: "forbidden", reason: "Forbidden." }, unread);
  recording.cover(
    coverage,
    kindsOf("kubernetes").filter((kind) => !unread.includes(kind) && kind.namespaced),
  );
  recording.cover(
    { state: "complete" },
    kindsOf("kubernetes").filter((kind) => !unread.includes(kind) && !kind.namespaced),
  );
  if (disks) recording.poll(disks);
  await recording.flush();
  return recording;
}
