import { claim, namespace, pod } from "@/lab";
import { applyPlan, dashboardForFile, expect, expectRunToEnd, test } from "@/e2e/support/browser";

const { lab, product } = dashboardForFile({});

test("a Lost claim gets its PV back from its finding", { tag: "@slow" }, async ({ page }) => {
  await lab.kube.apply(namespace("shop"), claim("shop/data"), pod("shop/app", { claims: ["data"] }));
  await lab.untilReady("shop/app");
  const { pv, handle } = await lab.untilBound("shop/data");
  await lab.kube.remove("PersistentVolume", pv.metadata.name);
  await product.untilFinding({ key: "shop/data", rule: "deleted-pv-in-use" });
  await lab.kube.patch("PersistentVolume", pv.metadata.name, { metadata: { finalizers: null } });
  const { volumeIds } = await product.untilFinding({ key: "shop/data", rule: "lost-claim" });

  await page.goto(`/volume?id=${encodeURIComponent(volumeIds[0])}`);
  await page.getByRole("button", { name: "Re-create its PV" }).click();
  await expect(page.getByRole("main")).toContainText("from the manifest that Unberth kept");
  await applyPlan(page);
  await expectRunToEnd(page);
  expect((await lab.untilBound("shop/data")).handle).toBe(handle);
});
