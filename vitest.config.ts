import { join } from "node:path";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

const MINUTE = 60_000;
const onRealServers = { testTimeout: 4 * MINUTE, hookTimeout: 5 * MINUTE };

/** Files that take over a minute, the longest first. */
const LONGEST = [
  "ci/crash-sweep",
  "ci/real-node-sweep",
  "ci/image",
  "ci/real-node",
  "ci/package",
  "ci/many-datasets",
  "ci/openstack",
  "ci/current-verdicts",
  "ci/custom-resources",
  "ci/thousand-orphans",
  "ci/demo",
  "cluster/kubernetes-reading",
];

function rankOf({ moduleId }: TestSpecification): number {
  const rank = LONGEST.findIndex((name) => moduleId.endsWith(`/e2e/${name}.test.ts`));
  return rank < 0 ? LONGEST.length : rank;
}

/** A fresh clone has no timings, and by size alone a short file that runs for minutes would start last and end alone. */
class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    return (await super.sort(files)).toSorted((a, b) => rankOf(a) - rankOf(b));
  }
}

export default defineConfig({
  resolve: {
    alias: { "@": import.meta.dirname, "next/headers": join(import.meta.dirname, "testing/next-headers.ts") },
  },
  oxc: { jsx: { runtime: "automatic" } },
  test: {
    setupFiles: ["testing/environment-setup.ts"],
    // Lab tests mostly wait for controllers, so even two cores carry three of them.
    maxWorkers: 3,
    // Files share a worker's modules, since loading and warming the product anew costs seconds for each.
    // So a `vi.mock` would outlast its file, and the linter refuses it. Use `vi.spyOn`.
    isolate: false,
    // The default of a second would be a test of the machine's speed.
    expect: { poll: { timeout: MINUTE / 2 } },
    sequence: { sequencer: LongestFirst },
    experimental: { fsModuleCache: true },
    projects: [
      {
        extends: true,
        test: {
          name: "unit",
          include: ["{server,components,scripts,lab,testing}/**/*.test.ts", "e2e/clouds/*.test.ts"],
          testTimeout: MINUTE,
          hookTimeout: MINUTE,
        },
      },
      { extends: true, test: { name: "lab", include: ["e2e/cluster/**/*.test.ts"], ...onRealServers } },
      { extends: true, test: { name: "ci", include: ["e2e/ci/**/*.test.ts"], ...onRealServers } },
    ],
  },
});
