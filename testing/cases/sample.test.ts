import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { HEALTHY_NAMESPACES } from "@/demo/fleet";
import { scan } from "@/server/cli/scan";
import { expectPlainConsequence } from "./consequences";

const SAMPLE = join(import.meta.dirname, "../../public/sample");

test("the bundled sample shows each kind of verdict, and flags nothing healthy", async () => {
  const asOf = Date.parse(readFileSync(join(SAMPLE, "as-of.txt"), "utf8").trim());
  const { findings } = await scan({ from: [join(SAMPLE, "cluster.json")], complete: true, asOf });
  expect(new Set(findings.map(({ verdict }) => verdict))).toEqual(new Set(["stuck", "at-risk", "orphan", "unknown"]));
  expect(findings.filter(({ subject }) => HEALTHY_NAMESPACES.includes(subject.namespace))).toEqual([]);
findings.forEach(expectPlainConsequence);
});
