import type { Coverage, Kind, WatchedChange } from "@/server/model/fact";
import { Fault } from "@/server/model/fault";
import { Warnings } from "@/server/model/kubernetes/cluster";
import { MINUTE, SECOND } from "@/server/model/words";
import type { Call } from "./client";
import type { Cluster } from "./cluster";
import { pathOf, rbacName, type Resource } from "./discovery";
import { coverageAfter, isRefusal } from "./faults";
import { backoffMs, Interrupter, pause } from "./pacing";
import type { RawObject } from "./prune";
import { listPages, mustListAgain, watch, type WatchEvent } from "./reading";
import { withoutSecrets } from "./redact";

/** A watch that is back within this time has missed nothing that matters. */
const STALE_AFTER_MS = 4 * SECOND;
/** A watch is accepted before it is checked, and then replays what it missed. */
const CATCH_UP_MS = 500;
/** The server sends a bookmark every minute. */
const LONGEST_SILENCE_MS = 90 * SECOND;
/** Long enough for etcd to have been restored. A watch from a version that it has not reached is accepted, and silent. */
const LONG_OUTAGE_MS = 30 * SECOND;
const FIRST_LIST_ATTEMPTS = 3;
const RENEWAL = new Fault("unavailable", "The watch is being opened anew.");

export interface Named {
  metadata: { namespace?: string; name: string };
}

/** Where a reflector puts what it reads. */
export interface WatchSink<T> {
  convert(raw: RawObject, resource: Resource): T;
  put(item: T, watched?: WatchedChange): void;
  remove(raw: Named, watched?: WatchedChange): void;
  replace(items: T[]): void;
  cover(coverage: Coverage): void;
}

export interface ReflectorOptions {
  cluster: Cluster;
  signal: AbortSignal;
  /** List, and do not watch. */
  once: boolean;
  /** Throws unless the cluster is up, and is still the same one. */
  verify(): Promise<void>;
  /** Resolves when it is worth asking again for a kind that is not served, after `onAbsent` if that is certain. */
  whileAbsent(kind: Kind, onAbsent: () => void): Promise<void>;
  /** Awaited before a refusal is reported. It may abort `signal`, to read less in its place. It never rejects. */
  onRefused(kind: Kind): Promise<void>;
  /** Read this one alone. */
  namespace?: string;
}

/** Keeps one kind current: one paged list, then a watch, for as long as the server can go on from where we are. */
export class Reflector<T> {
  private readonly interrupter: Interrupter;
  private version: string | null = null;
  private verb = "list";
  private wasRead = false;
  private failures = 0;
  private downSince: number | null = null;
  private trouble: unknown;
  private staleTimer: NodeJS.Timeout | undefined;
  private stale = false;
  private absent = false;
  private ended = false;
  private relist = false;
  private readonly renewals = new Set<() => void>();

  constructor(
    readonly kind: Kind,
    private readonly watchSink: WatchSink<T>,
    private readonly following: ReflectorOptions,
    private readonly headers: { list?: Call["headers"]; watch?: Call["headers"] } = {},
  ) {
    this.interrupter = new Interrupter(following.signal);
  }

  /** Drops the watch, which may be dead without having closed. A list is left: on a slow link it would never finish. */
  interrupt(reason: unknown): void {
    this.interrupter.interrupt(reason);
  }

  /** Resolves once a watch opened after this call has caught up, or the kind is no longer vouched for. */
  renew(relist: boolean): Promise<void> {
    if (this.stale || this.absent || this.ended) return Promise.resolve();
    this.interrupter.interrupt(RENEWAL);
    this.relist ||= relist;
    return new Promise((resolve) => this.renewals.add(resolve));
  }

  /** Stops vouching that the kind is absent, before it has been read. */
  noteInstalled(): void {
    if (!this.absent) return;
    this.trouble = new Fault("unavailable", "Its definition was installed a moment ago.");
    this.report();
  }

  async run(): Promise<void> {
    const { signal, once } = this.following;
    while (!signal.aborted && !(once && this.wasRead)) {
      try {
        await this.step();
      } catch (error) {
        if (error === RENEWAL) {
          this.doubt();
          continue;
        }
        if (isRefusal(error, 403)) await this.following.onRefused(this.kind);
        if (signal.aborted || (this.fail(error) && once)) break;
        await pause(backoffMs(this.failures - 1, error), signal);
      }
    }
    clearTimeout(this.staleTimer);
    this.ended = true;
    this.endRenewals();
  }

  private endRenewals(renewals: Iterable<() => void> = this.renewals): void {
    for (const resolve of renewals) if (this.renewals.delete(resolve)) resolve();
  }

  private async step(): Promise<void> {
    const { cluster, signal, namespace } = this.following;
    if (this.wasRead || this.failures > 0) await this.verify();
    const resource = await cluster.discovery.find(this.kind);
    if (!resource) return this.following.whileAbsent(this.kind, () => this.settle([], false));
    const call = { path: pathOf(resource, namespace), query: { fieldSelector: this.kind.fieldSelector }, signal };
    if (this.relist) [this.version, this.relist] = [null, false];
    if (this.version === null) await this.list(resource, call);
    if (!this.following.once) await this.watch(resource, { ...call, signal: this.interrupter.signal });
  }

  private async verify(): Promise<void> {
    try {
      await this.following.verify();
    } catch (error) {
      this.downSince ??= Date.now();
      throw error;
    }
    if (this.downSince !== null && Date.now() - this.downSince > LONG_OUTAGE_MS) this.version = null;
    this.downSince = null;
  }

  private async list(resource: Resource, call: Call): Promise<void> {
    const items: T[] = [];
    const watchWasRefused = this.verb === "watch" && isRefusal(this.trouble, 403);
    this.verb = "list";
    this.noteInstalled();
    if (this.wasRead) this.doubt();
    this.version = await listPages(this.following.cluster.client, { ...call, headers: this.headers.list }, (page) => {
      const converted = page.map((raw) => this.watchSink.convert(raw, resource));
      items.push(...converted);
      // So that a long first read shows its progress.
      if (!this.wasRead) for (const item of converted) this.watchSink.put(item);
    });
    if (watchWasRefused) this.watchSink.replace(items);
    else this.settle(items, true);
  }

  private async watch(resource: Resource, call: Call): Promise<void> {
    // Events have no watch cache, and so no bookmarks: silence is normal, and a new watch may need a new list.
    const bookmarked = this.kind.id !== Warnings.id;
    const timeoutSeconds = String(Math.round(((bookmarked ? 10 : 120) * MINUTE * (1 + Math.random())) / SECOND));
    const query = { ...call.query, resourceVersion: this.version ?? undefined, timeoutSeconds };
    const silenceMs = bookmarked ? LONGEST_SILENCE_MS : 0;
    let [timer, caughtUp]: [NodeJS.Timeout | undefined, boolean] = [undefined, false];
    const renewals = [...this.renewals];
    const trust = (): void => {
      [caughtUp, this.failures, this.trouble] = [true, 0, undefined];
      this.vouch(true);
      this.endRenewals(renewals);
    };
    this.verb = "watch";
    await watch(
      this.following.cluster.client,
      { ...call, query, silenceMs, headers: this.headers.watch },
      () => (timer = setTimeout(trust, CATCH_UP_MS)),
      (event) => this.apply(event, resource),
    ).finally(() => clearTimeout(timer));
    if (!caughtUp) throw new Fault("unavailable", "The API server ended the watch as soon as it began.");
    this.doubt();
  }

  private apply({ type, object }: WatchEvent, resource: Resource): void {
    const { resourceVersion } = object.metadata;
    const watched = { resourceVersion, manifest: () => withoutSecrets(object) };
    if (type === "DELETED") this.watchSink.remove(object, watched);
    else if (type !== "BOOKMARK") this.watchSink.put(this.watchSink.convert(object, resource), watched);
    this.version = resourceVersion ?? this.version;
  }

  private settle(items: T[], served: boolean): void {
    this.watchSink.replace(items);
    this.wasRead = true;
    if (!served) [this.failures, this.trouble] = [0, undefined];
    this.vouch(served);
    if (!served) this.endRenewals();
  }

  private vouch(served: boolean): void {
    clearTimeout(this.staleTimer);
    [this.staleTimer, this.stale, this.absent] = [undefined, false, !served];
    if (!this.following.signal.aborted) this.watchSink.cover({ state: "complete", served });
  }

  /** Starts the clock on a copy that nothing is keeping current. */
  private doubt(): void {
    this.staleTimer ??= setTimeout(() => this.report(), STALE_AFTER_MS);
  }

  private report(): void {
    const trouble = this.trouble ?? new Fault("unavailable", "The watch is not back yet.");
    this.stale = true;
    this.watchSink.cover(
      coverageAfter(trouble, this.verb, rbacName(this.kind), this.wasRead, this.following.namespace),
    );
    this.endRenewals();
  }

  /** Returns whether the failure was reported. */
  private fail(error: unknown): boolean {
    [this.trouble, this.failures] = [error, this.failures + 1];
    if (isRefusal(error, 404)) this.following.cluster.discovery.forget(this.kind);
    if (isRefusal(error, 404) || mustListAgain(error)) this.version = null;
    const report = this.stale || isRefusal(error, 403) || (!this.wasRead && this.failures >= FIRST_LIST_ATTEMPTS);
    if (report) this.report();
    else if (this.wasRead) this.doubt();
    return report;
  }
}
