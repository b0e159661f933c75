// Walks docs/tour.md and retakes the pictures in docs/images. It needs a demo that is fresh, or has just been reset:
//   npm run demo
//   npx tsx scripts/tour-screenshots.ts http://127.0.0.1:3000
// A palette (pngquant, for one) then makes them less than half the size.
import { chromium, expect as baseExpect, type Locator } from "@playwright/test";
import { CHROMIUM_FLAGS, findChromium } from "@/e2e/support/browser-program";
import { applyInPlace, applyPlan, expectRunToEnd } from "@/e2e/support/browser-wizard";

const [baseURL = "http://127.0.0.1:3000"] = process.argv.slice(2);
const expect = baseExpect.configure({ timeout: 30_000 });
const browser = await chromium.launch({ executablePath: findChromium(), args: CHROMIUM_FLAGS });
const page = await browser.newPage({ baseURL, viewport: { width: 1440, height: 900 } });

const button = (name: string): Locator => page.getByRole("button", { name, exact: true }).first();
const link = (name: string | RegExp): Locator => page.getByRole("link", { name }).first();

async function shoot(name: string, shown: string): Promise<void> {
  await expect(page.getByRole("main").getByText(shown).first()).toBeVisible();
  await page.mouse.move(0, 0);
  await page.screenshot({ path: `docs/images/${name}.png`, animations: "disabled" });
}

async function openVolume(name: string): Promise<void> {
  await page.keyboard.press("Control+k");
  await page.getByRole("combobox", { name: "Search" }).fill(name);
  await page.getByRole("option", { name }).first().click();
  await expect(page.getByRole("heading", { name, exact: true })).toBeVisible();
}

async function apply(reason: string): Promise<void> {
  await page.getByLabel(/^Reason/).waitFor();
  await applyPlan(page, reason);
  await expectRunToEnd(page);
}

try {
  await page.goto("/");
  // The walk deletes volumes, so it must stop here on anything but the demo.
  await expect(button("Reset the demo")).toBeVisible();
  await link(/^All .* volumes, .* TiB/).waitFor();
  await shoot("overview", "Needs attention");

  await link(/^Reclaim a node/).click();
  await shoot("wizard", "Point of no return");

  await link("Overview").click();
  await link(/^Held and idle/).click();
  await expect(page.getByRole("row", { name: /CronJob reporting\/quarter-close/ })).toBeVisible();

  await openVolume("data-elasticsearch-0");
  await shoot("volume", "From workload to disk");
  await button("Quarantine").click();
  const toast = await applyInPlace(page);
  await button("Undo").click();
  await expect(toast).toContainText("is restored");
  await button("Dismiss").click();

  await openVolume("data-elasticsearch-1");
  await button("Delete").click();
  await shoot("plan", "Point of no return");
  await apply("Elasticsearch was uninstalled");
  await link("Audit trail").click();
  await button("Verify").click();
  await expect(page.getByText("The chain is intact")).toBeVisible();

  await openVolume("documents-data");
  await shoot("stuck", "has been Terminating");
  await button("Rescue the PVC").click();
  await apply("Deleted by mistake");
} finally {
  await browser.close();
}
