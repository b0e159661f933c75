import pLimit from "p-limit";
import { expect, test } from "vitest";
import { eventually, pv } from "@/lab";
import { labForFile } from "@/e2e/support/lab";
import { productForFile } from "@/testing/product";

const ORPHANS = 1000;

// With no controllers, the time goes to the product and not to the controller manager's rate limit.
const lab = labForFile({
  controllers: false,
  apiServerFlags: ["--disable-admission-plugins=StorageObjectInUseProtection"],
});
const product = productForFile(lab);

test("a plan of 1,000 orphans can be paused, and lists nothing per orphan", { timeout: 480_000 }, async () => {
  const names = Array.from({ length: ORPHANS + 1 }, (_, i) => `pv-${i}`);
  await pLimit(12).map(names, async (name) => {
    await lab.kube.create(pv(name, { claim: `shop/${name}`, claimUid: `uid-${name}` }));
    await lab.kube.status("PersistentVolume", name, { phase: "Released" });
  });
  await eventually(
    "the orphans",
    async () => (await product.request("GET", "/findings", { verdict: "orphan", limit: 1 })).total === names.length,
  );
  const items = names.slice(1).map((name) => ({
    playbook: "delete-orphan",
    target: product.ref("PersistentVolume", name),
    options: { keepDisk: true },
  }));
  const plan = await product.plan("batch", items[0].target, { items });
  const since = lab.audit.mark();
  const run = await product.apply(plan);

  await product.untilRun(run, ({ steps }) => steps[20].status === "done");
  await product.call("runs.pause", run);
  const paused: any = await product.untilRun(run, ({ waitingFor }) => waitingFor === "pause");
  expect(paused.stepsDone).toBeLessThan(ORPHANS);
  expect(await lab.kube.list("PersistentVolume")).toHaveLength(names.length - paused.stepsDone);
  for (const view of [paused, await product.call("plans.get", plan)])
    expect(JSON.stringify(view).length).toBeLessThan(200_000);
  await product.call("runs.resume", run);

  // A hundred at a time, since one wait would be a test of the machine's speed.
  for (let done = 100; done < ORPHANS; done += 100) await product.untilRun(run, ({ stepsDone }) => stepsDone >= done);
  await product.untilRun(run, ({ status }) => status === "succeeded");
  expect((await lab.kube.list("PersistentVolume")).map(({ metadata }) => metadata.name)).toEqual(["pv-0"]);
  expect(await lab.audit.writes({ resource: "persistentvolumes" })).toHaveLength(ORPHANS);
  const lists = await lab.audit.lists({ since });
  for (const resource of new Set(lists.map((call) => call.resource)))
    expect(
      lists.filter((call) => call.resource === resource && !call.uri.includes("continue=")).length,
      resource,
    ).toBeLessThan(ORPHANS / 5);
  expect(await product.call("audit.verify", {})).toMatchObject({ intact: true });
});
