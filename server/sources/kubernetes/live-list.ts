import type { Fact, Query } from "@/server/model/fact";
import { qualifiedName } from "@/server/model/ref";
import { SECOND } from "@/server/model/words";
import type { RepeatedList } from "../source";
import type { Call } from "./client";
import type { Cluster } from "./cluster";
import { pathOf, type Resource } from "./discovery";
import { toFact } from "./prune";
import { listPages, readPage, watch, type WatchEvent } from "./reading";

/** Below this, a list costs less than a watch. */
const FEWEST_FOLLOWED = 100;
/** The API server sends a bookmark 2 s before a watch ends, so this asks for one as soon as it can. */
const WATCH_SECONDS = 3;
/** After longer, etcd may have been restored, and its versions would mean other things. */
const LONGEST_PAUSE_MS = 30 * SECOND;
/** With an older API server or etcd, bookmarks lag, and waiting for them only delays each list. */
const MOST_MISSES = 3;

/** Every object of a list as of one version. */
interface Copy {
  apiVersion: string;
  facts: Map<string, Fact>;
  listed: readonly Fact[] | null;
  version: bigint;
  provedAt: number;
}

function versionOf(text = ""): bigint | undefined {
  return /^[1-9]\d*$/.test(text) ? BigInt(text) : undefined;
}

/**
 * A large list that is read many times, without sending all of it each time. It asks the server for its present
 * version, and takes the changes up to that version from a watch. Watches deliver in order, so the result is what a
 * list would have given. Where the watch does not get that far, it lists.
 */
export class LiveList implements RepeatedList {
  private readonly waiting = new Set<() => void>();
  private readonly missed = new Set<Copy>();
  private copy: Copy | undefined;
  /** The highest version seen. `latest` must never be older than an answer that was given. */
  private newest = 0n;

  constructor(
    private readonly cluster: Cluster,
    private readonly query: Query,
  ) {}

  get isFollowed(): boolean {
    return this.copy !== undefined;
  }

  latest(): readonly Fact[] | undefined {
    return this.copy && (this.copy.listed ??= [...this.copy.facts.values()]);
  }

  async read(onWait: () => void): Promise<readonly Fact[]> {
    const { kind, namespace } = this.query;
    const facts = await this.cluster.discovery.with(kind, async (resource) => {
      const call = { path: pathOf(resource, namespace), query: { fieldSelector: kind.fieldSelector } };
      const { copy } = this;
      if (copy?.apiVersion !== resource.apiVersion || performance.now() - copy.provedAt > LONGEST_PAUSE_MS)
        return this.list(resource, call);
      const caughtUp = await this.catchUp(copy, call, onWait);
      if (caughtUp) this.missed.clear();
      else this.missed.add(copy);
      return caughtUp ?? this.list(resource, call);
    });
    if (!facts) this.copy = undefined;
    return facts ?? [];
  }

  private async list({ apiVersion }: Resource, call: Call): Promise<readonly Fact[]> {
    const { client, id } = this.cluster;
    const listed: Fact[] = [];
    const version = versionOf(
      await listPages(client, call, (page) =>
        listed.push(...page.map((raw) => toFact(id, this.query.kind, apiVersion, raw))),
      ),
    );
    this.copy = undefined;
    // A lower version means that another read has overtaken this one, or that etcd was restored.
    if (version === undefined || version < this.newest) return listed;
    this.newest = version;
    if (listed.length < FEWEST_FOLLOWED || this.missed.size >= MOST_MISSES) return listed;
    const facts = new Map(listed.map((fact) => [qualifiedName(fact), fact]));
    this.copy = { apiVersion, facts, listed, version, provedAt: performance.now() };
    for (const check of this.waiting) check();
    return listed;
  }

  /** Undefined unless the copy comes to hold all that was stored before this call. The watch runs on to its end. */
  private async catchUp(copy: Copy, call: Call, onWait: () => void): Promise<readonly Fact[] | undefined> {
    const { client } = this.cluster;
    const known = copy.version;
    // A consistent list of one name is cheap, and has the version of the whole store.
    const probe = { path: call.path, query: { fieldSelector: "metadata.name=unberth-no-such-object" } };
    const present = versionOf((await readPage(client, probe, () => undefined)).resourceVersion);
    if (present === undefined || present < known) return undefined;
    const isCurrent = (): boolean => this.copy !== undefined && this.copy.version >= present;
    await new Promise<void>((resolve) => {
      const end = (): void => {
        this.waiting.delete(check);
        resolve();
      };
      const check = (): void => {
        if (isCurrent()) end();
      };
      const onEvent = (event: WatchEvent): void => {
        this.apply(copy, event);
        // There will be no other.
        if (event.type === "BOOKMARK") end();
      };
      const query = { ...call.query, resourceVersion: String(copy.version), timeoutSeconds: String(WATCH_SECONDS) };
      const signal = AbortSignal.timeout((WATCH_SECONDS + 1) * SECOND);
      watch(client, { ...call, query, signal }, () => undefined, onEvent).then(end, end);
      this.waiting.add(check);
      if (isCurrent()) end();
      else onWait();
    });
    if (!isCurrent()) return undefined;
    copy.provedAt = performance.now();
    return this.latest();
  }

  /** Several watches may be open. Each began at or before the copy's version, so whichever is ahead leaves no hole. */
  private apply(copy: Copy, { type, object }: WatchEvent): void {
    const version = versionOf(object.metadata.resourceVersion);
    if (version === undefined) throw new Error("The version is not a number.");
    if (copy !== this.copy || version <= copy.version) return;
    if (type !== "BOOKMARK") {
      const fact = toFact(this.cluster.id, this.query.kind, copy.apiVersion, object);
      if (type === "DELETED") copy.facts.delete(qualifiedName(fact));
      else copy.facts.set(qualifiedName(fact), fact);
      copy.listed = null;
    }
    this.newest = copy.version = version;
    for (const check of this.waiting) check();
  }
}
