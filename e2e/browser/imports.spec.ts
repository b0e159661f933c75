import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dashboardForFile, expect, test } from "@/e2e/support/browser";
import { bound, bytesOf, listOf, sample, user } from "@/testing/exports";

const { lab, product } = dashboardForFile({ lab: { controllers: false } });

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
    await expect(page.getByLabel(/holds everything/)).not.toBeChecked();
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
    await expect(imported).toContainText(/-kubernetes.*-openstack/);
    await expect(imported).toContainText("its table is cut off");
    await page.getByRole("button", { name: "Remove" }).click();
    await expect(imported).toBeHidden();
  },
);

test(
  "files chosen one by one are imported together, and open their own findings",
  { tag: "@slow" },
  async ({ page }) => {
    const choose = (name: string, buffer: Buffer) =>
      page.getByLabel("Export files").setInputFiles({ name, mimeType: "application/json", buffer });
    const chooseCase = (path: string) => choose(path.split("/")[1], readFileSync(join("testing/cases", path)));
    const send = () => page.getByRole("button", { name: "Import", exact: true }).click();
    const [chosen, alert] = [
      page.getByRole("list", { name: /imported together/ }),
      page.getByRole("main").getByRole("alert"),
    ];

    await choose("healthy.json", bytesOf([...bound("a/used"), user("a/used")]));
    await send();
    await expect(alert).toContainText("It has 1 volume and no findings. Some kinds of object are not in it");
    await expect(chosen).toBeHidden();

    await chooseCase("core-export-without-pods/cluster.json");
    await send();
    await page.waitForURL(/findings\?source=import-/);
    await page.getByRole("listitem").filter({ hasText: "may be in use" }).getByRole("link").click();
    await page.waitForURL(/\/volume\?/);
    await expect(page.getByRole("main")).toContainText('tick "The export holds everything"');

    await page.goto("/import");
    await chooseCase("cloud-ebs-in-a-shared-account/cluster.json");
    await choose("wrong.json", Buffer.from("{"));
    await chooseCase("cloud-ebs-in-a-shared-account/disks.json");
    await page.getByRole("button", { name: "Leave out wrong.json" }).click();
    await expect(chosen.getByRole("listitem")).toHaveText([/^cluster\.json/, /^disks\.json/]);
    await page.getByLabel(/holds everything/).check();
    await send();
    await page.waitForURL(/findings\?source=import-/);
    const source = new URL(page.url()).searchParams.get("source")!;
    const own = await product.all("/findings", { source });
    expect(own.length).toBeLessThan((await product.findings()).length);
    await expect(page.getByRole("status", { name: "Total" })).toContainText(new RegExp(`^${own.length} finding`));
    await expect(page.getByRole("button", { name: `Remove filter: Source: ${source}` })).toBeVisible();
  },
);
