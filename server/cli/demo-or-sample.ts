import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadConfig } from "@/server/config/load";
import { settingsOf, type Config } from "@/server/config/schema";
import { kindsToRead } from "@/server/holders/catalog";
import { log } from "@/server/log";
import { messageOf } from "@/server/model/fault";
import { registry } from "@/server/registry";
import type { RuntimeOptions } from "@/server/runtime/create-runtime";
import { fileInput } from "@/server/sources/exports/input";
import { openExports } from "@/server/sources/exports/open";
import { startDemo } from "./demo";
import type { Shutdown } from "./shutdown";

interface DemoOrSampleOptions {
  config: Config;
  readOnly: boolean;
  sampleDir: string;
}

async function openSample(
  { config, sampleDir }: DemoOrSampleOptions,
  dataDir: string,
  why: string,
): Promise<RuntimeOptions> {
  const asOf = Date.parse((await readFile(join(sampleDir, "as-of.txt"), "utf8")).trim());
  const sources = await openExports([await fileInput(join(sampleDir, "cluster.json"))], {
    registry,
    kinds: kindsToRead(registry, settingsOf(config)),
    complete: true,
    asOf,
  });
  return {
    config,
    sources,
    dataDir,
    readOnly: true,
    notice: `The demo could not start, so this is a sample export, read-only. ${why}`,
  };
}

/** The demo or, where it cannot run, the sample export. Its history is kept apart from the user's, and goes with it. */
export async function openDemoOrSample(options: DemoOrSampleOptions, shutdown: Shutdown): Promise<RuntimeOptions> {
  const dir = await mkdtemp(join(tmpdir(), "unberth-demo-"));
  const dataDir = join(dir, "data");
  shutdown.add(() => rm(dir, { recursive: true, force: true, maxRetries: 3 }));
  const demo = await startDemo({ dir }).catch(messageOf);
  if (typeof demo === "string") return openSample(options, dataDir, demo);
  shutdown.add(() => demo.stop());
  // The audit entries of its staging would push the link off the screen.
  log.level = process.env.UNBERTH_LOG_LEVEL ?? "warn";
  const { signIn, publicUrl } = options.config;
  return {
    config: { ...loadConfig(demo.configFile, registry), signIn, publicUrl },
    dataDir,
    readOnly: options.readOnly,
  };
}
