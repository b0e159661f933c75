import { applyPlan, dashboardForFile, expect, expectRunToEnd, test } from "@/e2e/support/browser";
import { unusedVolume } from "@/e2e/support/browser-fleet";
import { addDeveloper } from "@/e2e/support/developer";

const { product } = dashboardForFile({
  async stage(lab) {
    const { kubeconfig } = await addDeveloper(lab, "dev", ["shop", "pay"]);
    await unusedVolume(lab, "shop/uploads");
    return { config: { clusters: [{ id: "lab", kubeconfig, namespaces: ["shop", "pay"] }] } };
  },
});

test("an admin of two namespaces deletes an unused claim, on their own word", { tag: "@slow" }, async ({ page }) => {
  const main = page.getByRole("main");
  await product.untilFinding({ key: "shop/uploads", verdict: "unknown" });
  await page.goto("/volumes");
  await page.getByRole("link", { name: "uploads" }).first().click();
  await page.waitForURL(/\/volume\?/);
  await expect(main).toContainText("Nothing in its namespace uses it");

  await page.getByRole("button", { name: "Delete", exact: true }).click();
  await expect(main).toContainText("The reclaim policy and other holders of PVC shop/uploads could not be read");
  await expect(page.getByRole("button", { name: /^Apply/ })).toBeDisabled();
  await applyPlan(page);
  await expectRunToEnd(page);
  await expect(main).not.toContainText("is freed");
});
