import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dashboardForFile, expect, test } from "@/e2e/support/browser";
import { bound, bytesOf, listOf, sample, user } from "@/e2e/support/exports";

const { lab } = dashboardForFile({ lab: { controllers: false } });

test.beforeEach(({ page }) => page.goto("/import"));

test(
  "a folder is read by its layout, and what was skipped is shown before the findings",
  { tag: "@slow" },
  async ({ page }) => {
    const [claim, pv] = bound("a/used");
    const lists = join(lab.dir, "bundle", "cluster-resources");
    for (const folder of ["pvcs", "pods/logs"]) mkdirSync(join(lists, folder), { recursive: true });
    const files = {
      "pvs.json": [pv],
      "pvcs/a.json": [claim],
      "pods/a.json": [user("a/used")],
      "pods/logs/<b>.log": "x",
    };
    for (const [path, content] of Object.entries(files)) writeFileSync(join(lists, path), bytesOf(content));

    await page.getByLabel("Export folder").setInputFiles(join(lab.dir, "bundle"));
    await page.getByLabel(/holds everything/).check();
    await page.getByRole("button", { name: "Import", exact: true }).click();
    await expect(page.getByRole("main").getByRole("alert")).toContainText("not all of it was read");
    const imported = page.getByRole("region", { name: "Imported" });
    await expect(imported).toContainText("bundle/cluster-resources/pods/logs/<b>.log");
    await expect(imported).toContainText("a support bundle leaves out some kinds");
    await page.getByRole("button", { name: "Remove" }).click();
    await expect(imported).toBeHidden();
  },
);

test(
  "a paste is answered with the export command, and then read in both its formats",
  { tag: "@slow" },
  async ({ page, expectedErrors }) => {
    expectedErrors.push(/400 .*api\/v1\/imports/);
    const [paste, alert] = [page.getByLabel("Pasted export"), page.getByRole("main").getByRole("alert")];
    const send = () => page.getByRole("button", { name: "Import", exact: true }).click();
    await paste.fill("NAME   STATUS   VOLUME\ndata   Bound    pv-1\n");
    await send();
    await expect(alert).toContainText("> cluster.json");
    await expect(alert.getByRole("button", { name: "Copy command" })).toBeVisible();

    const cutTable = sample("openstack-volume-list.txt").trimEnd().split("\n").slice(0, -2).join("\n");
    await paste.fill(`${JSON.stringify(listOf(bound("a/x")))}\ncontrolplane $ openstack volume list\n${cutTable}`);
    await page.getByLabel(/When it was taken/).fill("2999-01-01T00:00");
    await send();
    await expect(alert).toContainText("is in the future");

    await page.getByLabel(/When it was taken/).clear();
    await send();
    const imported = page.getByRole("region", { name: "Imported" });
    await expect(imported.getByRole("link")).toHaveText([/-kubernetes$/, /-openstack$/]);
    await expect(imported).toContainText("its table is cut off");
  },
);
