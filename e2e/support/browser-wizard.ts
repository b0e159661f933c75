import { expect, type Locator, type Page } from "@playwright/test";

const RUN_TIMEOUT_MS = 180_000;

/** Types into each confirmation the text that it asks for. Returns those texts. */
export async function typeConfirmations(page: Page): Promise<string[]> {
  await expect(page.getByLabel(/^Reason/)).toBeVisible();
  const typed: string[] = [];
  for (const field of await page.locator("input[data-expected]").all()) {
    const expected = (await field.getAttribute("data-expected"))!;
    await field.fill(expected);
    typed.push(expected);
  }
  return typed;
}

/** Confirms and applies the plan on the page, and follows to its run. Returns the run's id. */
export async function applyPlan(page: Page, reason = "Clean-up in a test"): Promise<string> {
  await typeConfirmations(page);
  await page.getByLabel(/^Reason/).fill(reason);
  await page.getByRole("button", { name: /^Apply/ }).click();
  await page.waitForURL(/\/runs\/[^/]+$/);
  return new URL(page.url()).pathname.split("/").at(-1)!;
}

/** Applies the quarantine in the open panel, and waits until its toast says that it is done. Returns that toast. */
export async function applyInPlace(page: Page): Promise<Locator> {
  await page.getByRole("dialog").getByRole("button", { name: "Apply plan" }).click();
  const toast = page.getByRole("region", { name: /^Notifications/ });
  await expect(toast).toContainText(/(is|are) in the recycle bin/, { timeout: RUN_TIMEOUT_MS });
  return toast;
}

/** Waits on a run's page until the run has ended, and expects it to have ended as `status`. */
export async function expectRunToEnd(page: Page, status = "succeeded") {
  const shown = page.getByRole("status", { name: "Run status" });
  await expect(shown).toContainText(/succeeded|failed|stale|cancelled/i, { timeout: RUN_TIMEOUT_MS });
  expect((await shown.innerText()).toLowerCase(), await page.getByRole("main").innerText()).toContain(status);
}
