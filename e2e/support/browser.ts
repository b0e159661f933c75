import { test as base, expect, type Page } from "@playwright/test";
import { startLab, type Lab, type LabOptions } from "@/lab";
import { checkChartAllowsWrites } from "./chart";
import { startProductProcess, type ProcessOptions, type ProductProcess } from "./product-process";

export { expect };
export * from "./browser-wizard";

/** A page shows its data before its scripts run, and takes no key or file until then. */
export async function untilInteractive(page: Page): Promise<void> {
  await page.locator("body > fieldset:disabled").waitFor({ state: "detached" });
}

/** A test fails if its page logs an error. One that provokes errors on purpose pushes patterns to `expectedErrors`. */
export const test = base.extend<{ expectedErrors: RegExp[] }>({
  expectedErrors: ({}, use) => use([]),
  page: async ({ page, expectedErrors }, use) => {
    const errors: string[] = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => {
      if (message.type() === "error") errors.push(`${message.text()} (${message.location().url})`);
    });
    for (const name of ["goto", "reload"] as const) {
      const load = page[name].bind(page) as (...args: unknown[]) => ReturnType<Page["goto"]>;
      page[name] = async (...args: unknown[]) => {
        const response = await load(...args);
        await untilInteractive(page);
        return response;
      };
    }
    await use(page);
    const unexpected = errors.filter((error) => !expectedErrors.some((pattern) => pattern.test(error)));
    expect(unexpected, "errors in the browser console").toEqual([]);
  },
});

export type DashboardOptions = {
  /** Or what starts one, such as a real node. */
  lab?: LabOptions | (() => Promise<Lab>);
  /** Runs on the lab before the product starts. What it returns configures the product. */
  stage?(lab: Lab): Promise<ProcessOptions | void>;
};

/**
 * A lab and the built product for one spec file, both filled in before the first test.
 * Each test's page is signed in, and `page.goto` takes a path.
 */
export function dashboardForFile(options: DashboardOptions = {}) {
  const [lab, product] = [{} as Lab, {} as ProductProcess];
  test.beforeAll(async () => {
    Object.assign(lab, await (typeof options.lab === "function" ? options.lab() : startLab(options.lab)));
    Object.assign(product, await startProductProcess(lab, (await options.stage?.(lab)) ?? {}));
    await product.untilSynced();
  });
  test.afterAll(async () => {
    await product.stop?.();
    if (lab.audit) await checkChartAllowsWrites(lab).finally(() => lab.stop());
  });
  test.use({ baseURL: ({}, use) => use(product.url) });
  test.beforeEach(async ({ context }) => {
    await context.request.get(await product.signInLink());
  });
  return { lab, product };
}
