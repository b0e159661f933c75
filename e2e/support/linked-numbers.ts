import { expect, type Page } from "@playwright/test";

/** Sizes, prices and counts that stand alone, and so not the digits in a name such as `data-1`. */
const FIGURE = /(?<![\w.$/-])(?:\$[\d,.]*\d|[\d,.]*\d (?:[KMGTP]iB|B)\b|\d(?:[\d,]*\d)?(?![\w./-]))/g;

function figuresIn(text: string): string[] {
  return [...new Set(text.replaceAll(/\s+/g, " ").match(FIGURE))];
}

/** Every link of the page's main part that shows a figure, with the figures of all the links to one address. */
export async function linkedNumbers(page: Page): Promise<Map<string, string[]>> {
  const links = await page
    .getByRole("main")
    .getByRole("link")
    .evaluateAll((all) =>
      all.map((link) => [link.getAttribute("href")!, link.ariaLabel ?? (link as HTMLElement).innerText] as const),
    );
  const found = new Map<string, string[]>();
  for (const [href, text] of links)
    if (figuresIn(text).length > 0) found.set(href, [...(found.get(href) ?? []), ...figuresIn(text)]);
  return found;
}

/** A group's row stands for several findings, and the pager counts rows. So this reads every page. */
async function findingsListed(page: Page): Promise<number> {
  const main = page.getByRole("main");
  const counts = await main
    .locator('[aria-label="Findings"] > li')
    .evaluateAll((rows) => rows.map((row) => Number((row as HTMLElement).dataset.findings)));
  const here = counts.reduce((sum, n) => sum + n, 0);
  const pager = main.getByText(/^[\d,]+–[\d,]+ of [\d,]+ rows$/);
  const next = main.getByRole("button", { name: "Next page", disabled: false }).last();
  if (!(await pager.count()) || !(await next.count())) return here;
  const url = new URL(page.url());
  url.searchParams.set("page", String(Number(url.searchParams.get("page") ?? 1) + 1));
  await page.goto(url.href);
  await expect(pager).toBeVisible();
  return here + (await findingsListed(page));
}

/** How many rows the open list has on all its pages. Undefined where it draws cards, or only one of its tabs. */
async function lengthOf(page: Page): Promise<number | undefined> {
  const main = page.getByRole("main");
  const [pager, rows] = [main.getByText(/^1–\d+ of [\d,]+$/), main.locator("tbody tr")];
  if (new URL(page.url()).pathname === "/findings") return findingsListed(page);
  if (await main.getByRole("button", { name: /^(Picture|In quarantine)/, pressed: true }).count()) return undefined;
  return (await pager.count()) ? Number((await pager.innerText()).replace(/.* |,/g, "")) : rows.count();
}

/** A list must state each figure as its total, and be as long as it says. A page of one thing must show each. */
export async function expectToOpen(page: Page, href: string, figures: string[]): Promise<void> {
  await page.goto(href);
  const [main, total] = [page.getByRole("main"), page.getByRole("status", { name: "Total" })];
  const isOneThing = /^\/(volume\?|runs\/)/.test(href);
  await expect(isOneThing ? main.getByRole("heading", { level: 1 }) : total, href).toBeVisible();
  await expect(main.getByRole("status", { name: "Loading" })).toHaveCount(0);
  const shown = figuresIn(await (isOneThing ? main : total).innerText());
  expect.soft(shown, href).toEqual(expect.arrayContaining(figures));
  const length = isOneThing ? undefined : await lengthOf(page);
  if (length !== undefined) expect.soft(length.toLocaleString("en-US"), `the rows of ${href}`).toBe(shown[0]);
}
