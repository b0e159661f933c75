import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { milliseconds, say, type Row } from "./measuring";
import { SHAPES, type Shape } from "./shapes";

const SCRIPT = fileURLToPath(new URL("shape-cost.ts", import.meta.url));
const NODE_FLAGS = ["--expose-gc", "--max-old-space-size=2048", "--import=tsx"];
const MOST_TIMES = 12;

type Cost = { ms: number; bytes: number };

async function measure({ name, size }: Shape): Promise<Row> {
  const row = { measure: `${size.toLocaleString("en-US")} ${name}`, target: `${MOST_TIMES} times` };
  say(row.measure);
  try {
    const { stdout } = await promisify(execFile)(process.execPath, [...NODE_FLAGS, SCRIPT, name], { timeout: 180_000 });
    const [small, large]: Cost[] = JSON.parse(stdout);
    const [time, memory] = [large.ms / small.ms, large.bytes / small.bytes];
    const mebibytes = (large.bytes / 2 ** 20).toFixed(1);
    return {
      ...row,
      result: `${milliseconds(large.ms)}, ${time.toFixed(1)} times; ${mebibytes} MiB, ${memory.toFixed(1)} times`,
      met: Math.max(time, memory) <= MOST_TIMES,
    };
  } catch (error) {
    say(String(error).slice(0, 500));
    return { ...row, result: "did not finish in 3 minutes and 2 GiB", met: false };
  }
}

/** Each shape has a process of its own, so that one which explodes is only a row. */
export async function benchShapes(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const shape of SHAPES) rows.push(await measure(shape));
  return rows;
}
