import { resolve } from "node:path";
import { Command, Option } from "commander";
import packageJson from "@/package.json" with { type: "json" };
import { defaultDataDir } from "./data-dir";
import { parsePort, parseVerdicts, withSourceFlags, type SourceFlags } from "./flags";
import { findingsReport, gapsReport, notesReport, type Terminal } from "./report";
import { exitCodeOf, readNothing, scan, type ScanFlags } from "./scan";
import { setUp } from "./setup";
import { why, type WhyFlags } from "./why";
import { whyReport } from "./why-report";
import { KINDS } from "./why-target";

interface ServeFlags extends SourceFlags {
  port: number;
  host: string;
  dataDir?: string;
  readOnly?: boolean;
  demo?: boolean;
}

const EXAMPLES = `
Examples:
  unberth                                       serve the current context
  unberth --context prod --context staging      serve two clusters
  unberth -n shop -n payments                   serve only these namespaces
  unberth --demo                                try it on staged incidents
  unberth why pod/db-0 -n shop                  say why a pod does not start
  unberth scan --from cluster.json --complete   diagnose an export
  unberth scan --from support-bundle.tar.gz     diagnose a support bundle`;

const EXIT_CODES = `
Exit codes:
  0  it ran
  1  there is a finding with a --fail-on verdict
  2  bad input, or nothing could be read (with --fail-on: any source or namespace)`;

const WHY_HELP = `
Examples:
  unberth why pod/db-0 -n shop
  unberth why sts db -n shop
  unberth why pvc/data-db-0 --from support-bundle.tar.gz

--json prints {"object", "state", "summary", "chain", "cause", "evidence",
"nextStep", "findings", "notLookedAt"}. The state is one of stuck, waiting,
at-risk, not-storage, unknown, ok, in-use, held and unused.

Exit codes:
  0  it answered, whatever the answer
  2  bad input, no such object or several, or the cluster could not be read`;

/** Resolves once it is written, since a pipe takes only so much at a time. A reader that has left is no fault. */
function print(text: string): Promise<void> {
  return new Promise((done) => process.stdout.once("error", () => done()).write(text, () => done()));
}

function terminal(): Terminal {
  const { isTTY, columns } = process.stdout;
  return { width: isTTY ? columns || 80 : Infinity, colour: isTTY && process.stdout.hasColors() };
}

async function runScan(flags: ScanFlags): Promise<void> {
  const result = await scan(flags);
  const { findings, sources } = result;
  const code = exitCodeOf(result, flags.failOn);
  if (flags.json) await print(`${JSON.stringify({ findings, sources }, null, 2)}\n`);
  else if (!readNothing(result)) await print(findingsReport(result, terminal()));
  const reported = sources.filter(
    ({ state, live, scope }) => !flags.json || (live && state === "failed") || scope?.problems.length,
  );
  for (const line of [...sources.flatMap(notesReport), ...reported.flatMap(gapsReport)]) console.error(line);
  // A credential plugin that never answered would keep the process alive.
  process.exit(code);
}

async function runWhy(words: string[], flags: WhyFlags): Promise<void> {
  const answer = await why(words, flags);
  await print(flags.json ? `${JSON.stringify(answer, null, 2)}\n` : whyReport(answer, terminal()));
  // As after a scan.
  process.exit(0);
}

async function runServe({ port, host, dataDir, readOnly = false, demo = false, ...flags }: ServeFlags): Promise<void> {
  const setup = await setUp(flags, !demo);
  const { serve } = await import("./serve");
  const given = { "--data-dir": dataDir, DATABASE_URL: process.env.DATABASE_URL || undefined, "--grace": flags.grace };
  const notForDemo = Object.entries(given).flatMap(([name, value]) => (value === undefined ? [] : name));
  await serve({ ...setup, port, host, dataDir: resolve(dataDir ?? defaultDataDir()), readOnly, demo, notForDemo });
}

export function buildProgram(): Command {
  const program = new Command("unberth")
    .description(`${packageJson.description}.\nWith no command, it serves the dashboard.`)
    .version(packageJson.version, "-V, --version", "print the version")
    .helpOption("-h, --help", "print this help")
    .enablePositionalOptions()
    .showHelpAfterError("Run it with --help for the flags.")
    .exitOverride();

  const serveFlags = (command: Command): Command =>
    withSourceFlags(command)
      .optionsGroup("Server:")
      .option("--port <number>", "port to listen on", parsePort, 3000)
      .option("--host <address>", "address to listen on", "127.0.0.1")
      .option("--data-dir <folder>", "where the history is kept (default: your data folder)")
      .option("--read-only", "refuse every change")
      .addOption(
        new Option("--demo", "serve a local demo cluster with staged incidents").conflicts([
          "kubeconfig",
          "context",
          "namespace",
          "config",
          "osCloud",
          "from",
        ]),
      )
      .action(runServe);
  serveFlags(program).addHelpText("after", EXAMPLES);
  serveFlags(program.command("serve", { hidden: true }).description("Serve the dashboard"));

  withSourceFlags(program.command("scan").description("Print the findings and exit"))
    .optionsGroup("Output:")
    .option("--json", 'print {"findings": [...], "sources": [...]}')
    .option("--fail-on <verdict>", "exit 1 on a stuck, at-risk, orphan or unknown finding; repeats", parseVerdicts)
    .addHelpText("after", EXIT_CODES)
    .action((flags: ScanFlags) => runScan({ ...program.opts<SourceFlags>(), ...flags }));

  const whyCommand = program
    .command("why")
    .summary("Say why a pod, a workload, a PVC or a PV is stuck")
    .description("Print the chain from workload to disk, what is stuck in it and why, and the next step.")
    .usage("KIND/NAME [options]")
    .argument("<object...>", `KIND/NAME or KIND NAME. KIND is ${KINDS}`);
  withSourceFlags(whyCommand, "look for it in this namespace (default: the context's; in an export, any)")
    .optionsGroup("Output:")
    .option("--json", "print the answer as JSON")
    .option("--full", "also read the cluster-wide lists that show another user of the same disk")
    .addHelpText("after", WHY_HELP)
    .action((words: string[], flags: WhyFlags) => runWhy(words, { ...program.opts<SourceFlags>(), ...flags }));

  program
    .command("move-history")
    .description("Copy the SQLite history into the PostgreSQL database that DATABASE_URL names")
    .option("--data-dir <folder>", "where the history is kept (default: your data folder)")
    .action(async ({ dataDir = program.opts<ServeFlags>().dataDir }: { dataDir?: string }) => {
      const { moveHistoryCommand } = await import("./move-history");
      console.log(await moveHistoryCommand(resolve(dataDir ?? defaultDataDir()), process.env.DATABASE_URL));
    });
  return program;
}
