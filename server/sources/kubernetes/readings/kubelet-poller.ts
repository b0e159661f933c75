import pLimit from "p-limit";
import { isNodeReady, type Node } from "@/server/model/kubernetes/cluster";
import { claimNamesOf, isActive, type Pod } from "@/server/model/kubernetes/workloads";
import { count, formatDuration, formatNumber, HOUR, MINUTE, SECOND } from "@/server/model/words";
import { pause } from "../pacing";
import { isProxyForbidden } from "./kubelet";
import { within, type Poller } from "./poller";

const AT_ONCE = 8;
const TIMEOUT_MS = 10 * SECOND;
/** A round asks one kubelet a second, but lasts no less and no more than these. */
const [SHORTEST_ROUND_MS, LONGEST_ROUND_MS] = [MINUTE, 15 * MINUTE];
const REST_WITH_NO_MOUNTS_MS = 10 * SECOND;

export const HOW_TO_GET_READINGS = `To see how full volumes are, set "prometheus" on this cluster in the config, or let Unberth read the kubelets' stats: that takes "get" on nodes/proxy, a broad right, and kubeletStats: true in the chart.`;

/** The nodes that have a claim mounted and may answer. A node that we cannot read is given the benefit of the doubt. */
export function nodesToAsk(pods: readonly Pod[], nodeNamed: (name: string) => Node | undefined): string[] {
  const mounting = pods.filter((pod) => isActive(pod) && claimNamesOf(pod).length > 0);
  return [...new Set(mounting.flatMap(({ spec }) => spec.nodeName ?? []))].filter((name) => {
    const node = nodeNamed(name);
    return !node || isNodeReady(node);
  });
}

export class KubeletPoller implements Poller {
  private silent = new Set<string>();
  private isFirst = true;

  constructor(
    private readonly nodes: () => string[],
    private readonly read: (node: string, signal: AbortSignal) => Promise<void>,
  ) {}

  async round(stopped: AbortSignal): ReturnType<Poller["round"]> {
    // Those that did not answer last time go last, where waiting for them holds up no other.
    const nodes = this.nodes().sort((a, b) => Number(this.silent.has(a)) - Number(this.silent.has(b)));
    if (nodes.length === 0) {
      const text = "Read from the kubelets, once a PVC is mounted.";
      return { restMs: REST_WITH_NO_MOUNTS_MS, status: { from: "kubelet", text } };
    }
    const everyMs = Math.min(LONGEST_ROUND_MS, Math.max(SHORTEST_ROUND_MS, nodes.length * SECOND));
    // Somebody is waiting for the first round.
    const spacingMs = this.isFirst ? 0 : Math.min(SECOND, everyMs / nodes.length);
    const began = Date.now();
    const silent = await this.askAll(nodes, spacingMs, stopped);
    if (!silent) return { restMs: HOUR, status: { from: null, text: HOW_TO_GET_READINGS } };
    [this.silent, this.isFirst] = [silent, false];
    const unanswered = silent.size > 0 ? ` ${formatNumber(silent.size)} did not answer.` : "";
    const every = formatDuration(everyMs).replace(/^1 /, "");
    const text = `Read from ${count(nodes.length, "kubelet")} every ${every}.${unanswered}`;
    return { restMs: Math.max(0, began + everyMs - Date.now()), status: { from: "kubelet", text } };
  }

  /** Returns those that gave nothing, or null if we may ask none. */
  private async askAll(nodes: string[], spacingMs: number, stopped: AbortSignal): Promise<Set<string> | null> {
    const [silent, limit, refused] = [new Set(nodes), pLimit(AT_ONCE), new AbortController()];
    const signal = AbortSignal.any([stopped, refused.signal]);
    const ask = async (node: string): Promise<void> => {
      try {
        if (signal.aborted) return;
        await this.read(node, within(TIMEOUT_MS, signal));
        silent.delete(node);
      } catch (error) {
        if (isProxyForbidden(error) && silent.size === nodes.length) refused.abort();
      }
    };
    const asked: Promise<void>[] = [];
    for (const node of nodes) {
      asked.push(limit(ask, node));
      // A refusal comes at once, and one is enough in the cluster's audit log.
      if (asked.length === 1) await Promise.race([asked[0], pause(SECOND, signal)]);
      else if (spacingMs > 0) await pause(spacingMs, signal);
    }
    await Promise.all(asked);
    return refused.signal.aborted ? null : silent;
  }
}
