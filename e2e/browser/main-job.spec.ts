import { readFile } from "node:fs/promises";
import { cronJob, pod } from "@/lab";
import { applyPlan, dashboardForFile, expect, expectRunToEnd, test, typeConfirmations } from "@/e2e/support/browser";
import { expectNoSeriousViolation } from "@/e2e/support/axe";
import { releasedVolume, unusedVolume, usedVolume } from "@/e2e/support/browser-fleet";

const { lab, product } = dashboardForFile();

const pvNames = async () => (await lab.kube.list("PersistentVolume")).map(({ metadata }) => metadata.name);
const planFor = (key: string) => {
  const [namespace, name] = key.split("/");
  return `/plans/new?playbook=delete-orphan&source=lab&kind=PersistentVolumeClaim&namespace=${namespace}&name=${name}`;
};

test("from the overview to an orphan, its plan, the run and the audit trail", async ({ page }) => {
  const [orphan, sibling, used] = await Promise.all([
    releasedVolume(lab, "shop/old", "50Gi"),
    releasedVolume(lab, "shop/older"),
    usedVolume(lab, "shop/live"),
  ]);
  await product.untilOrphan(orphan.name);

  await page.goto("/");
  const row = page.getByRole("region", { name: "Needs attention" }).getByRole("listitem", { name: orphan.name });
  await expect(row).toContainText("Orphan");
  await expect(row).toContainText("PVC shop/old");
  await row.getByRole("link", { name: "shop/old" }).click();
  await expect(
    page.getByRole("list", { name: "Chain" }).getByRole("listitem", { name: "PVC", exact: true }),
  ).toContainText("Was shop/old");

  await page.getByRole("button", { name: "Delete", exact: true }).click();
  await expect(page.getByText("This cannot be undone")).toBeVisible();
  await expect(page.getByRole("list", { name: "Steps" })).toContainText("Point of no return");
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download script" }).click();
  expect(await readFile(await (await download).path(), "utf8")).toContain(orphan.name);

  // Neither a click nor Enter applies it while the name is wrong.
  await page.getByLabel(/^Reason/).fill("The shop has moved");
  await page.locator("input[data-expected]").fill("another-name");
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: /^Apply/ }).click({ force: true });
  await expect(page.getByText(`Type ${orphan.name} first.`).first()).toBeVisible();
  expect(await product.all("/runs")).toEqual([]);

  await applyPlan(page, "The shop has moved");
  await page.reload();
  await expectRunToEnd(page);

  await page.getByRole("link", { name: "Audit trail" }).click();
  const act = page.getByRole("row").filter({ hasText: "act.patch" }).filter({ hasText: "Succeeded" }).first();
  await expect(act).toContainText("The shop has moved");
  await act.getByRole("button").click();
  await expect(page.getByRole("row", { name: /persistentVolumeReclaimPolicy/ })).toHaveText(/"Retain".*"Delete"/);
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Verify" }).click();
  await expect(page.getByText(/The chain is intact/)).toBeVisible();
  const csv = page.waitForEvent("download");
  await page.getByRole("link", { name: "CSV" }).click();
  expect(await readFile(await (await csv).path(), "utf8")).toContain("The shop has moved");

  expect(await pvNames()).not.toContain(orphan.name);
  expect(await pvNames()).toEqual(expect.arrayContaining([sibling.name, used.name]));
  expect([orphan, sibling, used].map(({ handle }) => lab.disks.has(handle))).toEqual([false, true, true]);
});

test("a row's quarantine is applied in place by keyboard, and Undo binds the same PV again", async ({ page }) => {
  await unusedVolume(lab, "undo/data");
  const before = await lab.untilBound("undo/data");
  await product.untilOrphan("undo/data");
  await page.goto("/findings?verdict=orphan&q=undo/");
  const button = page.getByRole("button", { name: "Quarantine", exact: true });
  const panel = page.getByRole("dialog", { name: "Quarantine PVC undo/data" });

  await button.dblclick();
  await expect(panel).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(button).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(panel).toBeFocused();
  await expect(panel.getByRole("listitem").last()).toContainText("Delete PVC undo/data");
  await expect(panel).toContainText("Never by this plan");
  await expectNoSeriousViolation(page, "the panel");
  const shown = await panel.getByRole("link", { name: "Options and commands" }).getAttribute("href");
  for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);

  const toast = page.getByRole("region", { name: /^Notifications/ });
  await expect(toast).toContainText("PVC undo/data is in the recycle bin");
  await expect(button).toBeHidden();
  expect(await lab.kube.get("PersistentVolumeClaim", "undo/data")).toBeUndefined();
  for (const key of ["Alt+t", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await expect(toast).toContainText("PVC undo/data is restored");
  await expectNoSeriousViolation(page, "the toast");

  const { pv } = await lab.untilBound("undo/data");
  expect([pv.metadata.uid, pv.spec.persistentVolumeReclaimPolicy]).toEqual([before.pv.metadata.uid, "Delete"]);
  const [restore, quarantine, ...earlier] = await product.all("/runs");
  expect([restore.playbook, `/plans/${quarantine.planId}`]).toEqual(["restore-volume", shown]);
  expect(earlier.filter(({ playbook }) => playbook === "quarantine")).toEqual([]);
  expect(page.url()).toContain("/findings");
});

test("many findings are cleaned as one plan, with a claim that only our own watch shows to be idle", async ({
  page,
}) => {
  const [unused, ...orphans] = await Promise.all([
    unusedVolume(lab, "bulk/unused"),
    ...["a", "b", "c"].map((name) => releasedVolume(lab, `bulk/${name}`)),
  ]);
  for (const key of ["bulk/unused", ...orphans.map(({ name }) => name)]) await product.untilOrphan(key);

  await page.goto("/findings?verdict=orphan&q=bulk/");
  await expect(page.getByRole("listitem", { name: "bulk/unused" })).toContainText("idle for at least");
  await page.getByRole("button", { name: "Select all matching" }).click();
  await expect(page.getByRole("region", { name: "Selection" })).toContainText("4 selected");
  await expect(page.getByRole("checkbox", { name: "Select bulk/unused" })).toBeChecked();
  await page.getByLabel("What to do with each").selectOption("delete-orphan");
  await page.getByRole("button", { name: "Clean up as one plan" }).click();
  await applyPlan(page);
  await expectRunToEnd(page);

  expect([unused, ...orphans].map(({ handle }) => lab.disks.has(handle))).toEqual([false, false, false, false]);
});

test("a holder is overruled by choices that plan again and keep what was typed", async ({ page }) => {
  const held = await unusedVolume(lab, "reports/archive");
  await lab.kube.apply(cronJob("reports/yearly", { claims: ["archive"] }));

  await page.goto("/idle");
  await page
    .getByRole("row", { name: /archive.*CronJob reports\/yearly/ })
    .getByRole("button", { name: "Overrule…" })
    .click();
  await expect(page.getByRole("list", { name: "Blockers" })).toContainText("CronJob reports/yearly holds it");
  const firstPlan = page.url();
  await typeConfirmations(page);
  await page.getByLabel(/^Reason/).fill("Reports moved to the warehouse");

  await page.getByRole("checkbox", { name: /CronJob reports\/yearly/ }).check();
  await expect(page.getByRole("list", { name: "Blockers" })).toContainText("Say why");
  await page.getByLabel("Why it is no longer wanted").pressSequentially("The job is dead", { delay: 60 });
  await expect(page.getByRole("button", { name: /^Apply/ })).toBeEnabled();
  await expect(page.getByLabel("Why it is no longer wanted")).toBeFocused();
  await expect(page.getByLabel(/^Reason/)).toHaveValue("Reports moved to the warehouse");
  expect(page.url()).not.toBe(firstPlan);
  const { options } = await product.request("GET", "/plans/:id", { id: page.url().split("/").at(-1) });
  expect(options.overruleReason).toBe("The job is dead");

  await page.getByRole("button", { name: /^Apply/ }).click();
  await expectRunToEnd(page);
  expect(lab.disks.has(held.handle)).toBe(false);
});

test("a plan that has gone stale says what changed, and offers a new one", async ({ page }) => {
  const volume = await unusedVolume(lab, "late/data");
  await product.untilOrphan("late/data");
  await page.goto(planFor("late/data"));
  await typeConfirmations(page);
  await page.getByLabel(/^Reason/).fill("It looked unused");

  await lab.kube.apply(pod("late/comer", { claims: ["data"], node: "node-2" }));
  await product.untilNoFinding("late/data");
  await page.getByRole("button", { name: /^Apply/ }).click();
  await expect(page.getByRole("main")).toContainText("late/comer");
  await page.getByRole("button", { name: "Make a new plan" }).click();
  await expect(page.getByRole("list", { name: "Blockers" })).toContainText("late/comer");
  await expect(page.getByRole("button", { name: /^Apply/ })).toBeDisabled();
  expect(lab.disks.has(volume.handle)).toBe(true);
});

test("keeping a volume marks the object, and the mark can be taken off", async ({ page }) => {
  const { name } = await releasedVolume(lab, "legal/evidence");
  await product.untilOrphan(name);
  const mark = async () => (await lab.kube.get("PersistentVolume", name)).metadata.annotations["unberth.io/keep"];

  await page.goto(`/volume?id=${encodeURIComponent(`lab|PersistentVolume||${name}`)}`);
  await page.getByRole("button", { name: "Keep…" }).click();
  await page.getByRole("dialog").getByLabel("Reason").fill("Legal hold until June");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("region", { name: "Held by" })).toContainText("Legal hold until June");
  expect(await mark()).toBe("Legal hold until June");

  await expect.poll(async () => (await product.all("/runs"))[0].status).toBe("succeeded");
  await page.getByRole("button", { name: "Stop keeping" }).click();
  await expect(page.getByRole("button", { name: "Keep…" })).toBeVisible();
  expect(await mark()).toBeUndefined();
  await expect(page.getByRole("region", { name: "History" })).toContainText("Legal hold until June");
});
