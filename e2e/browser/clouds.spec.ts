import { claim, eventually, namespace, statefulSet } from "@/lab";
import { JANITOR_KEEP_KEY } from "@/lab/clouds";
import { applyPlan, dashboardForFile, expect, expectRunToEnd, test } from "@/e2e/support/browser";
import { applyInPlace } from "@/e2e/support/browser-wizard";
import { BARE_LAB, onMagnum, type Magnum } from "@/e2e/support/magnum";

let magnum: Magnum;
const { lab, product } = dashboardForFile({
  lab: BARE_LAB,
  async stage(lab) {
    magnum = await onMagnum(lab);
    await lab.kube.apply(
      namespace("shop"),
      claim("shop/uploads", { size: "40Gi" }),
      statefulSet("shop/db", { templates: { data: { storageClass: "cinder-retain" } } }),
    );
    await Promise.all([lab.untilBound("shop/uploads"), lab.untilReady("shop/db-0")]);
    return { config: { ...magnum.config, prices: { classes: { cinder: 0.1 } } } };
  },
});
test.afterAll(() => magnum?.stop());
test.describe.configure({ mode: "serial" });

test("an orphan is priced, put in quarantine, and restored in one click on the same disk", async ({ page }) => {
  const before = await lab.untilBound("shop/uploads");
  await product.untilOrphan("shop/uploads");
  await page.goto("/costs?by=namespace");
  await expect(
    page.getByRole("table", { name: "Waste by namespace" }).getByRole("row", { name: /shop/ }),
  ).toContainText("$4.00");

  await page.goto("/findings?verdict=orphan");
  await page.getByRole("button", { name: "Quarantine" }).click();
  await applyInPlace(page);
  expect(await lab.kube.get("PersistentVolumeClaim", "shop/uploads")).toBeUndefined();

  await page.getByRole("link", { name: "Recycle bin" }).click();
  await page
    .getByRole("row", { name: /shop\/uploads/ })
    .getByRole("button", { name: "Restore" })
    .click();
  await expectRunToEnd(page);
  expect((await lab.untilBound("shop/uploads")).handle).toBe(before.handle);
});

test("a teardown leaks nothing, and leaves the keeper intact", async ({ page }) => {
  const { cloud, cluster } = magnum;
  const keeper = await lab.untilBound("shop/data-db-0");
  await page.goto("/sources");
  await page.getByRole("button", { name: /Tear down/ }).click();
  await expect(page.getByRole("table", { name: "Forecast" }).getByRole("row", { name: /data-db-0/ })).toContainText(
    "Destroyed despite Retain",
  );
  const id = await applyPlan(page);

  await product.untilRun({ id }, ({ waitingFor }) => waitingFor === "person");
  await expect(page.getByText(`coe cluster delete ${cluster.id}`).first()).toBeVisible();
  cloud.deleteCluster(cluster.id, { leakRoots: true });
  await page.getByRole("button", { name: "I have done this" }).click();
  await expectRunToEnd(page);
  expect([...cloud.disks.values()].map((disk) => [disk.id, disk.tags[JANITOR_KEEP_KEY]])).toEqual([
    [keeper.handle, "true"],
  ]);

  await eventually("both copies to be listed", async () => (await product.all("/safety-copies")).length === 2);
  await page.goto("/bin?show=copies");
  await expect(page.getByRole("row", { name: /PVC shop\/uploads/ })).toContainText(/in (29|30) days/);
});
