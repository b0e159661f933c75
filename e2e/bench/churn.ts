import { setTimeout as sleep } from "node:timers/promises";
import type { Lab } from "@/lab";
import { isReleased, teamOf } from "./fleet";

const PER_SECOND = 200;
const MOST_IN_FLIGHT = 32;
const LONGEST_MS = 5 * 60_000;

/** Changes that each touch a volume's chain: half to pods, a quarter each to claims and PVs. One in 20 is for the timeline. */
function change({ kube }: Lab, turn: number, volumes: number) {
  const picked = (turn * 7919) % volumes;
  const n = isReleased(picked) ? picked + 1 : picked;
  const labelled = { metadata: { labels: { turn: String(turn) } } };
  if (turn % 20 === 0)
    return kube.patch("PersistentVolume", `pv-${n}`, { spec: { persistentVolumeReclaimPolicy: "Delete" } });
  if (turn % 4 === 0) return kube.patch("PersistentVolume", `pv-${n}`, labelled);
  if (turn % 4 === 1) return kube.patch("PersistentVolumeClaim", `${teamOf(n)}/data-${n}`, labelled);
  const conditions = [{ type: "Ready", status: turn % 4 === 2 ? "False" : "True", message: String(turn) }];
  return kube.status("Pod", `${teamOf(n)}/app-${n}-0`, { conditions });
}

/** Runs `work` while the fleet changes, and says how many changes a second the API server really took. */
export async function underChurn<T>(lab: Lab, volumes: number, work: () => Promise<T>) {
  const start = performance.now();
  const elapsed = () => performance.now() - start;
  let [turn, made, working] = [0, 0, true];
  const changers = Array.from({ length: MOST_IN_FLIGHT }, async () => {
    while (working && elapsed() < LONGEST_MS) {
      const mine = turn++;
      await sleep(Math.max(0, (mine * 1000) / PER_SECOND - elapsed()));
      const failure = await change(lab, mine, volumes).then(
        () => {
          made++;
        },
        (error: Error) => error,
      );
      if (failure) return console.error(`A change failed: ${failure.message}`);
    }
  });
  const result = await work().finally(() => (working = false));
  const rate = Math.round((made * 1000) / elapsed());
  await Promise.all(changers);
  return { result, rate };
}
