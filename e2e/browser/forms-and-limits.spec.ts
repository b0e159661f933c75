import type { Page } from "@playwright/test";
import { claim, eventually, namespace } from "@/lab";
import { applyPlan, dashboardForFile, expect, expectRunToEnd, test } from "@/e2e/support/browser";
import { BARE_LAB, onMagnum, type Magnum } from "@/e2e/support/magnum";

let magnum: Magnum;
const CLAIMS = ["shop/uploads", "shop/carts", "payroll/salaries"];
const { lab, product } = dashboardForFile({
  lab: BARE_LAB,
  async stage(lab) {
    magnum = await onMagnum(lab);
    await lab.kube.apply(namespace("shop"), namespace("payroll"), ...CLAIMS.map((key) => claim(key)));
    await Promise.all(CLAIMS.map((key) => lab.untilBound(key)));
    return { config: magnum.config };
  },
});
test.afterAll(() => magnum?.stop());
test.describe.configure({ mode: "serial" });

async function asShopOperator(page: Page) {
  const limit = { name: "shop", role: "operator", namespaces: ["shop"], expiresIn: "1d" };
  const { token } = await product.request("POST", "/tokens", limit);
  await page.setExtraHTTPHeaders({ authorization: `Bearer ${token}` });
}

async function open(page: Page, key: string) {
  const { volumeIds } = await product.untilFinding(key);
  await page.goto(`/volume?id=${encodeURIComponent(volumeIds[0])}`);
}

test(
  "an operator of one namespace sees, restores and deletes its copies, and no others",
  { tag: "@slow" },
  async ({ page }) => {
    await product.carryOut("delete-orphan", (await product.untilFinding("payroll/salaries")).subject);
    await asShopOperator(page);
    await open(page, "shop/uploads");
    await page.getByRole("button", { name: "Delete", exact: true }).click();
    await expect(page.getByRole("main")).toContainText("can be restored from it in the recycle bin");
    await applyPlan(page);
    await expectRunToEnd(page);
    await eventually("both copies to be listed", async () => (await product.all("/safety-copies")).length === 2);

    await page.goto("/bin?show=copies");
    const row = page.getByRole("row", { name: /shop\/uploads/ });
    await expect(row).toBeVisible();
    await expect(page.getByRole("main")).not.toContainText("salaries");
    await row.getByRole("button", { name: "Restore" }).click();
    await applyPlan(page);
    await expectRunToEnd(page);
    await lab.untilBound("shop/uploads");

    await page.goto("/bin?show=copies");
    await row.getByRole("button", { name: "Delete" }).click();
    await applyPlan(page);
    await expectRunToEnd(page);
  },
);

test(
  "a bad number is refused at its field, and a new quarantine has all its days",
  { tag: "@slow" },
  async ({ page }) => {
    await open(page, "shop/carts");
    await page.getByRole("button", { name: "Quarantine" }).click();
    await page.getByRole("link", { name: "Options and commands" }).click();
    const days = page.getByLabel("Days in the bin");
    for (const [typed, problem] of [
      ["0", "Must be more than 0."],
      ["", "Must be a number."],
    ]) {
      await days.fill(typed);
      await expect(days).toHaveAccessibleDescription(problem);
      await expect(page.getByRole("main").getByRole("alert")).toHaveText([problem]);
      await expect(page.getByRole("button", { name: /^Apply/ })).toBeDisabled();
      await expect(page.getByRole("main")).toContainText("Correct your choices first.");
    }
    await days.fill("7");
    await expect(page.getByRole("button", { name: /^Apply/ })).toBeEnabled();
    await applyPlan(page);
    await expectRunToEnd(page);
    await page.goto("/bin");
    await expect(page.getByRole("row", { name: /shop\/carts/ })).toContainText("in 7 days");
  },
);

test("on a phone, every link of the menu closes it", { tag: "@slow" }, async ({ page }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await page.goto("/sources");
  const menu = page.getByRole("dialog", { name: "Menu" });
  await page.getByRole("button", { name: "Menu" }).click();
  await expect(menu.locator('a[href="/sources"]')).toHaveCount(2);
  const links = await menu.getByRole("link").count();
  for (let i = 0; i < links; i++) {
    await menu.getByRole("link").nth(i).click();
    await expect(menu).toBeHidden();
    await page.getByRole("button", { name: "Menu" }).click();
  }
});
