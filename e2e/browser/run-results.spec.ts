import { claim, namespace, node } from "@/lab";
import { applyPlan, dashboardForFile, expect, expectRunToEnd, test } from "@/e2e/support/browser";
import { startFaultProxy, type FaultProxy, type Seen } from "@/e2e/support/fault-proxy";
import { unblockedPlan } from "@/testing/plans";

const LANES_AT_ONCE = 16;
const names = Array.from({ length: LANES_AT_ONCE + 2 }, (_, i) => `data-${i + 10}`);
const mixed = ["denied", "binned", "deleted"];

let proxy: FaultProxy;
const { lab, product } = dashboardForFile({
  async stage(staged) {
    const keys = [...names, ...mixed].map((name) => `shop/${name}`);
    await staged.kube.apply(namespace("shop"), ...keys.map((key) => claim(key, { size: "10Gi" })));
    for (const key of keys) await staged.untilBound(key);
    proxy = await startFaultProxy(staged);
    return { config: { clusters: [{ kubeconfig: proxy.kubeconfig }] } };
  },
});
test.afterAll(() => proxy.stop());

const deletes = (name: string) => (seen: Seen) => seen.method === "DELETE" && seen.url.includes(`claims/${name}`);
const item = (playbook: string, name: string) => ({
  playbook,
  target: product.ref("PersistentVolumeClaim", `shop/${name}`),
});
const planBatch = (items: ReturnType<typeof item>[]) =>
  unblockedPlan(product, "batch", items[0].target, { items }, ({ laneCount }) => laneCount === items.length);

test("a cancelled batch shows each volume and what was freed, on every page", { tag: "@slow" }, async ({ page }) => {
  let [held, release] = [0, () => {}];
  const released = new Promise<void>((resolve) => (release = resolve));
  const stopHolding = proxy.keep(deletes("data-"), async () => (held++, await released, "pass"));
  const run = await product.apply(await planBatch(names.map((name) => item("delete-orphan", name))));
  await page.goto(`/runs/${run.id}`);
  await expect.poll(() => held).toBe(LANES_AT_ONCE);
  await page.getByRole("button", { name: "Cancel run" }).click();
  await expect(page.getByText("Cancelling")).toBeVisible();
  release();
  stopHolding();
  await expectRunToEnd(page, "cancelled");

  const main = page.getByRole("main");
  await expect(main).toContainText("Of 18 items: 16 done, 0 partly done, 2 untouched. 160 GiB is freed.", {
    timeout: 30_000,
  });
  await expect(main).not.toContainText(/Frees|they free/i);
  await page.getByRole("button", { name: "Untouched 2" }).click();
  await expect(page.getByRole("table", { name: "Items" }).getByRole("row")).toHaveText([
    /Item/,
    /shop\/data-26.*Untouched.*0 of 10 GiB/,
    /shop\/data-27.*Untouched/,
  ]);

  await page.goto("/runs");
  await expect(page.getByRole("row", { name: /Clean up 18 items/ })).toContainText(/16 of 18 items.*160 GiB/);
  await page.goto("/costs");
  await expect(page.getByRole("region", { name: "Latest savings" })).toContainText(/Clean up 18 items.*160 GiB/);
});

test(
  "a mixed batch asks for its one delete, and takes back a denied quarantine",
  { tag: "@slow" },
  async ({ page }) => {
    proxy.keep(deletes("denied"), 422);
    const plan = await planBatch(mixed.map((name) => item(name === "deleted" ? "delete-orphan" : "quarantine", name)));
    await page.goto(`/plans/${plan.id}`);
    await expect(page.getByText("This deletes 1 of the 3 items: PVC shop/deleted.")).toBeVisible();
    await expect(page.locator("input[data-expected]")).toHaveAttribute("data-expected", "delete 1");
    await applyPlan(page);
    await expectRunToEnd(page, "failed");
    await expect(page.getByText(/Injected 422.*were taken back/)).toBeVisible();
    await expect(page.getByRole("table", { name: "Items" }).getByRole("row")).toHaveText([
      /Item/,
      /shop\/denied.*Failed at “Delete PVC shop\/denied”.*Untouched/,
      /shop\/binned.*Done/,
      /shop\/deleted.*Done.*10 GiB/,
    ]);
  },
);

test("a withdrawal is said once, and a follow-up shows only while it applies", { tag: "@slow" }, async ({ page }) => {
  const cordon = (unschedulable: true | null) => lab.kube.patch("Node", "worker", { spec: { unschedulable } });
  await lab.kube.create(node("worker"));
  const plan = await unblockedPlan(product, "reclaim-node", product.ref("Node", "worker"), { inPlace: true });
  await page.goto(`/runs/${(await product.apply(plan)).id}`);
  await expect(page.getByRole("button", { name: "I have done this" })).toBeVisible();
  await cordon(null);
  await expectRunToEnd(page, "stale");
  await expect(page.getByText("is withdrawn: do not carry it out")).toHaveCount(1);

  const followUp = page.getByRole("button", { name: "Return worker to service" });
  await cordon(true);
  await expect(followUp).toBeVisible();
  await cordon(null);
  await expect(followUp).toHaveCount(0);
});
