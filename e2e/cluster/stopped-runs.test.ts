import { afterAll, expect, test } from "vitest";
import { joinedClaim } from "@/e2e/crash/magnum";
import { eventually, namespace } from "@/lab";
import { startFaultProxy, type FaultProxy, type Seen } from "@/e2e/support/fault-proxy";
import { labForFile } from "@/e2e/support/lab";
import { BARE_LAB, onMagnum, type Magnum } from "@/e2e/support/magnum";
import { productForFile } from "@/testing/product";
import { person } from "@/testing/run-bench";
import { GIB } from "@/server/model/words";

const lab = labForFile(BARE_LAB);
let proxy: FaultProxy, magnum: Magnum;
const product = productForFile(lab, async () => {
  [proxy, magnum] = [await startFaultProxy(lab), await onMagnum(lab)];
  await lab.kube.apply(namespace("shop"));
  return { config: { ...magnum.config, clusters: [{ kubeconfig: proxy.kubeconfig }] } };
});
afterAll(() => (proxy.stop(), magnum.stop()));

const deletes = (name: string) => (seen: Seen) => seen.method === "DELETE" && seen.url.includes(`claims/${name}`);
const saved = async () => (await product.call("costs.savings", {})).total.bytes / GIB;
const pvOf = async (name: string) => {
  const { metadata, spec } = (await lab.kube.get("PersistentVolume", name))!;
  const marks = Object.keys(metadata.annotations ?? {}).filter((key) => key.startsWith("unberth.io/"));
  return [marks, spec.persistentVolumeReclaimPolicy];
};

test("a quarantine whose delete is denied leaves the PV as it was, with no order to purge", async () => {
  const { ref, name } = await joinedClaim(lab, product, "shop/denied");
  const allow = proxy.keep(deletes("denied"), 403);
  const plan = await product.plan("quarantine", ref, { purge: true });
  const failed = await product.untilRun(await product.apply(plan));
  expect(await pvOf(name)).toEqual([[], "Delete"]);
  expect(failed).toMatchObject({ status: "failed", message: expect.stringContaining(`PV ${name} were taken back`) });
  expect(await product.all("/audit", { run: failed.id, action: "act.remember" })).toEqual([]);

  allow();
  const again = async () => product.apply(await product.call("runs.replan", { id: failed.id }));
  await product.untilRun(await eventually("a new run", again), ({ status }) => status === "succeeded");
  expect((await lab.kube.get("PersistentVolume", name))!.metadata.annotations).toMatchObject({
    "unberth.io/saved-policy": "Delete",
  });
});

test("a batch that stops reports what it freed, and its rest is finished with the same copy", async () => {
  const [goes, stays] = await Promise.all(["goes", "stays"].map((name) => joinedClaim(lab, product, `shop/${name}`)));
  const items = [goes, stays].map(({ ref }) => ({ playbook: "delete-orphan", target: ref }));
  void proxy.inject(deletes("stays"), 422);
  const { id } = await product.untilRun(await product.apply(await product.plan("batch", goes.ref, { items })));
  const result = { items: { done: 1, partlyDone: 1, untouched: 0 }, freed: { bytes: GIB } };
  expect([await saved(), (await product.all("/runs"))[0]]).toMatchObject([1, result]);
  expect((await product.all("/audit", { run: id, action: "run.finish" }))[0].after).toMatchObject(result);
  expect((await product.call("metrics.get", {})).body).toContain(`unberth_saved_bytes ${GIB}\n`);
  expect(await product.call("runs.items", { id, state: "partlyDone" })).toMatchObject({
    items: [{ name: "PVC shop/stays", at: { status: "failed", note: "Injected 422." } }],
  });
  const outsider = product.as(person("outsider", { namespaces: ["other"] }));
  await expect(outsider.call("runs.items", { id })).rejects.toMatchObject({ code: "not-found" });
  expect((await outsider.call("costs.savings", {})).total.bytes).toBe(0);

  await eventually("both copies to be listed", async () => (await product.all("/safety-copies")).length === 2);
  const rest = await product.call("runs.replan", { id });
  const without = await product.call("plans.revise", { id: rest.id, options: { safetyCopy: false } });
  const revised: any = await product.call("plans.revise", { id: without.id, options: { safetyCopy: true } });
  expect(revised.steps[0].title).toBe("Use the last run's safety copy of PVC shop/stays");
  await product.untilRun(await product.apply(revised), ({ status }) => status === "succeeded");
  expect([magnum.cloud.copies.size, magnum.cloud.disks.has(stays.handle), await saved()]).toEqual([2, false, 2]);
});

test("a delete that finishes after its run was cancelled counts once it is seen", async () => {
  const { ref, name, handle } = await joinedClaim(lab, product, "shop/late");
  const hold = (finalizers: string[] | null) => lab.kube.patch("PersistentVolume", name, { metadata: { finalizers } });
  void proxy.inject(deletes("late"), async () => (await hold(["example.test/hold"]), "pass"));
  const before = await saved();
  const run = await product.apply(await product.plan("delete-orphan", ref, { safetyCopy: false }));
  await product.untilRun(run, ({ steps }) => steps[1].status === "waiting");
  await product.call("runs.cancel", { id: run.id });
  expect(await product.untilRun(run)).toMatchObject({ freed: { bytes: 0 }, beingFreed: { bytes: GIB } });
  expect(await saved()).toBe(before);

  await hold(null);
  await eventually("it to count", async () => (await saved()) === before + 1);
  expect(magnum.cloud.disks.has(handle)).toBe(false);
  expect(await product.call("runs.get", run)).toMatchObject({ items: { done: 1 }, freed: { bytes: GIB } });
});

test("a delete that a later run calls off with Retain frees nothing", async () => {
  const { ref, name, handle } = await joinedClaim(lab, product, "shop/spared");
  const finalizers = ["example.test/hold"];
  const hold = () => lab.kube.patch("PersistentVolumeClaim", "shop/spared", { metadata: { finalizers } });
  void proxy.inject(deletes("spared"), async () => (await hold(), "pass"));
  const run = await product.apply(await product.plan("delete-orphan", ref, { safetyCopy: false }));
  await product.untilRun(run, ({ steps }) => steps[0].status === "waiting");
  await product.call("runs.cancel", { id: run.id });
  expect(await product.untilRun(run)).toMatchObject({ beingFreed: { bytes: GIB } });

  await product.carryOut("set-reclaim-policy", product.ref("PersistentVolume", name), { policy: "Retain" });
  expect(await product.call("runs.get", run)).toMatchObject({ freed: { bytes: 0 }, beingFreed: { bytes: 0 } });
  expect(magnum.cloud.disks.has(handle)).toBe(true);
});
