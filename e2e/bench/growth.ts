import type { Lab } from "@/lab";
import type { Samples } from "./fleet";
import { medianLaunch, writeConfig } from "./launch";
import { mebibytes, MIB, say, seconds, times, type Row } from "./measuring";
import { startReplay } from "./replay";

const CLUSTERS = 30;

async function launchOnReplay(lab: Lab, samples: Samples, { clusters = 1, volumes, turns = 1 }) {
  say(`Replaying ${clusters} of ${volumes} volumes`);
  const replays = await Promise.all(Array.from({ length: clusters }, (_, n) => startReplay(lab, samples, volumes, n)));
  try {
    const kubeconfigs = replays.map(({ kubeconfig }) => kubeconfig);
    const config = await writeConfig(lab.dir, `replay-${volumes}`, kubeconfigs);
    return await medianLaunch(config, (clusters * volumes) / 50, turns);
  } finally {
    for (const replay of replays) replay.stop();
  }
}

export async function benchGrowth(lab: Lab, samples: Samples, volumes: number): Promise<Row[]> {
  const one = await launchOnReplay(lab, samples, { volumes, turns: 3 });
  const many = await launchOnReplay(lab, samples, { clusters: CLUSTERS, volumes: volumes / 10 });
  const large = await launchOnReplay(lab, samples, { volumes: 10 * volumes });
  const [whole, tenth, tenfold] = [1, 0.1, 10].map((factor) => `${(factor * volumes).toLocaleString("en-US")} volumes`);
  const timeRow = (what: string, { ms }, most: number): Row => ({
    measure: `${what}: launch`,
    result: `${seconds(ms)}, ${times(ms / one.ms)}`,
    target: `${most} times`,
    met: ms <= most * one.ms,
  });
  const memoryRow = (what: string, { peak }, target: string, most: number): Row => ({
    measure: `${what}: peak memory`,
    result: `${mebibytes(peak)}, ${times(peak / one.peak)}`,
    target,
    met: peak <= most,
  });
  return [
    { measure: `One cluster of ${whole}, replayed`, result: `${seconds(one.ms)}, ${mebibytes(one.peak)}` },
    timeRow(`${CLUSTERS} clusters of ${tenth}`, many, 4),
    memoryRow(`${CLUSTERS} clusters of ${tenth}`, many, "3 times", 3 * one.peak),
    timeRow(tenfold, large, 10),
    memoryRow(tenfold, large, "1 GiB", 1024 * MIB),
  ];
}
