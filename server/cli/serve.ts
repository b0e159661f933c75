import type { RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { provideGateway } from "@/server/actions/gateway";
import { chooseSignIn } from "@/server/auth/choose";
import type { Config } from "@/server/config/schema";
import { createGateway } from "@/server/http/gateway";
import { listen, localHostOf } from "@/server/http/listen";
import { stillStarting, webListener } from "@/server/http/web";
import { log } from "@/server/log";
import { listOf } from "@/server/model/words";
import { finishStagingSoon } from "@/server/operations/demo/finish-staging";
import { createRuntime, type RuntimeOptions } from "@/server/runtime/create-runtime";
import type { Source } from "@/server/sources/source";
import { openDemoOrSample } from "./demo-or-sample";
import { notesReport } from "./report";
import { Shutdown } from "./shutdown";

export interface ServeOptions {
  config: Config;
  sources: Source[];
  /** False when nothing names a cluster, a cloud or an export. */
  hasSource: boolean;
  port: number;
  host: string;
  dataDir: string;
  readOnly: boolean;
  demo: boolean;
  /** The settings that were given, and that the demo has its own for. */
  notForDemo: string[];
}

/** This code is bundled into dist/server. */
const PACKAGE_ROOT = fileURLToPath(new URL("../..", import.meta.url));

async function start(
  { config, sources, hasSource, host, dataDir, readOnly, demo, notForDemo, ...asked }: ServeOptions,
  shutdown: Shutdown,
): Promise<void> {
  const demoOrSample = demo || !hasSource;
  const dev = process.env.UNBERTH_DEV === "1";
  const dir = dev ? PACKAGE_ROOT : join(PACKAGE_ROOT, "dist", "web");
  const { signIn, linkToken } = await chooseSignIn({
    config,
    host,
    port: asked.port,
    token: process.env.UNBERTH_TOKEN,
    demo: demoOrSample,
  });

  let answer: RequestListener = stillStarting;
  const server = (await listen(host, asked.port)).on("request", (request, response) => answer(request, response));
  const { port } = server.address() as AddressInfo;

  if (demoOrSample)
    console.log(
      `${demo ? "Starting" : "No cluster or cloud is configured, so this is"} the demo: a real control plane on loopback.`,
    );
  // No refusal, since the image always passes --data-dir.
  if (demoOrSample && notForDemo.length > 0)
    console.error(
      `The demo does not use ${listOf(notForDemo)}. It has its own settings, and a temporary history that is removed when it stops.`,
    );
  const options: RuntimeOptions = demoOrSample
    ? await openDemoOrSample({ config, readOnly, sampleDir: join(dir, "public", "sample") }, shutdown)
    : {
        config,
        sources,
        dataDir,
        readOnly,
        databaseUrl: process.env.DATABASE_URL || undefined,
      };
  const runtime = await createRuntime(options);
  shutdown.add(() => runtime.close());
  for (const line of runtime.inventoryService.statuses().flatMap(notesReport)) console.error(line);
  shutdown.add(() => server.close().closeAllConnections());

  // A stray error must not end the runs that are under way.
  process.on("uncaughtException", (err) => log.error({ err }, "An error was not handled"));
  const gateway = createGateway(runtime, signIn);
  provideGateway(gateway);
  answer = webListener({ server, host, port, dir, dev, publicUrl: config.publicUrl, gateway });

  finishStagingSoon(runtime);

  const address = config.publicUrl ?? `http://${localHostOf(host)}:${port}`;
  const link = linkToken ? new URL(`/?${new URLSearchParams({ token: linkToken })}`, address).href : address;
  console.log(
    [options.notice, `\nUnberth is ready${options.readOnly ? ", read-only" : ""}:\n\n  ${link}\n\nCtrl-C stops it.`]
      .filter(Boolean)
      .join("\n"),
  );
}

/** Resolves once the dashboard is being served. */
export async function serve(options: ServeOptions): Promise<void> {
  const shutdown = new Shutdown();
  try {
    await start(options, shutdown);
  } catch (error) {
    await shutdown.run();
    throw error;
  }
}
