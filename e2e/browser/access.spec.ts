import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { get } from "node:http";
import { expect, test } from "@/e2e/support/browser";
import { startProductProcess, type ProductProcess } from "@/e2e/support/product-process";

const SAMPLE = ["--from", `${process.cwd()}/public/sample/cluster.json`];
let product: ProductProcess;

test.beforeAll(async () => void (product = await startProductProcess(null, { args: SAMPLE })));
test.afterAll(() => product.stop());

const statusWith = (headers: Record<string, string>) =>
  new Promise((resolve) =>
    get(
      `${product.url}/api/v1/findings`,
      { headers: { authorization: `Bearer ${product.token}`, ...headers } },
      (response) => resolve(response.resume().statusCode),
    ),
  );

const failureOf = (...args: string[]) =>
  spawnSync(process.execPath, ["bin/unberth.js", ...args], { encoding: "utf8", timeout: 120_000 });

test("the printed link signs in, and leaves the token out of the address and of scripts' reach", async ({ page }) => {
  const response = await page.goto(await product.signInLink());
  await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
  expect(page.url()).toBe(`${product.url}/`);
  expect(await page.evaluate(() => document.cookie)).toMatch(/^(unberth-zone=[^;]*)?$/);
  expect(response!.headers()).toMatchObject({
    "content-security-policy": expect.stringMatching(/script-src 'nonce-[^']+' 'strict-dynamic';/),
    "x-frame-options": "DENY",
  });
});

test("every page address of every release answers, and one that moved takes its query along", async ({ request }) => {
  const open = (address: string, maxRedirects: number) =>
    request.get(product.url + address, { headers: { authorization: `Bearer ${product.token}` }, maxRedirects });
  const lists = readdirSync("testing/releases", { recursive: true, encoding: "utf8" });
  const released = lists
    .filter((file) => file.endsWith("pages.txt"))
    .flatMap((file) => readFileSync(`testing/releases/${file}`, "utf8").trim().split("\n"));
  expect(released).toContain("/idle");
  for (const address of new Set(released)) {
    const response = await open(`${address.replace("[id]", "some-id")}?q=a%26b`, 1);
    expect([response.status(), new URL(response.url()).searchParams.get("q")], address).toEqual([200, "a&b"]);
  }
  const moved = await open("/maintenance?show=policies&q=fast", 0);
  expect([moved.status(), moved.headers().location]).toEqual([307, "/storage-classes?q=fast"]);
});

test("without it a page asks for the token, then goes on to where the user was going", async ({ page }) => {
  await page.goto(`${product.url}/audit`);
  await page.getByLabel("Token").fill("wrong");
  await page.getByRole("button", { name: "Sign in" }).click();
  await expect(page.getByText("That token is wrong or out of date")).toBeVisible();
  await page.goto(`${product.url}/audit`);
  await page.getByLabel("Token").fill(product.token);
  await page.getByRole("button", { name: "Sign in" }).click();
  await expect(page).toHaveURL(`${product.url}/audit`);
});

test("another Host or Origin is refused, even with the token", async () => {
  expect(await statusWith({})).toBe(200);
  expect(await statusWith({ host: "rebound.example.test" })).toBe(403);
  expect(await statusWith({ origin: "http://other.example.test" })).toBe(403);
});

test("a busy port, and a public address with no sign-in, are refused with the fix", () => {
  expect(failureOf(...SAMPLE, "--port", new URL(product.url).port)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("choose another with --port"),
  });
  expect(failureOf(...SAMPLE, "--host", "0.0.0.0")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("Set UNBERTH_TOKEN"),
  });
});
