import { spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import getPort from "get-port";
import { eventually } from "@/lab";
import { peakMemory, percentile, timed } from "./measuring";

export const PROGRAM = fileURLToPath(new URL("../../bin/unberth.js", import.meta.url));
const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** npm starts a shell, and that the server. */
function lastDescendant(pid: number): number {
  const child = Number.parseInt(spawnSync("pgrep", ["-P", String(pid)], { encoding: "utf8" }).stdout);
  return child ? lastDescendant(child) : pid;
}

/** Runs `npm start` on the built product, and waits until its API lists exactly `orphans` orphans. */
export async function launch(flags: string[], dataDir: string, orphans: number) {
  const [port, token] = [await getPort({ host: "127.0.0.1" }), randomUUID()];
  const url = `http://127.0.0.1:${port}`;
  async function get(path: string) {
    const response = await fetch(url + path, { headers: { authorization: `Bearer ${token}` }, redirect: "error" });
    const body = await response.text();
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${body.slice(0, 200)}`);
    return body;
  }
  const start = performance.now();
  const args = ["start", "--", ...flags, "--grace", "0s", "--port", String(port), "--data-dir", dataDir];
  const child = spawn("npm", args, {
    cwd: ROOT,
    env: { ...process.env, UNBERTH_TOKEN: token, npm_config_update_notifier: "false" },
    stdio: ["ignore", "ignore", "inherit"],
  });
  const exited = once(child, "exit");
  const kill = () => child.exitCode === null && child.signalCode === null && process.kill(lastDescendant(child.pid!));
  process.once("exit", kill);
  const stop = async () => {
    process.off("exit", kill);
    kill();
    await exited;
  };
  const isComplete = async () =>
    JSON.parse(await get("/api/v1/sources")).items.every(({ state }) => state === "ready") &&
    JSON.parse(await get("/api/v1/findings?verdict=orphan&limit=1")).total === orphans;
  try {
    await eventually("complete findings", async () => child.exitCode !== null || isComplete(), { timeoutMs: 300_000 });
    const [ms, pid] = [performance.now() - start, lastDescendant(child.pid!)];
    return { url, token, get, stop, ms, peak: () => peakMemory(pid) };
  } catch (error) {
    await stop();
    throw error;
  }
}

export type Product = Awaited<ReturnType<typeof launch>>;

/** Owners and a policy are on. The timeline always is. */
export async function writeConfig(dir: string, name: string, kubeconfigs: string[]) {
  const file = join(dir, `${name}.json`);
  const config = {
    owners: { label: "team" },
    policies: [{ name: "all", match: { namespaces: ["team-*"] }, idleFor: "6h", action: "quarantine" }],
    clusters: kubeconfigs.map((kubeconfig, n) => ({ id: n === 0 ? "lab" : `lab-${n}`, kubeconfig })),
  };
  await writeFile(file, JSON.stringify(config));
  return file;
}

/** The median time and memory of some launches, each on an empty data folder. */
export async function medianLaunch(config: string, orphans: number, turns = 3) {
  const [times, peaks]: number[][] = [[], []];
  for (let turn = 0; turn < turns; turn++) {
    const product = await launch(["--config", config], await mkdtemp(`${config}-data-`), orphans);
    times.push(product.ms);
    peaks.push(product.peak());
    await product.stop();
  }
  return { ms: percentile(times, 0.5), peak: percentile(peaks, 0.5) };
}

export const query = (name: string, input: object = {}) =>
  `/api/query/${name}?input=${encodeURIComponent(JSON.stringify(input))}`;

/** Reads each path in turn, `rounds` times after one round to warm up. Returns the path with the worst p95. */
export async function slowestRead(product: Product, paths: Record<string, string>, rounds: number) {
  const times = Object.entries(paths).map(([name, path]) => ({ name, path, samples: [] as number[] }));
  for (let round = 0; round <= rounds; round++) {
    for (const { path, samples } of times) {
      const ms = await timed(() => product.get(path));
      if (round > 0) samples.push(ms);
    }
  }
  const results = times.map(({ name, samples }) => ({ name, p95: percentile(samples, 0.95) }));
  console.error(results.map(({ name, p95 }) => `  ${name}: ${Math.round(p95)} ms`).join("\n"));
  return results.reduce((worst, each) => (each.p95 > worst.p95 ? each : worst));
}
