import { setTimeout as sleep } from "node:timers/promises";
import { queryKey } from "@/server/inventory/look";
import type { Fact, Query } from "@/server/model/fact";
import type { LiveSource, RepeatedList } from "@/server/sources/source";

const REUSE_MS = 2000;
/** Together these stay under `REUSE_MS`, so that a lane's turn ends with its lists still good. */
const [FRESH_FOR_TURN_MS, LONGEST_HOLD_MS] = [1000, 700];

interface Listing {
  /** Infinity until it begins, so that everyone who asks meanwhile can join it. */
  begunAt: number;
  facts: Promise<readonly Fact[]>;
  /** What a watch has brought since. Each new array is indexed anew, so it is not taken for every look. */
  newer?: { at: number; facts: readonly Fact[] | undefined };
}

interface List {
  query: Query;
  repeated: RepeatedList | undefined;
  /** The last to be asked for, and the last to be answered. */
  last?: Listing;
  answered?: Listing;
}

/** Lets the lanes of one run share their list calls. A read of one object is never shared. */
export class SharedLists {
  private readonly lists = new Map<string, List>();
  private readonly awaitingChange = new Set<Listing>();
  private releaseHeld = (): void => {};

  /**
   * `spacingMs` holds a list back after the last one like it, which gathers the lanes that want it.
   * With `follow`, a source that can sends only what has changed in a large list.
   */
  constructor(
    private readonly live: (source: string) => LiveSource,
    private readonly spacingMs: number,
    private readonly follow = false,
  ) {}

  isFollowed(query: Query): boolean {
    return this.lists.get(queryKey(query))?.repeated?.isFollowed ?? false;
  }

  /** `notBefore` is a `performance.now()`: a list begun earlier may not show what the caller has done or seen. */
  async read(query: Query, notBefore: number): Promise<readonly Fact[]> {
    const [key, live] = [queryKey(query), this.live(query.source)];
    if (query.name !== undefined) return live.read(query);
    const list = this.lists.get(key) ?? { query, repeated: this.follow ? live.repeat?.(query) : undefined };
    this.lists.set(key, list);
    const listing = this.listing(list, notBefore);
    const facts = await listing.facts;
    if (!listing.newer || performance.now() - listing.newer.at > this.spacingMs)
      listing.newer = { at: performance.now(), facts: list.repeated?.latest() };
    return listing.newer.facts ?? facts;
  }

  /**
   * For a lane that is about to look and act: brings the followed lists up to date first. Any later change proves a
   * watch current, and the surest is the run's own. So one lane is held back, to act when the others need that proof.
   */
  async turn(notBefore: number): Promise<void> {
    // Every lane reads the lists of the whole cluster, and few those of any one namespace.
    const followed = [...this.lists.values()].filter(({ query, repeated }) => !query.namespace && repeated?.isFollowed);
    if (followed.length === 0) return;
    const since = Math.max(notBefore, performance.now() - FRESH_FOR_TURN_MS);
    // A failure is for the look to report, if it needs that list.
    await Promise.allSettled(followed.map((list) => this.listing(list, since).facts));
    this.releaseHeld();
    if (this.awaitingChange.size > 0) return;
    await new Promise<void>((resolve) => {
      this.releaseHeld = resolve;
      setTimeout(resolve, LONGEST_HOLD_MS);
    });
  }

  private listing(list: List, notBefore: number): Listing {
    const candidates = list.repeated?.isFollowed ? [list.answered, list.last] : [list.last];
    return candidates.find((each) => each && each.begunAt >= notBefore) ?? this.begin(list);
  }

  private begin(list: List): Listing {
    const { query, repeated, last } = list;
    const holdMs = last ? last.begunAt + this.spacingMs - performance.now() : 0;
    const onWait = (): void => {
      this.awaitingChange.add(listing);
      this.releaseHeld();
    };
    const listing: Listing = {
      begunAt: Infinity,
      facts: (holdMs > 0 ? sleep(holdMs) : Promise.resolve())
        .then(() => {
          listing.begunAt = performance.now();
          return repeated?.read(onWait) ?? this.live(query.source).read(query);
        })
        .finally(() => this.awaitingChange.delete(listing)),
    };
    const forget = (): void => {
      if (list.last === listing) list.last = undefined;
      if (list.answered === listing) list.answered = undefined;
    };
    listing.facts.then(() => {
      if (listing.begunAt >= (list.answered?.begunAt ?? 0)) list.answered = listing;
      setTimeout(forget, REUSE_MS).unref();
    }, forget);
    list.last = listing;
    return listing;
  }
}
