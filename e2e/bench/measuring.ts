import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";

/** A line of the report. One with no target is there for comparison. */
export type Row = { measure: string; result: string; target?: string; met?: boolean };

export const seconds = (ms: number) => `${(ms / 1000).toFixed(1)} s`;
export const milliseconds = (ms: number) => `${Math.round(ms)} ms`;
export const mebibytes = (bytes: number) => `${Math.round(bytes / 2 ** 20).toLocaleString("en-US")} MiB`;
export const times = (ratio: number) => `${ratio.toFixed(1)} times`;
export const MIB = 2 ** 20;
export const say = (text: string) => console.error(`${new Date().toTimeString().slice(0, 8)} ${text}`);

export function percentile(values: number[], share: number) {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
}

export async function timed(work: () => Promise<unknown>) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The most memory that a running process has held, by the kernel's own count. */
export function peakMemory(pid: number) {
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) * 1024;
}

/** Runs a program with its output thrown away. */
export async function runToEnd(program: string, args: string[]) {
  const child = spawn(program, args, { stdio: ["ignore", "ignore", "inherit"] });
  let peak = 0;
  const sampler = setInterval(() => child.exitCode === null && (peak = Math.max(peak, peakMemory(child.pid!))), 100);
  const ms = await timed(() => once(child, "exit")).finally(() => clearInterval(sampler));
  if (child.exitCode !== 0) throw new Error(`${program} exited with ${child.exitCode ?? child.signalCode}`);
  return { ms, peak };
}

export function table(rows: Row[]) {
  const verdict = ({ met }: Row) => (met === undefined ? "" : met ? "met" : "**missed**");
  const lines = rows.map((row) => `| ${row.measure} | ${row.result} | ${row.target ?? ""} | ${verdict(row)} |`);
  return ["| Measure | Result | Target | |", "|---|---|---|---|", ...lines].join("\n");
}
