import { expect, test } from "vitest";
import { narrowingOfPage } from "./page-narrowing";

const PROD = { id: "prod", shares: true };

test.each([
  ["/findings", {}, true, "left out"],
  ["/findings", { source: "prod" }, true, "left out"],
  ["/findings", { source: "dev" }, false, "asks for dev"],
  ["/findings", { cluster: "dev" }, false, "asks for dev"],
  ["/timeline", { source: "dev" }, false, "asks for dev"],
  // These pages have no such filter, so the server still narrows their reads.
  ["/", { cluster: "dev" }, true, "left out"],
  ["/bin", { source: "dev" }, true, "left out"],
  ["/volumes", { cluster: "dev" }, true, "left out"],
  ["/audit", { run: "1" }, false, "one run or volume"],
  ["/policies", {}, true, "all its clusters"],
  ["/sources", {}, false, "Every source"],
])("%s with %o is narrowed: %s, and says “%s”", (path, params, isNarrowed, note) => {
  expect(narrowingOfPage(path, params, PROD)).toMatchObject({ isNarrowed, note: expect.stringContaining(note) });
});

test("with no cloud account, nothing is said of cloud disks", () => {
  expect(narrowingOfPage("/runs", {}, { ...PROD, shares: false }).note).toBeUndefined();
});

test("a new choice replaces a list's source, and leaves the address of one object alone", () => {
  expect(narrowingOfPage("/findings", { source: "dev" }, null).dropped).toContain("source");
  expect(narrowingOfPage("/plans/new", { source: "dev" }, PROD)).toEqual({ isNarrowed: false, dropped: [] });
});
