import type { Page } from "@playwright/test";
import { applyPlan, expect, expectRunToEnd, test } from "@/e2e/support/browser";
import { startProductProcess, type ProductProcess } from "@/e2e/support/product-process";
import { startSubstrateWorld, type SubstrateWorld } from "@/testing/substrate";

for (const shape of ["older", "newer"] as const) {
  test.describe(`on the ${shape} shape`, () => {
    let world: SubstrateWorld, product: ProductProcess, stuckDisk: string;

    test.beforeAll(async () => {
      world = await startSubstrateWorld({ shape });
      stuckDisk = world.crashed("team/stuck", "node-2");
      world.substrate.tryDelete("team/stuck");
      world.substrate.start("team/next", "node-3", { disk: world.crashed("team/previous") });
      product = await startProductProcess(null, { config: world.config });
    });
    test.afterAll(() => product.stop().then(() => world.stop()));
    test.beforeEach(async ({ page }) => {
      await page.goto(await product.signInLink());
    });

    async function expectInAudit(page: Page, runId: string, acts: string[]) {
      const done = (await product.all("/audit", { run: runId }))
        .filter(({ action, outcome }) => action.startsWith("act.") && outcome === "succeeded")
        .reverse();
      expect(done.map(({ action }) => action).filter((action) => action !== "act.remember")).toEqual(acts);
      await page.goto(`${product.url}/audit?run=${runId}`);
      for (const { summary } of done)
        await expect(page.getByRole("row").filter({ hasText: summary }).first()).toBeVisible();
    }

    test("an actor stuck in DELETING is cleared", async ({ page }) => {
      await page.goto(`${product.url}/actors?state=DELETING`);
      await page.getByRole("row", { name: /stuck/ }).getByRole("link", { name: "data" }).click();
      await expect(page.getByRole("table", { name: "Where it is attached" }).getByRole("row").last()).toContainText(
        /No node.*Never seen.*node-2/,
      );
      await page.getByRole("button", { name: "Delete the actor" }).first().click();
      await expect(page.getByRole("radio", { name: /Free the disk/ })).toBeDisabled();
      const runId = await applyPlan(page);
      await expectRunToEnd(page);
      expect([
        world.substrate.actors.has("team/stuck"),
        world.gce.disks.has(stuckDisk),
        world.gce.copiesOf(stuckDisk).length,
      ]).toEqual([false, false, 1]);
      await expectInAudit(page, runId, ["act.copy-disk", "act.detach-disk", "act.delete-actor"]);
    });

    test("a crashed actor whose disk is awaited cannot be deleted", { tag: "@slow" }, async ({ page }) => {
      const target = { source: "substrate", kind: "Actor", namespace: "team", name: "previous" };
      const options = JSON.stringify({ action: "delete" });
      await page.goto(
        `${product.url}/plans/new?${new URLSearchParams({ playbook: "recover-actor", ...target, options })}`,
      );
      const blockers = page.getByRole("list", { name: "Blockers" });
      await expect(blockers).toContainText("team/next is waiting for the same disk");
      await blockers.getByRole("button", { name: "Free the disk" }).click();
      await expect(page.getByRole("heading", { level: 1 })).toHaveText("Free the disks of actor team/previous");
    });

    test("a blocked shared disk is freed for the next actor", async ({ page }) => {
      await expect(page.getByRole("listitem", { name: "team/next" })).toContainText("It cannot resume");
      await page.getByRole("button", { name: "Free the disk" }).first().click();
      const runId = await applyPlan(page);
      await expectRunToEnd(page);
      await page.goto(`${product.url}/actors`);
      await expect(page.getByRole("row", { name: /next/ })).toContainText(/RUNNING.*node-3/);
      await expect(page.getByRole("row", { name: /previous/ })).toContainText("CRASHED");
      await expectInAudit(page, runId, ["act.detach-disk"]);
    });
  });
}

test.describe("with shared volumes", () => {
  let world: SubstrateWorld, product: ProductProcess, disk: string;

  test.beforeAll(async () => {
    world = await startSubstrateWorld({ shape: "sharing" });
    ({ disk } = world.substrate.share("team/workspace"));
    world.substrate.start("team/half-way", "node-1", { shared: "workspace", stalls: true });
    product = await startProductProcess(null, { config: world.config });
  });
  test.afterAll(() => product.stop().then(() => world.stop()));

  test("a stranded actor is deleted, and its shared volume stays", async ({ page }) => {
    await page.goto(await product.signInLink());
    await expect(page.getByRole("listitem", { name: /half-way/ })).toContainText("It is stuck in RESUMING");
    expect((await product.untilFinding({ rule: "stranded-actor" })).summary).toContain("attached to node-1");
    await page.goto(`${product.url}/actors`);
    const row = page.getByRole("row", { name: /half-way.*shared: workspace/ });
    await row.getByRole("button", { name: "Recover" }).click();
    await expect(page.getByRole("radio", { name: /Retry the call/ })).toBeChecked();
    await page.getByRole("radio", { name: /Delete the actor/ }).click();
    await expect(page.getByText("Shared volume workspace stays.")).toBeVisible();
    await applyPlan(page);
    await expectRunToEnd(page);
    expect([world.substrate.actors.size, world.gce.disks.has(disk)]).toEqual([0, true]);
  });
});
