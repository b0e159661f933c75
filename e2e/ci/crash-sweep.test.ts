import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { test, vi } from "vitest";
import { sweepCrashes } from "@/e2e/crash/sweep";

// Each has a control plane of its own, and mostly waits for it.
vi.setConfig({ maxConcurrency: 3 });

// Not `import.meta.glob`: its answer is cached with this file, so a new scenario would be left out.
const folder = join(import.meta.dirname, "../crash/scenarios");

for (const file of readdirSync(folder)) {
  test.concurrent(`${basename(file, ".ts")} ends the same after a crash or a refusal at each act`, async () => {
    await sweepCrashes((await import(join(folder, file))).default);
  });
}
