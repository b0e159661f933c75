import { cronJob } from "@/lab";
import { expectNoSeriousViolation } from "@/e2e/support/axe";
import { dashboardForFile, expect, test } from "@/e2e/support/browser";
import { expectWholeFirstPaint, watchLoads } from "@/e2e/support/first-paint";
import { releasedVolume, unusedVolume, usedVolume } from "@/e2e/support/browser-fleet";

const { lab, product } = dashboardForFile();

/** Each page, with a text that shows once it has loaded. */
const pages: [path: string, text: string][] = [];

test.beforeAll(async () => {
  const [orphan, doomed] = await Promise.all([
    releasedVolume(lab, "shop/old"),
    releasedVolume(lab, "shop/doomed"),
    usedVolume(lab, "shop/web"),
    usedVolume(lab, "shop/stuck"),
    unusedVolume(lab, "shop/archive").then(() => lab.kube.apply(cronJob("shop/yearly", { claims: ["archive"] }))),
  ]);
  await lab.kube.remove("PersistentVolumeClaim", "shop/stuck");
  await product.untilFinding("shop/stuck");
  const { run } = await product.carryOut("delete-orphan", (await product.untilOrphan(doomed.name)).subject);
  const plan = await product.plan("delete-orphan", (await product.untilOrphan(orphan.name)).subject);
  pages.splice(
    0,
    Infinity,
    ["/", "Where the trouble is"],
    ["/findings", "Select all matching"],
    ["/volumes", "On no node"],
    ["/volumes?view=table&by=claim", "Terminating"],
    ["/idle", "Overrule…"],
    [`/volume?id=${encodeURIComponent("lab|PersistentVolumeClaim|shop|stuck")}`, "was created"],
    ["/timeline?q=stuck", "Matching volumes"],
    [`/plans/${plan.id}`, "Point of no return"],
    [`/runs/${run.id}`, "Every step is done"],
    ["/runs", "Clean-up in a test"],
    ["/approvals", "Nothing waits for approval"],
    ["/audit", "run.finish"],
    ["/audit?entry=1", "Follows"],
    ["/sources", "Coverage"],
    ["/import", "kubectl get"],
  );
});

test("every page passes axe in both themes, and fits a phone", async ({ page }) => {
  test.slow();
  for (const [path, text] of pages) {
    await page.setViewportSize({ width: 1440, height: 900 });
    await page.goto(path);
    await expect(page.locator("body")).toContainText(text, { useInnerText: true, ignoreCase: true });
    for (const colorScheme of ["light", "dark"] as const) {
      // Reduced motion, so that no colour is measured half-way through a transition.
      await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
      await expect(page.locator("html")).toContainClass(colorScheme);
      await expectNoSeriousViolation(page, `${path} in ${colorScheme}`);
    }
    await page.setViewportSize({ width: 390, height: 844 });
    await expect
      .poll(() => page.evaluate(() => document.documentElement.scrollWidth), { message: `the width of ${path}` })
      .toBe(390);
  }
});

test.describe("far from the server", () => {
  test.use({ timezoneId: "Asia/Kathmandu", locale: "de-DE" });

  test("every page arrives whole, reads nothing again and does not shift", async ({ page }) => {
    // As for any user: this leaves the time zone and the fonts.
    await page.goto("/sign-in");
    await page.waitForLoadState("load");
    const loads = await watchLoads(page);
    const all: typeof pages = [
      // A dialog is drawn only by the browser.
      ...pages.filter(([path]) => !path.includes("entry=")),
      ["/costs", "One sample a day"],
      ["/maintenance", "No node has local volumes"],
      ["/bin", "Nothing is in quarantine"],
      ["/policies", "No policy yet"],
      ["/runs/no-such-run", "Not found"],
      ["/findings?verdict=nonsense", "address has a mistake"],
    ];
    for (const [path, text] of all) await expectWholeFirstPaint(page, loads, path, text);
    expect(await (await page.request.get("/timeline?q=stuck")).text()).toContain("UTC+5:45");
  });
});

test("the palette and the phone's menu pass axe, and give the focus back", async ({ page }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await page.goto("/runs");
  await expect(page.getByRole("table")).toBeVisible();
  for (const name of ["Find a volume", "Menu"]) {
    await page.getByRole("button", { name }).press("Enter");
    await expect(page.getByRole("dialog")).toContainText("Findings");
    await expectNoSeriousViolation(page, name);
    await page.keyboard.press("Escape");
    await expect(page.getByRole("button", { name })).toBeFocused();
  }
});
