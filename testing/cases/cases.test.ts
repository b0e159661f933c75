import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scan } from "@/server/cli/scan";
import { qualifiedName, type Ref } from "@/server/model/ref";
import { expectPlainConsequence } from "./consequences";

const AS_OF = Date.parse("2026-12-26T12:00:00Z");
const folders = readdirSync(import.meta.dirname, { withFileTypes: true }).filter((entry) => entry.isDirectory());

const label = (ref: Ref) => `${ref.kind} ${qualifiedName(ref)}`.toLowerCase();

test.each(folders.map(({ name }) => name))("%s", async (name) => {
  const folder = join(import.meta.dirname, name);
  const { complete = true, expect: wanted } = JSON.parse(readFileSync(join(folder, "expect.json"), "utf8"));
  const from = readdirSync(folder).flatMap((file) => (file === "expect.json" ? [] : join(folder, file)));
  const { findings } = await scan({ from, complete, asOf: AS_OF });
  findings.forEach(expectPlainConsequence);
const expectations = Object.entries<string>(wanted).map(([ref, verdict]) => ({ ref: ref.toLowerCase(), verdict }));

  const orphans = findings.filter(({ verdict }) => verdict === "orphan").map(({ subject }) => label(subject));
  expect(orphans.sort()).toEqual(expectations.flatMap(({ ref, verdict }) => (verdict === "orphan" ? ref : [])).sort());

  for (const { ref, verdict } of expectations.filter((each) => !each.verdict.endsWith("orphan"))) {
    const touching = findings.filter(({ subject, related }) => [subject, ...related].map(label).includes(ref));
    const verdicts = touching.map((finding) => finding.verdict);
    if (verdict === "quiet") expect(verdicts, ref).toEqual([]);
    else expect(verdicts, ref).toContain(verdict);
  }
});
