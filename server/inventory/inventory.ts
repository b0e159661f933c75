import type { Registry } from "@/server/extension-points/registry";
import type { Fact, Gap, Kind, Query, System } from "@/server/model/fact";
import type { Topic } from "@/server/model/notes";
import { ELSEWHERE, isOutOfScope } from "@/server/model/out-of-sight";
import { kindId, type Ref } from "@/server/model/ref";
import type { Settings } from "@/server/model/settings";
import type { SourceInfo } from "@/server/model/source";
import type { Index } from "./fact-index";
import type { FactReader } from "./reader";

const WORDING_LASTS_MS = 30_000;
const ASK_AGAIN_MS = 3000;

export interface Probed<T> {
  value: T;
  /** Reads that were not complete. With any, `value` proves nothing absent. */
  gaps: Gap[];
}

/** A namespace whose custom resources an answer rests on. */
export interface SearchNeed {
  source: string;
  namespace: string;
  /** Whether it has a volume that nothing else holds. */
  isCandidate: boolean;
  isDone: boolean;
}

/**
 * All that rules, planners and checks may know. Every read notes whether it was complete, so that no caller can
 * mistake unread for absent: whoever runs a rule or a check looks at the gaps afterwards.
 */
export class Inventory {
  readonly searches: SearchNeed[] = [];
  private gaps: Gap[] = [];
  private sourcesRead: Set<string> | undefined;
  private bestEffort = false;
  private brief = false;
  private heededScope: string | undefined;
  private expiry = Infinity;
  private standIn: Settings | undefined;

  constructor(
    private readonly reader: FactReader,
    /** The settings, whatever stands in for the grace period. */
    readonly configured: Settings,
    private readonly time: number,
    /** Answers `optional` reads. A live look leaves those to the cache. */
    private readonly cache: FactReader = reader,
  ) {}

  get settings(): Settings {
    return this.standIn ?? this.configured;
  }

  /** Has `graceMs` stand in for the grace period throughout `compute`, as a policy's `idleFor` does. */
  withGrace<T>(graceMs: number | undefined, compute: () => T): T {
    const was = this.standIn;
    if (graceMs !== undefined) this.standIn = { ...this.configured, graceMs };
    try {
      return compute();
    } finally {
      this.standIn = was;
    }
  }

  /** The clouds, backends and operators that Unberth knows. */
  get registry(): Registry {
    return this.reader.registry;
  }

  /** For wording and records. To compare with the time, use `isOlderThan`, which is exact. */
  get now(): number {
    this.expiry = Math.min(this.expiry, this.time + WORDING_LASTS_MS);
    return this.time;
  }

  /** When an answer worked out so far would change merely because time has passed. */
  get validUntil(): number {
    return this.expiry;
  }

  /** An unknown time counts as long ago. */
  isOlderThan(since: number | null, ms: number): boolean {
    if (since === null || ms === 0 || since + ms <= this.time) return true;
    this.expiry = Math.min(this.expiry, since + ms);
    return false;
  }

  /** Whether something that began at `since` has taken too long to be merely slow. */
  isOverdue(since: number | null): boolean {
    return this.isOlderThan(since, this.settings.stuckAfterMs);
  }

  /** The facts of one source: the one named, or the one that a fact came from. */
  at(where: string | { source: string }): Scope {
    return new Scope(this, typeof where === "string" ? where : where.source);
  }

  source(id: string): SourceInfo | undefined {
    return this.reader.source(id);
  }

  sources(system?: System): SourceInfo[] {
    return this.reader.sources().filter((source) => !system || source.system === system);
  }

  /** The sources of a system whose facts may be joined with those of `where`, itself included. */
  peers(where: { source: string }, system: System): Scope[] {
    const realm = this.source(where.source)?.realm;
    return this.reader
      .sources()
      .filter((source) => source.system === system && source.realm === realm)
      .map(({ id }) => this.at(id));
  }

  kindOf(ref: { kind: string; group?: string }): Kind | undefined {
    return this.reader.kindById(kindId(ref));
  }

  /** The very object that `ref` names. One that has since taken its name is not it. */
  resolve<T extends Fact = Fact>(ref: Ref, kind = this.kindOf(ref) as Kind<T> | undefined): T | undefined {
    if (!kind) {
      this.addGap({ source: ref.source, kind: ref.kind, state: "failed", reason: "Unberth does not read this kind." });
      return undefined;
    }
    const fact = this.at(ref).get(kind, ref.name, ref.namespace);
    return fact && (!ref.uid || fact.uid === ref.uid) ? fact : undefined;
  }

  recall<T>(topic: Topic<T>, key: string): T | undefined {
    return this.reader.note(topic.id, key) as T | undefined;
  }

  recallAll<T>(topic: Topic<T>): ReadonlyMap<string, T> {
    return this.reader.notes(topic.id) as ReadonlyMap<string, T>;
  }

  /**
   * A value that many verdicts share, worked out from the cache once for each `key` and kept current.
   * Its reads are optional, and it must not depend on the time.
   */
  derive<T>(key: string, compute: (inventory: Inventory) => T): T {
    const { cache, configured, time } = this;
    return cache.derive(key, () => compute(new Inventory(cache, configured, time)));
  }

  /** Whether a source's latest read began at `time` or later. */
  wasReadSince(source: string, time: number): boolean {
    if ((this.source(source)?.asOf ?? this.reader.readAt(source) ?? -Infinity) >= time) return true;
    // A poll that finds no change wakes nobody, so ask again.
    this.expiry = Math.min(this.expiry, this.time + ASK_AGAIN_MS);
    return false;
  }

  /** Runs `compute` and hands its gaps to the caller, who now answers for them. */
  probe<T>(compute: () => T): Probed<T> {
    const outer = this.gaps;
    this.gaps = [];
    try {
      return { value: compute(), gaps: this.gaps };
    } finally {
      this.gaps = outer;
    }
  }

  /** As `probe`, with the sources that the value rests on. */
  probeSources<T>(compute: () => T): Probed<T> & { sources: Set<string> } {
    const outer = this.sourcesRead;
    const sources = (this.sourcesRead = new Set<string>());
    try {
      const { value, gaps } = this.probe(compute);
      return { value, gaps, sources };
    } finally {
      for (const source of sources) outer?.add(source);
      this.sourcesRead = outer;
    }
  }

  /**
   * For reads where a hit matters and a miss proves nothing: events, prices, another cluster's PVs.
   * Only a first sync that is still running counts as a gap, since its answer is moments away.
   */
  optional<T>(compute: () => T): T {
    const was = this.bestEffort;
    this.bestEffort = true;
    try {
      return compute();
    } finally {
      this.bestEffort = was;
    }
  }

  /** Whatever `compute` finds to lie beyond a source's scope is a gap, even where the read is optional. */
  heedingScope<T>(source: string, compute: () => T): T {
    const was = this.heededScope;
    this.heededScope = this.bestEffort ? was : source;
    try {
      return compute();
    } finally {
      this.heededScope = was;
    }
  }

  /** Whether a long list of holders or users may be cut short. */
  get isBrief(): boolean {
    return this.brief;
  }

  /** For asking whether a volume is wanted, as a verdict does. Consent and checks need to know by whom, one by one. */
  briefly<T>(compute: () => T): T {
    const was = this.brief;
    this.brief = true;
    try {
      return compute();
    } finally {
      this.brief = was;
    }
  }

  /** Notes something that could not be known. */
  addGap(gap: Gap): void {
    const isHeeded = gap.source === this.heededScope && isOutOfScope(gap);
    if (this.bestEffort && gap.state !== "syncing" && !isHeeded) return;
    const at = this.gaps.findIndex(({ source, kind }) => source === gap.source && kind === gap.kind);
    const known = this.gaps[at];
    if (!known) this.gaps.push(gap);
    // A person can accept what is out of scope, so that must not stand in for a read that failed.
    else if (isOutOfScope(known) && !isOutOfScope(gap)) this.gaps[at] = gap;
  }

  /** What the cache lacks for a query. Asking is not a read. */
  cachedGap(query: Query): Gap | null {
    return this.cache.gap(query);
  }

  /** Custom resources are not watched, so whoever asked the question sees to it that these are searched. */
  noteSearch(need: SearchNeed): void {
    this.searches.push(need);
  }

  /** Accounts for a read, and says who answers it. For `Scope`. */
  readerFor(query: Query): FactReader {
    const reader = this.bestEffort ? this.cache : this.reader;
    const gap = reader.gap(query);
    if (gap)
      this.addGap(isOutOfScope(gap) && this.lacksOnlyElsewhere(query) ? { ...gap, kind: gap.kind + ELSEWHERE } : gap);
    if (!this.bestEffort) this.sourcesRead?.add(query.source);
    return reader;
  }

  /** The pods of other namespaces are one gap, and those of a claim's own namespace quite another. */
  private lacksOnlyElsewhere(query: Query): boolean {
    const own = this.source(query.source)?.namespaces ?? [];
    if (!query.kind.namespaced) return false;
    if (query.namespace) return !own.includes(query.namespace);
    return own.some((namespace) => !this.cache.gap({ ...query, namespace }));
  }
}

/** Reads from one source. Name the namespace wherever it is known: a live look then lists only that one. */
export class Scope {
  constructor(
    readonly inventory: Inventory,
    readonly source: string,
  ) {}

  get<T extends Fact>(kind: Kind<T>, name: string, namespace?: string): T | undefined {
    const query = { source: this.source, kind, namespace: kind.namespaced ? namespace : undefined, name };
    return this.inventory.readerFor(query).get(query) as T | undefined;
  }

  list<T extends Fact>(kind: Kind<T>, namespace?: string): readonly T[] {
    const query = { source: this.source, kind, namespace };
    return this.inventory.readerFor(query).list(query) as readonly T[];
  }

  /** `namespace` and `name` promise that every match has them. They do not filter, so the key must. */
  find<T extends Fact>(index: Index<T>, key: string, namespace?: string, name?: string): readonly T[] {
    const query = { source: this.source, kind: index.kind, namespace, name };
    return this.inventory.readerFor(query).find(query, index, key) as readonly T[];
  }

  /** Whether the cache holds all of a kind, or of it in one namespace. Asking is not a read, and leaves no gap. */
  hasRead(kind: Kind, namespace?: string): boolean {
    return this.inventory.cachedGap({ source: this.source, kind, namespace }) === null;
  }

  /** False when the system does not have this kind at all, as with a CRD that is not installed. */
  serves(kind: Kind): boolean {
    return this.inventory
      .optional(() => this.inventory.readerFor({ source: this.source, kind }))
      .served(this.source, kind);
  }
}
