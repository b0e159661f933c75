import { readdirSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { registry } from "@/server/registry";
import { sectionAt, SECTIONS, tabsShown } from "./navigation";
import { pagesMatching } from "./palette-pages";
import { summarizeSources } from "./summarize-sources";

const pages = readdirSync("app", { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith("page.tsx"))
  .map((file) => dirname(`/${file}`));
const tabs = SECTIONS.flatMap((section) => section.tabs ?? []);

test("every page but the account's belongs to an entry of the side bar, and every entry and tab is a page", () => {
  expect(pages.filter((page) => !sectionAt(page)).toSorted()).toEqual(["/sign-in", "/tokens"]);
  expect(pages).toEqual(expect.arrayContaining([...SECTIONS, ...tabs].map(({ href }) => href)));
});

test("a tab waits only for a page that an extension has", () => {
  const ids = registry.extensions.flatMap(({ page }) => page?.id ?? []);
  expect(tabs.flatMap(({ needs }) => needs ?? []).toSorted()).toEqual(ids.toSorted());
});

test("a tab with nothing to list shows only while it is open", () => {
  const optional = tabs.filter(({ needs }) => needs);
  const shown = (pathname: string, available: string[]) => tabsShown(optional, pathname, available).map((t) => t.label);
  expect(shown("/volumes", [])).toEqual([]);
  expect(shown("/datasets", ["actors"])).toEqual(["Actors", "Datasets"]);
});

test("the palette reaches every tab by its name", () => {
  for (const { label, href } of SECTIONS.flatMap((section) => [section, ...(section.tabs?.slice(1) ?? [])]))
    expect(pagesMatching(label).map((page) => page.href)).toContain(href);
  expect(["storage class", "token", "idle"].map((typed) => pagesMatching(typed).map(({ href }) => href))).toEqual([
    ["/storage-classes"],
    ["/tokens"],
    ["/volumes?idle=true"],
  ]);
});

test("of 30 sources the side bar names the three worst, and gives the age of the oldest live one", () => {
  const states = { 4: "syncing", 7: "partial", 9: "partial", 12: "partial", 20: "failed" };
  const all = Array.from({ length: 30 }, (_, id) => ({ id, state: states[id] ?? "ready", live: id > 0, readAt: id }));
  expect(summarizeSources(all)).toMatchObject({
    named: [{ id: 20 }, { id: 7 }, { id: 9 }],
    unnamed: 2,
    ready: 25,
    oldest: { id: 1 },
  });
});
