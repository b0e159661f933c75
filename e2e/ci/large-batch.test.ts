import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { claim, pv } from "@/lab";
import { startFaultProxy, type FaultProxy, type Seen } from "@/e2e/support/fault-proxy";
import { labForFile } from "@/e2e/support/lab";
import { LAB_FOR_BATCHES, planLargeQuarantine, timesPvsWereListed } from "@/e2e/support/large-batch";
import { startProduct, type Product } from "@/testing/product";
import type { Inventory } from "@/server/inventory/inventory";
import { Claims, PersistentVolumes } from "@/server/model/kubernetes/storage";
import { LiveChecker } from "@/server/runs/live-checker";

const SIZE = 112;
const lab = labForFile(LAB_FOR_BATCHES);
let proxy: FaultProxy, product: Product, plan: any;

beforeAll(async () => {
  proxy = await startFaultProxy(lab);
  product = await startProduct(lab, { config: { clusters: [{ kubeconfig: proxy.kubeconfig }] } });
  plan = await planLargeQuarantine(lab, product, SIZE);
});
afterAll(async () => {
  await product.stop();
  proxy.stop();
});

const watchesPvs = ({ url }: Seen) => /persistentvolumes\?.*watch=true/.test(url);
const isCatchUp = (seen: Seen) => watchesPvs(seen) && seen.url.includes("timeoutSeconds=3&");
const versions = (inventory: Inventory) =>
  Object.fromEntries(
    inventory
      .at(lab.name)
      .list(PersistentVolumes)
      .map(({ name, resourceVersion }) => [name, resourceVersion]),
  );
const trueVersions = async () =>
  Object.fromEntries(
    (await lab.kube.list("PersistentVolume")).map(({ metadata }) => [metadata.name, metadata.resourceVersion]),
  );

/** A lane's view in a large run, once it has listed the PVs. */
async function checkerAfterOneLook() {
  const liveChecker = LiveChecker.for(product.runtime.inventoryService, { ...plan, identities: {} }, SIZE);
  await liveChecker.ask(versions);
  liveChecker.forgetLists();
  return liveChecker;
}

test("a later look has every change, and lists nothing again", async () => {
  await lab.kube.apply(pv("leaving"), pv("changing"));
  const [liveChecker, since] = [await checkerAfterOneLook(), lab.audit.mark()];
  await lab.kube.create(pv("coming"));
  await lab.kube.patch("PersistentVolume", "changing", { metadata: { labels: { team: "shop" } } });
  await lab.kube.remove("PersistentVolume", "leaving");
  const expected = await trueVersions();
  // The bookmarks of the lab's etcd lag, so it takes a later change to show that the watch is current.
  void proxy.inject(isCatchUp, async () => {
    await lab.kube.create(pv("later"));
    return "pass";
  });
  const { later: _later, ...seen } = await liveChecker.ask(versions);
  expect(seen).toEqual(expected);
  expect(await timesPvsWereListed(lab, since)).toBe(0);
});

test.for([403, 410, 200, "hang"] as const)("where the watch meets %s, a look still has every change", async (fate) => {
  const liveChecker = await checkerAfterOneLook();
  onTestFinished(proxy.keep(watchesPvs, fate));
  await lab.kube.create(pv(`unwatched-${fate}`));
  expect(await liveChecker.ask(versions)).toEqual(await trueVersions());
});

test("what a look read before it waited for a watch is read again", async () => {
  const liveChecker = await checkerAfterOneLook();
  await lab.kube.create(pv("awaited"));
  void proxy.inject(isCatchUp, async () => {
    await sleep(1000);
    await lab.kube.create(claim("default/late", { storageClass: "other" }));
    return "pass";
  });
  const claims = await liveChecker.ask((inventory) => versions(inventory) && inventory.at(lab.name).list(Claims));
  expect(claims).toMatchObject([{ name: "late" }]);
});

test("a batch lists the PVs a few times in all, and stops a lane whose disk is taken up between its steps", async () => {
  const since = lab.audit.mark();
  void proxy.inject(
    ({ isWrite, url }) => isWrite && url.includes("/persistentvolumes/pv-60"),
    async () => {
      await lab.kube.create(pv("twin", { handle: "disk-pv-60", claim: "default/reserved" }));
      await lab.kube.status("PersistentVolume", "twin", { phase: "Available" });
      return "pass";
    },
  );
  const run = await product.untilRun(await product.apply(plan));
  const steps = await product.runtime.store.db.runStep.findMany({ where: { runId: run.id } });
  expect(steps).toHaveLength(2 * SIZE);
  expect(steps.filter(({ status }) => status !== "done")).toMatchObject([
    { status: "stale", note: expect.stringContaining("twin: It uses the same disk") },
  ]);
  // Sixteen lanes at a time, two steps each, would make 14.
  expect(await timesPvsWereListed(lab, since)).toBeLessThan(10);
});
