import { afterAll, expect, test } from "vitest";
import { stageOrphan } from "@/e2e/crash/orphan";
import { claim, eventually } from "@/lab";
import { startFaultProxy, type FaultProxy } from "@/e2e/support/fault-proxy";
import { labForFile } from "@/e2e/support/lab";
import { productForFile } from "@/testing/product";
import { person } from "@/testing/run-bench";

const lab = labForFile();
let proxy: FaultProxy;
afterAll(() => proxy.stop());
const product = productForFile(lab, async () => {
  proxy = await startFaultProxy(lab);
  return { config: { clusters: [{ kubeconfig: proxy.kubeconfig }] } };
});

test.concurrent("429s and 500s, on reads and on writes, only delay a run", async () => {
  const orphan = await stageOrphan(lab, product, "throttled");
  const plan = await orphan.plan();
  const writes = [proxy.inject(orphan.deletesClaim, 429, 500, 429), proxy.inject(orphan.patchesPv, 500, 503, 429)];
  const run = await product.apply(plan);
  await Promise.all([
    ...writes,
    proxy.inject((seen) => !seen.isWrite && orphan.touches(seen), 500, 429, 500, 500, 429, 500),
  ]);
  await orphan.expectCleanedUp(run);
});

test.concurrent("a reply lost after the act took effect does not make the act twice", async () => {
  const orphan = await stageOrphan(lab, product, "lost");
  const lost = [orphan.deletesClaim, orphan.patchesPv].map((write) => proxy.inject(write, "lose-reply"));
  const run = await product.apply(await orphan.plan());
  await Promise.all(lost);
  await orphan.expectCleanedUp(run);
});

test.concurrent("of two users' plans for one volume, one runs", async () => {
  const orphan = await stageOrphan(lab, product, "contested");
  const plans = [await orphan.plan(), await orphan.plan()];
  const results = await Promise.all(
    plans.map((plan, i) =>
      product
        .as(person(`user-${i}`))
        .apply(plan)
        .catch((error) => error),
    ),
  );
  expect(results.map(({ code }) => code).filter(Boolean)).toEqual([expect.stringMatching(/conflict|stale/)]);
  await orphan.expectCleanedUp(results.find(({ code }) => !code));
});

test.concurrent(
  "a run that failed half-way is planned again from the PV that is left, not from a namesake",
  async () => {
    const orphan = await stageOrphan(lab, product, "halfway");
    const operator = product.as(person("team", { namespaces: ["halfway"] }));
    void proxy.inject(orphan.patchesPv, 422);
    const failed = await operator.untilRun(await operator.apply(await orphan.plan()));
    expect(failed).toMatchObject({ status: "failed", message: "Injected 422." });
    await lab.kube.apply(claim("halfway/data"));
    const namesake = await lab.untilBound("halfway/data");
    await product.untilFinding({ key: orphan.pvName, verdict: "orphan" });

    const plan: any = await operator.call("runs.replan", { id: failed.id });
    expect(plan).toMatchObject({ target: { name: orphan.pvName }, blockers: [] });
    await operator.untilRun(await operator.apply(plan), ({ status }) => status === "succeeded");
    expect([lab.disks.has(orphan.handle), lab.disks.has(namesake.handle)]).toEqual([false, true]);
  },
);

test.concurrent("a batch is planned again with only the items that it left", async () => {
  const [done, left] = await Promise.all(["batch-a", "batch-b"].map((id) => stageOrphan(lab, product, id)));
  const items = [await done.plan(), await left.plan()].map(({ playbook, target }) => ({ playbook, target }));
  void proxy.inject(left.patchesPv, 422);
  const failed = await product.untilRun(await product.apply(await product.plan("batch", items[0].target, { items })));
  expect(failed).toMatchObject({ message: "Injected 422.", items: { done: 1 } });
  await product.untilFinding({ key: left.pvName, verdict: "orphan" });
  const plan = await product.call("runs.replan", { id: failed.id });
  expect(new Set(plan.steps.map(({ target }) => target.name))).toEqual(new Set([left.pvName]));
  expect(await product.call("plans.revise", { id: plan.id, options: { safetyCopy: false } })).toMatchObject({
    options: { ...plan.options, safetyCopy: false },
  });
  expect(await product.call("plans.rows", { id: plan.id, table: 0 })).toMatchObject({ total: 1 });
});

test("a run waits out a restart of the API server", async () => {
  const orphan = await stageOrphan(lab, product, "restart");
  const held = proxy.inject(orphan.patchesPv, ...Array(4).fill(503));
  const run = await product.apply(await orphan.plan());
  await held;
  await lab.stopApiServer();
  await eventually("the run to say why it waits", async () =>
    /Trying again.*dropped/.test(JSON.stringify(await product.call("runs.get", run))),
  );
  await lab.startApiServer();
  await orphan.expectCleanedUp(run);
});
