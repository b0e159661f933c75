import type { Page } from "@playwright/test";
import { namespace } from "@/lab";
import { attributesClass, claimOnClass, classQuota, failChange, startResizer, type Resizer } from "@/lab/resizer";
import { applyPlan, dashboardForFile, expect, expectRunToEnd, test } from "@/e2e/support/browser";

const CLAIM = "PersistentVolumeClaim";
const WAY_OUT = /Fix the cause.*gold is applied.*silver is restored.*nothing more to press/;
let resizer: Resizer;
let oldResizer: Resizer;

const { lab, product } = dashboardForFile({
  async stage({ kube }) {
    const isOld = ({ metadata }) => metadata.namespace === "legacy";
    resizer = await startResizer(kube, { retryMs: 3_600_000, handles: (claim) => !isOld(claim) });
    oldResizer = await startResizer(kube, { retryMs: 3_600_000, handles: isOld, generation: "v1" });
    resizer.driver.answer("platinum", "InvalidArgument", { message: "Too many IOPS for this size" });
    const classes = { bronze: "3000", silver: "6000", gold: "16000", platinum: "90000" };
    await kube.apply(
      Object.entries(classes).map(([name, iops]) => attributesClass(name, { iops })),
      [namespace("shop"), namespace("fleet"), namespace("legacy")],
    );
  },
});

async function classesOf(key: string) {
  const { spec, status } = await lab.kube.until(CLAIM, key);
  return [spec.volumeAttributesClassName, status?.currentVolumeAttributesClassName, status?.modifyVolumeStatus?.status];
}

const callsFor = (key: string) =>
  resizer.driver.calls.filter(({ claim }) => claim === key).map(({ subject, result }) => `${subject} ${result}`);

async function openFromClassesPage(page: Page, name: string, stage: string) {
  await page.goto("/classes");
  await page
    .getByRole("table", { name: "VolumeAttributesClass changes" })
    .getByRole("link", { name, exact: true })
    .click();
  await expect(page.getByRole("img", { name: `State diagram. The PVC is at: ${stage}` })).toBeVisible();
  return page.getByRole("region", { name: "VolumeAttributesClass", exact: true });
}

async function choose(page: Page, label: string, value: string) {
  await page
    .getByRole("group", { name: label })
    .getByRole("radio", { name: new RegExp(`^${value}`) })
    .click();
}

test("an infeasible change is rolled back, and its quota is freed", async ({ page }) => {
  const untilUsed = (used: string) =>
    lab.kube.until("ResourceQuota", "shop/platinum", ({ status }) => status?.used?.["requests.storage"] === used);
  await lab.kube.apply(classQuota("shop/platinum", "platinum", { "requests.storage": "10Gi" }));
  await Promise.all([claimOnClass(lab, "shop/orders", "silver", { size: "8Gi" }), untilUsed("0")]);
  await failChange(lab.kube, "shop/orders", "platinum");
  await untilUsed("8Gi");

  await page.goto("/classes");
  const card = page.getByRole("region", { name: "VolumeAttributesClass platinum" });
  await expect(card).toContainText("8 GiB of 10 GiB");
  const panel = await openFromClassesPage(page, "orders", "Failed");
  await expect(panel.getByRole("row", { name: /^iops/ })).toHaveText(/6000\s*90000\s*90000/);
  await expect(panel).toContainText("InvalidArgument Too many IOPS for this size");
  await panel.getByRole("button", { name: "Roll back to silver" }).click();
  await applyPlan(page);
  await expectRunToEnd(page);

  await expect(page.getByRole("main")).toContainText("Restored: the volume has silver");
  expect(await classesOf("shop/orders")).toEqual(["silver", "silver", undefined]);
  await untilUsed("0");
  await page.goto("/classes");
  await expect(card).toContainText("0 B of 10 GiB");
});

test("a pinned change keeps its rollback waiting until the driver answers", async ({ page }) => {
  resizer.driver.answer("gold", "Unavailable", { claim: "shop/ledger" });
  await claimOnClass(lab, "shop/ledger", "silver");
  await failChange(lab.kube, "shop/ledger", "gold");

  const panel = await openFromClassesPage(page, "ledger", "Pinned");
  await panel.getByRole("button", { name: "Roll back to silver" }).click();
  await expect(page.getByRole("main")).toContainText(WAY_OUT);
  const runId = await applyPlan(page);
  await expect(page.getByRole("main")).toContainText("The resizer is still asking for gold");
  await expect(page.getByRole("main")).toContainText(/Gives up in [67] days/);
  resizer.driver.answer("gold", "ResourceExhausted", { claim: "shop/ledger", message: "No IOPS left" });
  resizer.retryNow();
  const advice = page.getByRole("region", { name: "What to do" });
  await expect(advice).toContainText("ResourceExhausted: No IOPS left");
  await expect(advice).toContainText(WAY_OUT);

  await openFromClassesPage(page, "ledger", "Pinned");
  await expect(advice).toContainText(WAY_OUT);
  const moves = panel.getByRole("list", { name: "What you can do" });
  await expect(moves.getByRole("button").first()).toHaveText("Follow the rollback to silver");
  await moves.getByRole("button", { name: "Request gold again" }).click();
  await expect(page.getByRole("list", { name: "Warnings" })).toContainText("It gives up the rollback to silver.");
  await page.goto("/findings?q=ledger");
  await expect(page.getByRole("list", { name: "Findings" })).toContainText(WAY_OUT);
  await page.goto(`/runs/${runId}`);
  expect(await classesOf("shop/ledger")).toEqual(["silver", "silver", "InProgress"]);
  await expect(page.getByRole("status", { name: "Run status" })).toContainText(/running/i);

  resizer.driver.answer("gold", "OK", { claim: "shop/ledger" });
  resizer.retryNow();
  await expectRunToEnd(page);
  expect(callsFor("shop/ledger").slice(-2)).toEqual(["gold OK", "silver OK"]);
  expect(await classesOf("shop/ledger")).toEqual(["silver", "silver", undefined]);
});

test("a rollback that leaves its status behind is no plain success", { tag: "@slow" }, async ({ page }) => {
  oldResizer.driver.answer("platinum", "InvalidArgument");
  await claimOnClass(lab, "legacy/erp", "silver");
  await failChange(lab.kube, "legacy/erp", "platinum");

  const panel = await openFromClassesPage(page, "erp", "Failed");
  await panel.getByRole("button", { name: "Roll back to silver" }).click();
  await applyPlan(page);
  await expectRunToEnd(page, "succeeded in part");
  await expect(page.getByRole("main")).toContainText(/something is left to put right.*still names platinum/);
  await expect(page.getByRole("main")).not.toContainText("Every step is done");
  await expect(page.getByRole("region", { name: "What to do" })).toContainText("Restore through a copy of silver");
});

test("a typo is fixed at once where there is no current class", async ({ page }) => {
  await claimOnClass(lab, "shop/receipts", null);
  await failChange(lab.kube, "shop/receipts", "sliver");

  const panel = await openFromClassesPage(page, "receipts", "Failed");
  await expect(panel).toContainText("sliver is requested, and it does not exist");
  await expect(panel.getByRole("button")).toHaveText([
    "Unset the VolumeAttributesClass",
    "Change to another VolumeAttributesClass",
  ]);
  await panel.getByRole("button", { name: "Change to another VolumeAttributesClass" }).click();
  await choose(page, "New VolumeAttributesClass", "silver");
  await expect(page.getByRole("main")).toContainText("Request silver for PVC shop/receipts");
  await applyPlan(page);
  await expectRunToEnd(page);
  expect([callsFor("shop/receipts"), await classesOf("shop/receipts")]).toEqual([
    ["silver OK"],
    ["silver", "silver", undefined],
  ]);
});

test("a third class is refused until the claim is back on its own", async ({ page }) => {
  await claimOnClass(lab, "shop/search", "silver");
  await failChange(lab.kube, "shop/search", "platinum");

  const panel = await openFromClassesPage(page, "search", "Failed");
  await panel.getByRole("button", { name: "Change to another VolumeAttributesClass" }).click();
  await choose(page, "New VolumeAttributesClass", "gold");
  await expect(page.getByRole("main")).toContainText("Strict mode refuses gold for now");
  await expect(page.getByRole("main")).toContainText("not the resizer's behaviour");
  await applyPlan(page);
  await expectRunToEnd(page);
  expect(callsFor("shop/search")).toEqual(["platinum InvalidArgument", "silver OK", "gold OK"]);
});

test("an override of strict mode is recorded with its reason", async () => {
  await claimOnClass(lab, "shop/queue", "silver");
  await failChange(lab.kube, "shop/queue", "platinum");
  await product.untilFinding("shop/queue");
  const { run } = await product.carryOut("change-class", product.ref(CLAIM, "shop/queue"), {
    to: "gold",
    override: "Peak season starts tonight",
  });
  expect(callsFor("shop/queue")).toEqual(["platinum InvalidArgument", "gold OK"]);
  expect((await product.all("/audit", { run: run.id })).map(({ summary }) => summary).join()).toContain(
    "overriding strict mode: Peak season starts tonight",
  );
});

test("a batch stops at its first failure, and is rolled back", async ({ page }) => {
  const keys = [0, 1, 2, 3].map((n) => `fleet/shard-${n}`);
  resizer.driver.answer("gold", "Internal", { claim: keys[2], message: "Changed too recently" });
  await Promise.all([
    ...keys.map((key) => claimOnClass(lab, key, "bronze")),
    claimOnClass(lab, "shop/spare", "silver"),
  ]);

  await page.goto("/classes");
  await expect(page.getByRole("region", { name: "VolumeAttributesClass bronze" })).toContainText("4 PVCs");
  await page
    .getByRole("region", { name: "VolumeAttributesClass gold" })
    .getByRole("button", { name: "Move PVCs here" })
    .click();
  await choose(page, "PVCs that now have", "bronze");
  await choose(page, "In", "fleet");
  await page.getByRole("checkbox", { name: keys[3] }).click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("Move 3 PVCs from VolumeAttributesClass bronze");
  await choose(page, "PVCs that now have", "silver");
  await expect(page.getByRole("heading", { level: 1 })).toContainText("from VolumeAttributesClass silver");
  await choose(page, "PVCs that now have", "bronze");
  await expect(page.getByRole("heading", { level: 1 })).toContainText("Move 4 PVCs from VolumeAttributesClass bronze");
  await page.getByLabel("PVCs in a batch").fill("2");
  await page.getByLabel("PVCs in a batch").press("Enter");
  await expect(page.getByRole("main")).toContainText("then 2 batches");
  await applyPlan(page);
  await expectRunToEnd(page, "failed");
  await expect(page.getByRole("main")).toContainText(
    "fleet/shard-2: The change to gold failed with Internal: Changed too recently",
  );
  await expect(page.getByRole("main")).toContainText("(PVC fleet/shard-2)");
  await expect(page.getByRole("main")).not.toContainText("(PVC fleet/shard-1)");
  expect(callsFor(keys[3])).toEqual([]);

  await page.getByRole("button", { name: "Roll back the last batch" }).click();
  await page.waitForURL(/\/plans\//);
  await applyPlan(page);
  await expectRunToEnd(page);
  const settled = (name: string) => [name, name, undefined];
  expect(await Promise.all(keys.map(classesOf))).toEqual(["gold", "bronze", "bronze", "bronze"].map(settled));
});
