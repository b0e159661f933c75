import { messageOf } from "@/server/model/fault";
import type { Growth } from "@/server/model/kubernetes/readings";
import { qualifiedName } from "@/server/model/ref";
import { MINUTE } from "@/server/model/words";
import { within, type Poller } from "./poller";
import { readGrowth, readStats, type PrometheusConfig } from "./prometheus";
import type { Sample } from "./sample";

const TIMEOUT_MS = MINUTE / 2;
/** Those queries read hours of every series. */
const GROWTH_EVERY_MS = 10 * MINUTE;

const NO_SERIES =
  "Prometheus has no kubelet_volume_stats_used_bytes for any PVC of this cluster. If some are mounted, check prometheus.labels, and that it scrapes the kubelets.";

export class PrometheusPoller implements Poller {
  private growth = new Map<string, Growth>();
  private growthReadAt = -Infinity;

  constructor(
    private readonly prometheus: PrometheusConfig,
    private readonly record: (samples: Sample[]) => number,
  ) {}

  async round(stopped: AbortSignal): ReturnType<Poller["round"]> {
    const [from, restMs, signal] = ["prometheus", MINUTE, within(TIMEOUT_MS, stopped)] as const;
    try {
      const samples = await readStats(this.prometheus, signal);
      if (Date.now() - this.growthReadAt >= GROWTH_EVERY_MS) {
        this.growthReadAt = Date.now();
        // Our own readings then stand in for its history.
        this.growth = await readGrowth(this.prometheus, signal).catch(() => new Map<string, Growth>());
      }
      const known = this.record(samples.map((each) => ({ ...each, growth: this.growth.get(qualifiedName(each)) })));
      return { restMs, status: { from, text: known > 0 ? "Read from Prometheus every minute." : NO_SERIES } };
    } catch (error) {
      return { restMs, status: { from, text: `Prometheus gave no readings. ${messageOf(error)}` } };
    }
  }
}
