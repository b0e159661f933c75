import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { claim, eventually, namespace, pod, pv } from "@/lab";
import { unusedVolume } from "@/e2e/support/browser-fleet";
import { startFaultProxy } from "@/e2e/support/fault-proxy";
import { labForFile } from "@/e2e/support/lab";
import { databasesForFile } from "@/testing/database";
import { startProduct, type Product, type ProductOptions } from "@/testing/product";

const lab = labForFile();
const [sqlite, postgresql] = [databasesForFile("sqlite"), databasesForFile("postgresql")];

const kubectl = (...args: string[]) =>
  promisify(execFile)(lab.programs.kubectl, args, { env: { HOME: lab.dir, KUBECONFIG: lab.kubeconfig } });
const setPolicy = (name: string, policy: string) =>
  kubectl("patch", "pv", name, "-p", JSON.stringify({ spec: { persistentVolumeReclaimPolicy: policy } }));

/** Resolves once what was there already is on record. */
async function recording(options: ProductOptions) {
  const product = await startProduct(lab, options);
  onTestFinished(() => product.stop());
  await product.runtime.recorder.flush();
  return product;
}

/** The record of the volume with this in one of its names, and its stored events. */
async function historyOf({ runtime: { store, recorder } }: Product, name: string) {
  await recorder.flush();
  const rows = await store.db.volumeRecord.findMany({ where: { words: { contains: name } } });
  const where = { volumeKey: { in: rows.map(({ key }) => key) } };
  const events = await store.db.timelineEvent.findMany({ where, orderBy: [{ at: "asc" }, { id: "asc" }] });
  return {
    records: rows.map((row) => ({ ...row, ...JSON.parse(row.volume), manifests: JSON.parse(row.manifests!) })),
    events: events.map((row) => ({ ...row, ...JSON.parse(row.event) })),
  };
}

const untilHappened = (product: Product, name: string, type: string, kind?: string) =>
  eventually(`${name} to be ${type}`, async () => {
    const history = await historyOf(product, name);
    return history.events.some((event) => event.type === type && (!kind || event.target.kind === kind)) && history;
  });

test("two replicas, one of them read-only, record a life that kubectl ends once, with the real field managers", async () => {
  const database = await postgresql.next();
  const replicas = [await recording(database), await recording({ ...database, readOnly: true })];
  await lab.kube.apply(namespace("shop"), claim("shop/orders", { storageClass: "retain" }));
  const { pv: volume, handle } = await lab.untilBound("shop/orders");
  await lab.kube.create(pod("shop/app", { claims: ["orders"] }));
  await lab.untilReady("shop/app");
  await kubectl("-n", "shop", "patch", "pvc", "orders", "-p", '{"spec":{"resources":{"requests":{"storage":"5Gi"}}}}');
  await setPolicy(volume.metadata.name, "Delete");
  await kubectl("-n", "shop", "label", "pvc", "orders", "last=label");
  await kubectl("-n", "shop", "delete", "pod", "app");
  await untilHappened(replicas[0], "shop/orders", "detached");
  await kubectl("-n", "shop", "delete", "pvc", "orders");
  await lab.kube.untilGone("PersistentVolume", volume.metadata.name);
  for (const { runtime } of replicas)
    await eventually("the PV to be dropped", () => runtime.inventoryService.findingsCache.volumes().length === 0);

  await replicas[1].runtime.recorder.flush();
  const { records, events } = await historyOf(replicas[0], handle);
  const lines = events.map(({ type, target, manager }) => [type, target.kind, manager].filter(Boolean).join(" "));
  expect(lines.toSorted()).toEqual([
    "attached PersistentVolume",
    "bound PersistentVolumeClaim kube-controller-manager",
    expect.stringMatching(/^created PersistentVolume \S+$/),
    expect.stringMatching(/^created PersistentVolumeClaim \S+$/),
    "deleted PersistentVolume",
    "deleted PersistentVolumeClaim",
    "detached PersistentVolume",
    "first-mounted PersistentVolumeClaim",
    "policy-changed PersistentVolume kubectl-patch",
    "released PersistentVolume kube-controller-manager",
    "resize-requested PersistentVolumeClaim kubectl-patch",
    "unmounted PersistentVolumeClaim",
  ]);
  expect(events.filter(({ notBefore, namespace: place }) => notBefore || place !== "shop")).toEqual([]);
  expect(records).toMatchObject([{ diskId: handle, deletedAt: expect.any(Number), reclaimPolicy: "Delete" }]);
  const { claim: last } = records[0].manifests;
  expect(last).toMatchObject({
    partial: false,
    manifest: { kind: "PersistentVolumeClaim", metadata: { labels: { last: "label" } } },
  });
  expect(last.manifest.metadata).not.toHaveProperty("managedFields");
  expect(await replicas[0].runtime.store.db.auditEntry.count()).toBe(0);
});

test("a restart records what changed while it was off, and nothing else", async () => {
  const nfs = {
    ...pv("on-nfs"),
    spec: { ...pv("on-nfs").spec, csi: undefined, nfs: { server: "filer", path: "/a" }, mountOptions: ["hard"] },
  };
  await lab.kube.apply(nfs, pv("patched"), pv("untouched"));
  const database = await sqlite.next();
  const first = await recording(database);
  expect(await first.runtime.store.db.timelineEvent.count()).toBe(0);
  const stoppedAt = Date.now();
  await first.stop();
  await Promise.all([kubectl("delete", "pv", "on-nfs"), setPolicy("patched", "Delete")]);

  const second = await recording(database);
  const [deleted, patched] = [await historyOf(second, "filer:/a"), await historyOf(second, "patched")];
  expect([...deleted.events, ...patched.events]).toMatchObject([
    { type: "deleted" },
    { type: "policy-changed", manager: "kubectl-patch" },
  ]);
  expect(deleted.events[0].notBefore).toBeGreaterThanOrEqual(stoppedAt);
  expect(deleted.events[0].notBefore).toBeLessThan(deleted.events[0].at);
  expect(deleted.records[0].manifests.pv).toMatchObject({
    partial: true,
    manifest: { spec: { nfs: nfs.spec.nfs, mountOptions: ["hard"] } },
  });
  expect(await second.runtime.store.db.timelineEvent.count()).toBe(2);
  await second.untilFinding({ rule: "retained-pv-deleted", verdict: "unknown" });
});

test("a re-list after a broken watch records what the watch missed, and nothing else", async () => {
  await lab.kube.apply(pv("missed"), pv("bystander"));
  const proxy = await startFaultProxy(lab);
  onTestFinished(proxy.stop);
  const product = await recording({ config: { clusters: [{ kubeconfig: proxy.kubeconfig }] } });
  const watchOfPvs = /\/persistentvolumes\?.*watch=true/;
  await eventually("the PV watch", () => proxy.stall(watchOfPvs) > 0);
  await kubectl("delete", "pv", "missed");
  const expired = proxy.inject(({ url }) => watchOfPvs.test(url), 410);
  const { sources } = product.runtime.inventoryService as any;
  await Promise.all([sources.get(lab.name).onDemand.renewWatches(), expired]);

  const { events } = await untilHappened(product, "missed", "deleted");
  expect(events).toMatchObject([{ type: "deleted", notBefore: expect.any(Number) }]);
  expect((await historyOf(product, "bystander")).events).toEqual([]);
});

test("a quarantine and a restore stay one volume", async () => {
  const product = await recording({});
  const { name, handle } = await unusedVolume(lab, "bin/reports");
  await product.untilOrphan("bin/reports");
  await product.carryOut("quarantine", product.ref("PersistentVolumeClaim", "bin/reports"));
  await product.carryOut("restore-volume", product.ref("PersistentVolume", name));
  const { claim: restored } = await lab.untilBound("bin/reports");

  const expected = [
    "bound",
    "bound",
    "created",
    "created",
    "created",
    "deleted",
    "policy-changed",
    "policy-changed",
    "released",
  ];
  const types = async () => (await historyOf(product, "bin/reports")).events.map(({ type }) => type).toSorted();
  await expect.poll(types).toEqual(expected);
  const { records, events } = await historyOf(product, "bin/reports");
  expect(records).toMatchObject([{ diskId: handle, deletedAt: null, claim: { uid: restored.metadata.uid } }]);
  expect(events.filter(({ type }) => type === "policy-changed")).toMatchObject([
    { to: "Retain", manager: "unberth" },
    { to: "Delete", manager: "unberth" },
  ]);
});
