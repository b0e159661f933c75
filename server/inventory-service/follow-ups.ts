import { setTimeout as sleep } from "node:timers/promises";
import type { FindingsCache } from "@/server/findings/cache";
import type { FactStore } from "@/server/inventory/fact-store";
import { ClaimSearches } from "@/server/model/kubernetes/search";
import { SECOND } from "@/server/model/words";
import type { OnDemand } from "@/server/sources/source";

const LONGEST_RENEWAL_SPACING_MS = 30 * SECOND;

/** The reads that one cluster's verdicts ask for beyond its watches: searches, and proof that the watches are current. */
export class FollowUps {
  private searching: Promise<void> | undefined;
  private renewing: Promise<void> | undefined;
  private searchAgainAt = 0;
  private triedEarly = false;
  private renewedAt = -Infinity;
  private readonly stopping = new AbortController();

  constructor(
    private readonly source: string,
    private readonly reads: OnDemand,
    private readonly inventoryService: {
      facts: FactStore;
      findingsCache: FindingsCache;
      graceMs: number;
      wake(): void;
    },
  ) {}

  /** Whether a verdict waits for a namespace's first search. */
  get lacksSearch(): boolean {
    return this.unsearched().length > 0;
  }

  /** Starts what is due. Returns the reads that a verdict is waiting for. */
  start(): Promise<void>[] {
    const [missing, awaited] = [this.unsearched(), this.inventoryService.findingsCache.awaitsProofOf(this.source)];
    if (this.stopping.signal.aborted) return [];
    if (missing.length > 0 || performance.now() >= this.searchAgainAt)
      this.searching ??= this.search(missing).finally(() => this.ended("searching"));
    if (awaited) void this.proveCurrent();
    return [missing.length > 0 ? this.searching : undefined, this.renewing].filter((read) => read !== undefined);
  }

  /** The first search reads every schema and tries every kind, which need not wait for the rest of the first verdicts. */
  startEarly(): void {
    if (this.triedEarly || this.searching || this.searchAgainAt > 0 || this.stopping.signal.aborted) return;
    // Only once, since each try goes through the candidates of every cluster.
    this.triedEarly = true;
    const missing = this.unsearched();
    if (missing.length > 0) this.searching = this.search(missing).finally(() => this.ended("searching"));
  }

  /** Those who ask while a renewal is under way share it. */
  proveCurrent(): Promise<void> {
    return (this.renewing ??= this.renew().finally(() => this.ended("renewing")));
  }

  stop(): void {
    this.stopping.abort();
  }

  private ended(read: "searching" | "renewing"): void {
    this[read] = undefined;
    this.inventoryService.wake();
  }

  private unsearched(): string[] {
    const { facts, findingsCache } = this.inventoryService;
    const queryOf = (namespace: string) => ({ source: this.source, kind: ClaimSearches, namespace, name: namespace });
    return [...findingsCache.candidateNamespaces(this.source)].filter(
      (namespace) => !facts.gap(queryOf(namespace)) && !facts.get(queryOf(namespace)),
    );
  }

  private async search(missing: string[]): Promise<void> {
    const { facts, findingsCache } = this.inventoryService;
    const wanted = findingsCache.candidateNamespaces(this.source);
    const all = performance.now() >= this.searchAgainAt;
    if (all)
      for (const { name } of facts.list({ source: this.source, kind: ClaimSearches }))
        if (!wanted.has(name)) facts.remove(this.source, ClaimSearches, name, name);
    const restMs = await this.reads.search(all ? [...wanted] : missing, "routine");
    if (all) this.searchAgainAt = performance.now() + restMs;
  }

  private async renew(): Promise<void> {
    const { findingsCache, graceMs } = this.inventoryService;
    // A busy cluster makes orphans all day. After a whole grace period, they can wait a little for each other.
    const dueAt = this.renewedAt + Math.min(graceMs / 10, LONGEST_RENEWAL_SPACING_MS);
    const { signal } = this.stopping;
    await sleep(Math.max(0, dueAt - performance.now()), undefined, { signal }).catch(() => undefined);
    if (signal.aborted) return;
    const began = Date.now();
    this.renewedAt = performance.now();
    await Promise.all([
      this.reads.search([...findingsCache.candidateNamespaces(this.source)], "full"),
      this.reads.renewWatches(),
    ]);
    findingsCache.markCurrent(this.source, began);
  }
}
