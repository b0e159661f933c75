import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { registry } from "@/server/registry";
import { worldOf } from "@/testing/world";
import { playbookSetsIn } from "./index";
import { judge, select, shellTestOf } from "./judge";
import { playbooksIn } from "./make-plan";

/** Their only act is one write to our own notes, so there is nothing that a crash could leave half done. */
const ONLY_WRITE_A_NOTE = ["dismiss-deleted-pv", "settle-owner", "settle-manager", "settle-kind"];

function sourcesIn(folder: string): string[] {
  const root = join(import.meta.dirname, folder);
  return readdirSync(root, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".ts") && !file.endsWith(".test.ts"))
    .map((file) => readFileSync(join(root, file), "utf8"));
}

const named = (sources: string[], pattern: RegExp) =>
  sources.flatMap((source) => [...source.matchAll(pattern)].map(([, name]) => name!)).sort();

test.each([
  ["Check", playbookSetsIn(registry).flatMap((set) => set.checks ?? [])],
  ["Selection", playbookSetsIn(registry).flatMap((set) => set.selections ?? [])],
])("every %s that is defined is registered, once", (kind, registered) => {
  const sources = sourcesIn("..");
  const defined = named(sources, new RegExp(`= define${kind}(?:<.*>)?\\(\\{\\s+type: "([^"]+)"`, "g"));
  expect(defined).toHaveLength(named(sources, new RegExp(`= (define${kind})\\b`, "g")).length);
  expect(registered.map(({ type }) => type).sort()).toEqual([...new Set(defined)]);
});

test("every playbook that acts outside has a crash scenario", () => {
  const staged = named(sourcesIn("../../e2e/crash/scenarios"), /playbook: "([^"]+)"/g);
  const files = readdirSync(join(import.meta.dirname, "../../e2e/crash/scenarios")).map((file) =>
    basename(file, ".ts"),
  );
  expect(
    playbooksIn(registry)
      .map(({ id }) => id)
      .filter((id) => ![...staged, ...files, ...ONLY_WRITE_A_NOTE].includes(id)),
  ).toEqual([]);
});

test("arguments that do not fit stop the plan, and the fault says which", () => {
  const inventory = worldOf([]).inventory();
  const target = { source: "lab", kind: "PersistentVolume", name: "pv", uid: "1" };
  const check = { type: "unwanted", args: { target, overruled: "grace" }, text: "" };
  expect(() => judge([check], inventory)).toThrow(/"unwanted" arguments[^]*overruled/);
  expect(() => shellTestOf(check, inventory)).toThrow(/"unwanted" arguments/);
  expect(() => select({ type: "if-disk-is-left", args: { target }, text: "" }, inventory)).toThrow(/acts/);
});
