import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { eventually } from "@/lab";
import { expectNoSeriousViolation } from "@/e2e/support/axe";
import { applyPlan, expect, expectRunToEnd, test } from "@/e2e/support/browser";

/** The five that the product exists for, each with the button between its link and its plan, if there is one. */
const INCIDENTS = [
  [/crashed actor/, "Delete the actor"],
  [/deleted cluster/, "Delete these disks"],
  [/Reclaim a node/, null],
  [/VolumeAttributesClass change that failed/, "Roll back to silver"],
  [/dataset that hangs/, "Finish the delete"],
] as const;

let demo: ChildProcess, url: string;
let output = "";

test.describe("the built demo", { tag: "@slow" }, () => {
  test.describe.configure({ mode: "serial", timeout: 600_000 });

  test.beforeAll(async () => {
    demo = spawn(process.execPath, ["bin/unberth.js", "--port", "0", "--data-dir", "never-made"]);
    for (const stream of [demo.stdout!, demo.stderr!]) stream.on("data", (text) => (output += text));
    url = await eventually("the demo's link", () => /http:\/\/127\.0\.0\.1:\d+(?=\n\nCtrl-C)/.exec(output)?.[0], {
      timeoutMs: 220_000,
    });
  });
  test.afterAll(async () => {
    if (demo.kill("SIGINT")) await once(demo, "exit");
  });

  test("starts when no source is configured, and takes each incident from the overview to its run in three clicks", async ({
    page,
  }) => {
    expect(output).not.toContain("could not");
    const runs = [];
    for (const [title, remedy] of INCIDENTS) {
      await page.goto(url);
      await page.getByRole("link", { name: title }).first().click();
      await page.waitForURL((now) => now.pathname !== "/");
      if (remedy) await page.getByRole("button", { name: remedy }).first().click();
      runs.push(await applyPlan(page));
    }
    for (const id of runs) {
      await page.goto(`${url}/runs/${id}`);
      await expectRunToEnd(page);
    }
    const { latest } = await (await page.request.get(`${url}/api/v1/savings`)).json();
    expect(latest.map(({ title }: any) => title).join(), "a reclaim moves data, and saves nothing").toMatch(
      /^(?!.*Reclaim).*Delete actor/,
    );
  });

  test("passes axe on the pages that only it fills", async ({ page }) => {
    const pages = {
      "/actors": "triage",
      "/classes": "platinum",
      "/classes/claim?source=prod-us1&namespace=invoicing&name=tax-db": "Pinned",
      "/costs": "Waste over time",
      "/costs/oversized": "scans-data",
      "/costs/report": "commerce",
      "/policies/policy?name=ci-leftovers": "e2e-8841",
      "/questions": "ml",
      "/timeline?q=year-end-export": "year-end-export",
      "/maintenance": "store-01",
      "/storage-classes": "Swap the default",
      "/datasets": "Mounted by",
      "/bin": "Safety copies",
      "/tokens": "No tokens yet",
    };
    for (const [path, text] of Object.entries(pages)) {
      for (const colorScheme of ["light", "dark"] as const) {
        await page.emulateMedia({ colorScheme });
        await page.goto(url + path);
        await expect(page.getByRole("main").getByText(text).first()).toBeVisible();
        await expectNoSeriousViolation(page, `${path} in ${colorScheme}`);
      }
    }
  });

  test("says why a pod does not start, from its name to its volume's page", async ({ page }) => {
    await page.goto(url);
    await page.getByRole("button", { name: /Find a volume/ }).click();
    await page.getByRole("combobox").fill("timeseries-1");
    await expect(page.getByRole("option").first()).toContainText("Its disk is in us-central1-f, and no node is.");
    await page.keyboard.press("Enter");
    const row = page.getByRole("listitem").filter({ hasText: "3 pods cannot start" });
    await row.getByRole("link", { name: "data-timeseries-1" }).click();
    await expect(page.getByRole("main")).toContainText("Pod telemetry/timeseries-1 cannot start.");
    await expect(page.getByRole("link", { name: "The same cause holds back 2 other pods" })).toBeVisible();
    await expect(page.getByRole("listitem", { name: "Disk" })).toContainText("us-central1-f");
    await expectNoSeriousViolation(page, "a blocked volume");
  });

  test("says before any choice that it cannot move a volume, and folds the plan's steps", async ({ page }) => {
    await page.goto(`${url}/volume?id=${encodeURIComponent("prod-us1|PersistentVolumeClaim|archive|scans-data")}`);
    await page.getByRole("button", { name: "Move…" }).click();
    const why = page.getByRole("list", { name: "Why it cannot run" });
    await expect(why).toContainText("The demo's nodes are stand-ins");
    await page.getByLabel("Size", { exact: true }).fill("100Gi");
    const copy = page.getByRole("button", { name: /^Copy, with/ });
    await expect(copy).toHaveAttribute("aria-expanded", "false");
    await copy.click();
    await expect(page.getByRole("heading", { name: /^Verify the copy/ })).toBeVisible();
    await expect(why.getByRole("listitem")).toHaveCount(1);
    await expectNoSeriousViolation(page, "a move's plan");
  });

  test("lets the pinned class change end", async ({ page }) => {
    await page.goto(`${url}/classes/claim?source=prod-us1&namespace=invoicing&name=tax-db`);
    await page.getByRole("button", { name: "Roll back to silver" }).click();
    await applyPlan(page);
    await expect(page.getByRole("region", { name: "What to do" })).toContainText(/HDB_TOTAL_IOPS.*silver is restored/);
    await page.getByRole("button", { name: "Demo: raise the cloud's quota" }).click();
    await expectRunToEnd(page);
    await expect(page.getByRole("main")).toContainText("Restored: the volume has silver");
  });

  test("says that it does not use the data folder that it was given", () => {
    expect(output).toMatch(/The demo does not use --data-dir\b/);
    expect(existsSync("never-made")).toBe(false);
  });

  test("leads with what destroys nothing, where it is not sure", async ({ page }) => {
    const mainButton = page.getByRole("list", { name: "Findings" }).getByRole("button").first();
    await page.goto(`${url}/findings?q=documents-data`);
    await expect(mainButton).toHaveText("Rescue the PVC");
    await page.goto(`${url}/findings?q=snapshot-before-v16`);
    await expect(mainButton).toHaveText("Keep it");
    await mainButton.click();
    await applyPlan(page);
    await expectRunToEnd(page);
    const findings = async () => (await page.request.get(`${url}/api/v1/findings?q=snapshot-before-v16`)).json();
    await expect.poll(findings).toMatchObject({ total: 0 });
  });

  test("can be reset", async ({ page }) => {
    const stuckActors = async () =>
      (await (await page.request.get(`${url}/api/v1/actors?state=DELETING`)).json()).total;
    await expect.poll(stuckActors).toBe(0);
    await page.goto(url);
    await page.getByRole("button", { name: "Reset the demo" }).click();
    await expect.poll(stuckActors, { timeout: 220_000 }).toBe(1);
  });
});
