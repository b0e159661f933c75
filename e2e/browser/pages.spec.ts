import { expectNoSeriousViolation } from "@/e2e/support/axe";
import { pod } from "@/lab";
import { dashboardForFile, expect, test } from "@/e2e/support/browser";
import { releasedVolume, unusedVolume, usedVolume } from "@/e2e/support/browser-fleet";
import { startProductProcess } from "@/e2e/support/product-process";

const volumes: Record<string, { name: string; handle: string }> = {};

const { lab, product } = dashboardForFile({
  async stage(lab) {
    [volumes.web, volumes.cache, volumes.old] = await Promise.all([
      usedVolume(lab, "shop/web"),
      usedVolume(lab, "shop/cache", "node-2"),
      releasedVolume(lab, "ops/old", "50Gi"),
    ]);
  },
});

const exportOf = (claimName: string) => ({
  apiVersion: "v1",
  kind: "PersistentVolume",
  metadata: { name: `pv-${claimName}`, uid: "exported", creationTimestamp: "2020-01-01T00:00:00Z" },
  spec: {
    capacity: { storage: "7Gi" },
    persistentVolumeReclaimPolicy: "Retain",
    csi: { driver: "disk.example.test", volumeHandle: "exported-disk" },
    claimRef: { namespace: "elsewhere", name: claimName, uid: "gone" },
  },
  status: { phase: "Released", lastPhaseTransitionTime: "2020-02-01T00:00:00Z" },
});

test("a page follows the cluster without a reload", async ({ page }) => {
  await page.goto("/findings?q=fresh/");
  await expect(page.getByText("Nothing matches these filters")).toBeVisible();
  await unusedVolume(lab, "fresh/data");
  await expect(page.getByRole("listitem", { name: "data" })).toContainText("Orphan");
  await lab.kube.apply(pod("fresh/user", { claims: ["data"], node: "node-3" }));
  await expect(page.getByText("Nothing matches these filters")).toBeVisible();
});

test("a change between a page's render and its event stream is not lost", async ({ page }) => {
  let open = (): void => {};
  const held = new Promise<void>((resolve) => (open = resolve));
  await page.route(/api\/v1\/events/, async (route) => (await held, route.continue()));
  await page.goto("/findings?q=between/");
  await expect(page.getByText("Nothing matches these filters")).toBeVisible();
  await unusedVolume(lab, "between/data");
  await product.untilOrphan("between/data");
  open();
  await expect(page.getByRole("listitem", { name: "data" })).toContainText("Orphan");
});

test("the old page stays until the next has its data, and Back shows nothing old", async ({ page }) => {
  // The page's patience runs on this clock.
  await page.clock.install();
  await page.goto("/volumes?view=table");
  await page.clock.pauseAt(Date.now() + 60_000);
  const heading = page.getByRole("heading", { level: 1 });
  for (const [read, go, from, to] of [
    [/runs\.list/, () => page.getByRole("navigation").getByRole("link", { name: "Runs" }).click(), "Volumes", "Runs"],
    [/volumes\.list/, () => page.evaluate(() => history.back()), "Runs", "Volumes"],
  ] as const) {
    let answer = (): void => {};
    const held = new Promise<void>((resolve) => (answer = resolve));
    await page.route(read, async (route) => (await held, route.continue()));
    await go();
    await expect(page.locator("html")).toHaveAttribute("data-navigating");
    await expect(heading).toHaveText(from);
    answer();
    await expect(heading).toHaveText(to);
    expect(await page.getByRole("status", { name: "Loading" }).count()).toBe(0);
    await expect(page.locator("html")).not.toHaveAttribute("data-navigating");
  }
});

test("grouping, filters and order live in the URL", async ({ page }) => {
  await page.goto("/volumes");
  await expect(
    page.getByRole("listitem", { name: "node-2" }).getByRole("link", { name: /^cache, In use/ }),
  ).toBeVisible();
  await expect(
    page.getByRole("listitem", { name: "On no node" }).getByRole("link", { name: /Orphan, 50 GiB/ }),
  ).toBeVisible();
  await page.getByRole("button", { name: "Workload", exact: true }).click();
  await expect(page.getByRole("listitem", { name: "web-user" })).toBeVisible();

  await page.getByRole("button", { name: "Table" }).click();
  await page.getByLabel("Search volumes").fill("shop/");
  await expect(page).toHaveURL(/q=shop/);
  const byName = page.getByRole("columnheader", { name: "Volume" });
  await byName.getByRole("button").click();
  await expect(byName).toHaveAttribute("aria-sort", "ascending");
  await byName.getByRole("button").click();
  await expect(page).toHaveURL(/sort=-title/);

  await page.reload();
  await expect(page.getByRole("table").getByRole("link")).toHaveText(["web", "cache"]);
  await expect(page.getByLabel("Search volumes")).toHaveValue("shop/");
  await expect(page.getByRole("button", { name: "Workload", exact: true, pressed: true })).toBeVisible();
});

test("a volume's page reads its YAML from the cluster when asked", async ({ page }) => {
  await lab.kube.patch("PersistentVolumeClaim", "shop/web", { metadata: { labels: { tier: "front" } } });
  await page.goto(`/volume?id=${encodeURIComponent("lab|PersistentVolumeClaim|shop|web")}`);
  await expect(page.getByRole("region", { name: "Labels" })).toContainText("tier=front");
  const card = page.getByRole("region", { name: "YAML" });
  await card.getByRole("button", { name: "Show YAML" }).click();
  await expect(card).toContainText("Read from the cluster");
  await expect(card.locator("pre")).toContainText("tier: front");
  await expect(card.locator("pre")).not.toContainText("managedFields");
  await card.getByRole("button", { name: "PV", exact: true }).click();
  await expect(card.locator("pre")).toContainText(`volumeHandle: ${volumes.web.handle}`);
});

test("tabs keep the focus, and one with nothing to list shows only when it is asked for", async ({ page }) => {
  await page.goto("/volumes");
  const tabs = page.getByRole("navigation", { name: "Volumes" }).getByRole("link");
  await expect(page.getByRole("complementary")).toContainText("1 source");
  await expect(tabs).toHaveText(["All volumes", "Timeline", "StorageClasses"]);
  await tabs.last().press("Enter");
  await expect(page.getByRole("table", { name: "StorageClasses" })).toBeVisible();
  await expect(tabs.last()).toBeFocused();
  await expect(page.getByRole("heading")).toHaveText(["Volumes"]);

  await page.keyboard.press("Control+k");
  await page.getByRole("combobox", { name: "Search" }).fill("datasets");
  await page.keyboard.press("Enter");
  await expect(page.getByText("There are no Datasets")).toBeVisible();
  await expect(tabs.and(page.locator("[aria-current=page]"))).toHaveText("Datasets");
});

test("the keyboard alone finds a volume by any of its names, and opens its plan", async ({ page }) => {
  await page.goto("/runs");
  await expect(page.getByText("No plan has been applied yet")).toBeVisible();
  const names = [
    ["shop/cache", "cache"],
    [volumes.web.name, "web"],
    ["node-2", "cache"],
    ["web-user", "web"],
    [volumes.old.handle, "old"],
  ];
  for (const [query, name] of names) {
    await page.keyboard.press("Control+k");
    await page.getByRole("combobox", { name: "Search" }).fill(query);
    await expect(page.getByRole("option", { selected: true })).toContainText(`/ ${name}`);
    await page.keyboard.press("Enter");
    await expect(page.getByRole("heading", { level: 1 })).toHaveText(name);
  }
  const remedy = page.getByRole("button", { name: "Delete", exact: true });
  await expect(async () => {
    await page.keyboard.press("Tab");
    expect(await remedy.evaluate((button) => button === document.activeElement)).toBe(true);
  }).toPass({ intervals: [0], timeout: 60_000 });
  await page.keyboard.press("Enter");
  await expect(page.getByRole("list", { name: "Steps" })).toBeVisible();
});

test("an export is diagnosed and planned but never applied, and markup in it stays text", async ({
  page,
  expectedErrors,
}) => {
  expectedErrors.push(/400 .*api\/v1\/imports/);
  const markup = "<img src=x onerror=alert(1)>";
  const text = JSON.stringify(exportOf(markup));
  await page.goto("/import");
  await expect(page.getByText(/^crds=\$\(kubectl get crd .* && kubectl get .* > cluster\.json/)).toBeVisible();

  await page.getByLabel("Pasted export").fill(text.slice(0, 150));
  await page.getByRole("button", { name: "Import", exact: true }).click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText("pasted text");
  await expect(page.getByLabel("Pasted export")).toHaveValue(text.slice(0, 150));

  await page.getByLabel("Pasted export").clear();
  await page
    .getByLabel("Export files")
    .setInputFiles({ name: "cluster.json", mimeType: "application/json", buffer: Buffer.from(text) });
  await page.getByLabel(/holds everything/).check();
  await page.getByRole("button", { name: "Import", exact: true }).click();
  await page
    .getByRole("list", { name: "Findings" })
    .getByRole("link", { name: `elsewhere/${markup}` })
    .click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(markup);
  await expect(page.locator("img")).toHaveCount(0);
  await page.getByRole("button", { name: "Delete", exact: true }).click();
  await expect(page.getByRole("link", { name: "Download script" })).toBeVisible();
  await expect(page.getByRole("button", { name: /^Apply/ })).toBeDisabled();
  await expect(page.locator("img")).toHaveCount(0);

  await page.goto("/import");
  await page.getByRole("button", { name: "Remove" }).click();
  await expect(page.getByRole("region", { name: "Imported" })).toBeHidden();
});

test("with two clusters, one switch narrows its own tab, and survives a reload", async ({ page, context }) => {
  const data = JSON.stringify(exportOf("afar"));
  const headers = { authorization: `Bearer ${product.token}` };
  const { id, sources } = await (await context.request.post("/api/v1/imports", { headers, data })).json();
  const other: string = sources[0].id;
  const header = page.getByRole("banner");
  const main = page.getByRole("main");

  await page.goto("/volumes?view=table");
  await expect(page.getByRole("row", { name: /afar/ })).toContainText(other);
  await expect(page.getByRole("row", { name: /cache/ })).toContainText(lab.name);
  await expect(header.getByRole("button", { name: "All clusters" })).toBeEnabled();
  await header.getByRole("button", { name: "All clusters" }).press("Enter");
  await expectNoSeriousViolation(page, "the cluster switch");
  await page.keyboard.type(other);
  await page.keyboard.press("Enter");
  await expect(header.getByRole("button", { name: `Only ${other}` })).toBeFocused();
  await expect(main).toContainText("afar");
  await expect(main).not.toContainText("cache");
  expect(await (await context.request.get("/volumes?view=table")).text()).not.toContain("shop");

  const second = await context.newPage();
  await second.goto("/runs");
  await expect(second.getByRole("main")).toContainText(`in ${other}`);
  await second.getByRole("button", { name: "Show all clusters" }).click();
  await expect(second.getByRole("banner").getByRole("button", { name: "All clusters" })).toBeFocused();
  await second.close();
  await page.getByRole("navigation", { name: "Main" }).getByRole("link", { name: "Findings" }).click();
  await page.waitForURL("/findings");
  await expect(main).not.toContainText(/ops\s*\/\s*old/);
  await page.reload();
  await expect(header.getByRole("button", { name: `Only ${other}` })).toBeEnabled();

  await product.request("DELETE", "/imports/:id", { id });
  await expect(main).toContainText("You are seeing all clusters");
  await expect(main).toContainText(/ops\s*\/\s*old/);
});

test("a freeze shows on every page, and says why a plan cannot be applied", async ({ page }) => {
  const toggle = async (opener: string, reason: string) => {
    await page.goto("/approvals");
    await page.getByRole("button", { name: opener }).click();
    await page.getByLabel("Reason").fill(reason);
    await page.keyboard.press("Enter");
    await expect(page.getByRole("dialog")).toBeHidden();
  };
  await toggle("Freeze all changes…", "Black Friday");
  await page.goto(`/plans/new?playbook=delete-orphan&source=lab&kind=PersistentVolume&name=${volumes.old.name}`);
  await expect(page.getByText(/All changes are frozen by/).first()).toBeVisible();
  await expect(page.getByRole("region", { name: "Confirm" })).toContainText("frozen");
  await toggle("Lift the freeze…", "It is over");
  await expect(page.getByText(/All changes are frozen/)).toBeHidden();
});

test("a read-only server that may not list pods says both, and calls no claim an orphan", async ({ page }) => {
  await unusedVolume(lab, "blind/data");
  const read = ["get", "list", "watch"];
  const { kubeconfig } = await lab.addUser("limited", {
    rules: [{ apiGroups: [""], resources: ["namespaces", "persistentvolumes", "persistentvolumeclaims"], verbs: read }],
  });
  const limited = await startProductProcess(lab, {
    config: { clusters: [{ id: "lab", kubeconfig }] },
    args: ["--read-only"],
  });
  try {
    await page.goto(await limited.signInLink());
    await expect(page.getByText("lab could not be read in full")).toBeVisible();
    await expect(page.getByRole("list", { name: "Totals" }).getByRole("link", { name: /^Orphan/ })).toContainText(
      "at least",
    );
    await page.getByRole("link", { name: "See what is missing" }).click();
    await expect(
      page.getByRole("region", { name: "lab" }).getByRole("listitem").filter({ hasText: /^Pod:/ }),
    ).toContainText(/list.*pods/);
    await expect(page.getByText("lab could not be read in full")).toBeHidden();

    await page.goto(`${limited.url}/volume?id=${encodeURIComponent("lab|PersistentVolumeClaim|blind|data")}`);
    await expect(page.getByRole("main").getByText("Unknown", { exact: true })).toBeVisible();
    await expect(page.getByRole("listitem", { name: "Workload" })).toContainText("Could not be read");
    await page.getByRole("button", { name: "Keep…" }).focus();
    await expect(page.getByRole("tooltip")).toContainText("read-only");
  } finally {
    await page.close();
    await limited.stop();
  }
});

test("what is not there says so", async ({ page, expectedErrors }) => {
  expectedErrors.push(/status of 404/);
  for (const [path, words] of [
    ["/nowhere", "There is no page at this address"],
    ["/volume?id=lab|PersistentVolume||gone", "There is no such volume"],
    ["/runs/gone", "Not found"],
    ["/plans/new?playbook=delete-orphan", 'This link has no "source"'],
  ]) {
    await page.goto(path);
    await expect(page.getByRole("main")).toContainText(words);
  }
  expect(product.output()).not.toMatch(/"level":50/);
});
