import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { createServer, request as forward } from "node:http";
import { join } from "node:path";
import type { Browser, Page } from "@playwright/test";
import { claim, namespace, startLab, type Lab } from "@/lab";
import { startIdentityProvider, type IdentityProvider } from "../support/identity-provider";
import { applyPlan, expect, expectRunToEnd, test } from "@/e2e/support/browser";
import { startPostgres, type Postgres } from "@/testing/postgres";
import { startWebhookReceiver } from "@/testing/receivers";
import { startProductProcess, type ProductProcess } from "@/e2e/support/product-process";

// `npm test` runs this on one server with SQLite. `.ci/run` runs it again on two replicas with PostgreSQL.
const REPLICAS = process.env.TEST_DATABASE === "postgresql" ? 2 : 1;
const ACCOUNTS = {
  planner: ["storage"],
  approver: ["storage"],
  viewer: ["everyone"],
  "shop-team": ["shop"],
  stranger: ["sales"],
  // This group has no role. It answers for the owner "games".
  player: ["game-devs"],
};
const ROLES = [
  { group: "storage", role: "operator" },
  { group: "everyone", role: "viewer" },
  { group: "shop", role: "operator", namespaces: ["shop"] },
];

const replicas: ProductProcess[] = [];
const served = new Set<string>();
let lab: Lab, provider: IdentityProvider, postgres: Postgres | undefined, url: string;
let chat: Awaited<ReturnType<typeof startWebhookReceiver>>;
let turn = 0;

/** Sends each request to the next replica, so that nothing can rest on reaching the same one twice. */
const balancer = createServer((request, response) => {
  const replica = replicas[turn++ % replicas.length];
  served.add(replica.url);
  const onward = forward(replica.url + request.url, { method: request.method, headers: request.headers }, (answer) =>
    answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
  );
  response.on("close", () => onward.destroy());
  request.pipe(onward.on("error", () => response.destroy()));
});

test.describe.configure({ mode: "serial" });

test.beforeAll(async () => {
  await once(balancer.listen(0, "127.0.0.1"), "listening");
  url = `http://127.0.0.1:${(balancer.address() as any).port}`;
  [lab, provider, postgres] = await Promise.all([
    startLab(),
    startIdentityProvider(`${url}/api/auth/callback`, ACCOUNTS),
    REPLICAS > 1 ? startPostgres() : undefined,
  ]);
  const claims = ["shop/old-orders", "shop/old-carts", "payroll/old-salaries"];
  await lab.kube.apply(namespace("shop"), namespace("payroll"), ...claims.map((key) => claim(key)));
  for (const key of claims) await lab.untilBound(key);

  const [clientSecretFile, sessionSecretFile] = [join(lab.dir, "client"), join(lab.dir, "session")];
  await writeFile(clientSecretFile, `${provider.clientSecret}\n`);
  await writeFile(sessionSecretFile, "s".repeat(40));
  chat = await startWebhookReceiver();
  const config = {
    owners: { label: "team", contacts: { games: { group: "game-devs", webhookUrlFile: chat.urlFile } } },
    publicUrl: url,
    approvals: { required: true },
    signIn: { issuer: provider.issuer, clientId: provider.clientId, clientSecretFile, sessionSecretFile, roles: ROLES },
  };
  const env = postgres ? { DATABASE_URL: await postgres.newDatabase() } : undefined;
  replicas.push(
    ...(await Promise.all(Array.from({ length: REPLICAS }, () => startProductProcess(lab, { config, env })))),
  );
});

test.afterAll(async () => {
  balancer.close().closeAllConnections();
  provider?.stop();
  chat?.stop();
  await Promise.all(replicas.map((replica) => replica.stop()));
  await Promise.all([lab?.stop(), postgres?.stop()]);
});

async function signIn(browser: Browser, account: keyof typeof ACCOUNTS, path = "/"): Promise<Page> {
  const page = await (await browser.newContext({ baseURL: url })).newPage();
  await page.goto(path);
  await page.getByRole("button", { name: "Continue with single sign-on" }).click();
  await page.getByLabel("Account").fill(account);
  await page.getByRole("button", { name: "Log in" }).click();
  await page.waitForURL(`${url}/**`);
  return page;
}

const deleteLink = (namespace: string, name: string) =>
  `/plans/new?${new URLSearchParams({ playbook: "delete-orphan", source: "lab", kind: "PersistentVolumeClaim", namespace, name })}`;
const get = async (page: Page, path: string) => (await page.request.get(path)).json();
const untilReady = (page: Page) =>
  expect
    .poll(async () => Promise.all(replicas.map(async () => (await get(page, "/api/v1/sources")).items[0].state)))
    .toEqual(replicas.map(() => "ready"));

test("one person plans a delete, a viewer is refused, a second person approves, and the audit trail names each", async ({
  browser,
}) => {
  const { handle } = await lab.untilBound("shop/old-orders");
  const planner = await signIn(browser, "planner", "/findings?verdict=orphan");
  await expect(planner).toHaveURL(/\/findings\?verdict=orphan$/);
  await untilReady(planner);
  await planner.goto(deleteLink("shop", "old-orders"));
  const id = await applyPlan(planner, "The shop moved to a new database");
  await expect(planner.getByRole("button", { name: "Approve" })).toBeDisabled();
  await expect(planner.getByRole("button", { name: "Reject" })).toBeDisabled();
  await expect(planner.getByRole("button", { name: "Cancel run" })).toBeEnabled();

  const viewer = await signIn(browser, "viewer", `/runs/${id}`);
  await expect(viewer.getByRole("button", { name: "Approve" })).toBeDisabled();
  const data = { planHash: (await get(viewer, `/api/v1/runs/${id}`)).plan.hash };
  for (const page of [viewer, planner])
    expect((await page.request.post(`/api/v1/runs/${id}/approve`, { data })).status()).toBe(403);
  expect(lab.disks.has(handle)).toBe(true);

  const approver = await signIn(browser, "approver", "/approvals");
  await approver.getByRole("link", { name: "Review" }).click();
  await approver.getByRole("button", { name: "Approve" }).click();
  await expectRunToEnd(planner);
  expect(lab.disks.has(handle)).toBe(false);

  await viewer.goto("/audit");
  const row = (who: string, text: RegExp) =>
    viewer
      .getByRole("row")
      .filter({ hasText: `${who}@example.test` })
      .filter({ hasText: text })
      .first();
  await expect(row("planner", /Delete PVC shop\/old-orders/)).toBeVisible();
  await expect(row("approver", /approv/i)).toBeVisible();
  await expect(row("viewer", /refused/i)).toBeVisible();
  expect(await get(viewer, "/api/v1/audit/verify")).toMatchObject({ intact: true });
  expect(served.size).toBe(REPLICAS);
});

test("a role that is limited to a namespace sees nothing of any other", async ({ browser }) => {
  const planner = await signIn(browser, "planner");
  await planner.goto(deleteLink("payroll", "old-salaries"));
  const id = await applyPlan(planner);
  const { pv } = await lab.untilBound("payroll/old-salaries");

  const page = await signIn(browser, "shop-team", "/volumes?by=claim");
  await expect(page.getByText("old-carts").first()).toBeVisible();
  const { paths } = await get(page, "/api/v1/openapi.json");
  const lists = Object.keys(paths).filter((path) => paths[path].get && !path.includes("{"));
  const queries = [
    ["overview.get", {}],
    ["search.find", { q: "old" }],
    ["volumes.groups", { by: "claim" }],
  ].map(([name, input]) => `/api/query/${name as string}?input=${JSON.stringify(input)}`);
  const pages = ["/", "/findings", "/volumes?view=table", "/runs", "/audit", `/runs/${id}`];
  const showing = async (who: Page) => {
    const shown = [];
    for (const path of [...lists, ...queries, ...pages, "/api/v1/audit/export?format=csv", `/api/v1/runs/${id}`]) {
      if (new RegExp(`payroll|old-salaries|${pv.metadata.name}`).test(await (await who.request.get(path)).text()))
        shown.push(path);
    }
    return shown;
  };
  expect(await showing(planner)).toEqual(
    expect.arrayContaining([
      ...queries,
      ...pages,
      "/api/v1/findings",
      "/api/v1/audit/export?format=csv",
      `/api/v1/runs/${id}`,
    ]),
  );
  expect(await showing(page)).toEqual([]);
  const document = await page.request.get("/volumes?view=table");
  expect(document.headers()["cache-control"]).toMatch(/private.*no-store/);
  expect(await document.text()).toContain("old-carts");
  for (const { value } of (await page.context().cookies(url)).filter(({ httpOnly }) => httpOnly))
    expect(await document.text()).not.toContain(value);
  // A stranger is sent to sign in. These are answered with a page all the same.
  for (const [method, path] of [
    ["GET", "/volumes"],
    ["POST", "/volumes"],
    ["GET", "/_next/volumes"],
  ])
    expect(await (await fetch(url + path, { method })).text()).not.toMatch(/data-answers|old-carts/);
  expect((await get(page, "/api/v1/volumes")).total).toBe(1);
  const target = { source: "lab", kind: "PersistentVolumeClaim", namespace: "payroll", name: "old-salaries" };
  expect((await page.request.post("/api/v1/plans", { data: { playbook: "delete-orphan", target } })).status()).toBe(
    403,
  );
});

test("a token made in the browser works until it is revoked, and signing out ends the session", async ({
  browser,
  request,
}) => {
  const page = await signIn(browser, "viewer", "/tokens");
  await page.getByRole("button", { name: "New token" }).click();
  await page.getByLabel("Name", { exact: true }).fill("scrape");
  await page.getByLabel("Role").selectOption("admin");
  await page.getByRole("button", { name: "Make token" }).click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("rights that you do not have");
  await page.getByLabel("Role").selectOption("viewer");
  await page.getByRole("button", { name: "Make token" }).click();
  const token = await page.getByText(/^unberth_/).innerText();
  const scrape = (bearer: string) => request.get(`${url}/metrics`, { headers: { authorization: `Bearer ${bearer}` } });
  expect(await (await scrape(token)).text()).toContain("unberth_orphan_bytes");
  expect((await scrape(replicas[0].token)).status(), "UNBERTH_TOKEN is no way round OIDC").toBe(401);

  await page.getByRole("button", { name: "Done" }).click();
  await page.getByRole("button", { name: "Revoke scrape" }).click();
  await expect(page.getByRole("row", { name: /scrape/ })).toContainText("revoked");
  expect((await scrape(token)).status()).toBe(401);

  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(page).toHaveURL(/\/sign-in/);
  expect((await page.request.get("/api/v1/findings")).status()).toBe(401);
  const logs = replicas.map((replica) => replica.output()).join("");
  expect([token, provider.clientSecret].filter((secret) => logs.includes(secret))).toEqual([]);
});

test("an owner with no role follows the link, keeps one volume, releases the rest, and sees nothing else", async ({
  browser,
}) => {
  const claims = ["games/saves", "games/replays"];
  await lab.kube.apply(namespace("games", { labels: { team: "games" } }), ...claims.map((key) => claim(key)));
  for (const key of claims) await lab.untilBound(key);
  const planner = await signIn(browser, "planner", "/findings?namespace=games&verdict=orphan");
  for (const name of ["saves", "replays"]) await planner.getByLabel(`Select games/${name}`).check();
  await planner.getByRole("button", { name: "Ask the owners" }).click();
  await expect(planner.getByRole("dialog").getByRole("listitem", { name: "games" })).toContainText("PVC games/saves");
  await planner.getByLabel("Time to answer").selectOption("3 days");
  await planner.getByLabel("Note").fill("Spring cleaning");
  await planner.getByRole("button", { name: "Ask", exact: true }).click();
  await expect(planner.getByRole("link", { name: "Waiting for games, deadline in 3 days" })).toHaveCount(2);
  expect(chat.texts).toHaveLength(1);

  const link = chat.texts[0].split("\n").at(-1)!;
  const owner = await signIn(browser, "player", link);
  const failures: string[] = [];
  owner.on("response", (response) => response.status() >= 400 && failures.push(response.url()));
  await expect(owner).toHaveURL(link);
  await owner.reload();
  await expect(owner.getByText("2 unanswered")).toBeVisible();
  await owner.getByRole("listitem", { name: "PVC games/saves" }).getByRole("button", { name: "Keep" }).click();
  await owner.getByLabel("Reason").fill("Players come back");
  await owner.getByLabel("Until").fill("2999-06-30");
  await owner.getByRole("dialog").getByRole("button", { name: "Keep" }).click();
  await owner.getByRole("button", { name: "Release the rest" }).click();
  await owner.getByRole("dialog").getByRole("button", { name: "Release" }).click();
  await expect(owner.getByText("1 kept, 1 released")).toBeVisible();

  await owner.goto("/volumes");
  await expect(owner).toHaveURL(`${url}/questions`);
  await owner.getByRole("button", { name: "Closed" }).click();
  await expect(owner.getByRole("row", { name: /1 kept, 1 released/ })).toBeVisible();
  expect(failures).toEqual([]);
  for (const path of ["/api/v1/volumes", "/api/v1/sources", "/api/v1/events", "/api/v1/openapi.json", "/metrics"])
    expect((await owner.request.get(path)).status(), path).toBe(403);
  const answer = `/api/v1${new URL(link).pathname}/answer`;
  expect((await planner.request.post(answer, { data: { choice: "release" } })).status()).toBe(403);

  await planner.goto("/idle");
  await expect(planner.getByRole("row", { name: /saves/ })).toContainText(
    /player@example.test answered Keep on .*, until 2999.*Players come back/,
  );
});

test("someone in no mapped group is turned away, and told why", async ({ browser }) => {
  const page = await signIn(browser, "stranger");
  await expect(page.getByText("in no group that has a role")).toBeVisible();
  expect((await page.request.get("/api/v1/findings")).status()).toBe(401);
});
