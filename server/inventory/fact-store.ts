import type { Registry } from "@/server/extension-points/registry";
import {
  shortfallOf,
  SYNCING,
  type Coverage,
  type Fact,
  type Gap,
  type Kind,
  type Query,
  type WatchedChange,
} from "@/server/model/fact";
import { sameJson, type Json } from "@/server/model/json";
import { VolumeReadings, type ReadingsStatus } from "@/server/model/kubernetes/readings";
import { namespaceOf } from "@/server/model/namespace-scope";
import type { Note } from "@/server/model/notes";
import { kindId, qualifiedName } from "@/server/model/ref";
import type { SourceInfo, SourceStatus } from "@/server/model/source";
import { ChangeClock, slotOf } from "./change-clock";
import { DerivedValues } from "./derived";
import { defineIndex, type Index } from "./fact-index";
import type { FactReader } from "./reader";
import { statusOf, type KindState } from "./source-status";
import { Table } from "./table";

const COMPLETE: Coverage = { state: "complete" };
const NO_NOTES: ReadonlyMap<string, Json> = new Map();
const [BY_NAME, WHOLE_KIND, NOTE, TOPIC] = [-2, -3, -4, -5];

interface KindCache extends KindState {
  seed: number;
}

interface SourceCache {
  info: SourceInfo;
  readAt: number | null;
  readings?: ReadingsStatus;
  kindCaches: Map<string, KindCache>;
}

function hasCoverage({ id }: Kind): boolean {
  return id !== VolumeReadings.id;
}

export type StoreChange =
  | { type: "put" | "remove"; fact: Fact; previous?: Fact; watched?: WatchedChange }
  | { type: "sources"; source: string }
  | { type: "notes"; note: Note };

/** Every fact that the sources have reported, and how much of each kind they could read. */
export class FactStore implements FactReader {
  readonly clock = new ChangeClock();
  readonly derived = new DerivedValues(this.clock, (compute) => this.track(compute));
  private readonly sourceCaches = new Map<string, SourceCache>();
  private readonly kinds = new Map<string, Kind>();
  private readonly namespaceIndexes = new Map<string, Index>();
  private readonly topics = new Map<string, Map<string, Json>>();
  private readonly listeners = new Set<(change: StoreChange) => void>();
  private infos: SourceInfo[] = [];
  private inFirstRead: Set<string> | undefined;
  private slotsRead: number[] | null = null;

  constructor(
    readonly registry: Registry,
    kinds: readonly Kind[],
  ) {
    for (const kind of kinds) {
      this.kinds.set(kind.id, kind);
      this.namespaceIndexes.set(
        kind.id,
        defineIndex(kind, (fact) => [fact.namespace ?? ""]),
      );
    }
  }

  subscribe(listener: (change: StoreChange) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Runs `compute`, and returns what it read for `clock.changedSince`. */
  track<T>(compute: () => T): { value: T; slots: readonly number[] } {
    const outer = this.slotsRead;
    const slots: number[] = (this.slotsRead = []);
    try {
      // A copy has no spare room at its end, and tens of thousands of these are kept.
      return { value: compute(), slots: slots.slice() };
    } finally {
      this.slotsRead = outer;
    }
  }

  /** Adds a source, with every kind of its system still to be read, or updates what is known of it. */
  describe(info: SourceInfo): void {
    const known = this.sourceCaches.get(info.id);
    if (sameJson(known?.info, info)) return;
    this.sourceCaches.set(info.id, {
      readAt: known?.readAt ?? null,
      readings: known?.readings,
      kindCaches: known?.kindCaches ?? this.emptyKindCaches(info),
      info,
    });
    this.sourcesChanged(info.id);
  }

  forget(source: string): void {
    for (const { kind } of this.sourceCaches.get(source)?.kindCaches.values() ?? []) this.replace(source, kind, []);
    this.sourceCaches.delete(source);
    this.sourcesChanged(source);
  }

  setCoverage(source: string, kind: Kind, coverage: Coverage): void {
    const cache = this.cache(source, kind);
    if (!cache || !hasCoverage(kind) || sameJson(cache.coverage, coverage)) return;
    cache.coverage = coverage;
    this.sourcesChanged(source);
  }

  /** No verdict rests on this, so none is worked out again. */
  describeReadings(source: string, readings: ReadingsStatus): void {
    const sourceCache = this.sourceCaches.get(source);
    if (!sourceCache || sameJson(sourceCache.readings, readings)) return;
    sourceCache.readings = readings;
    this.emit({ type: "sources", source });
  }

  markRead(source: string, at: number): void {
    const sourceCache = this.sourceCaches.get(source);
    if (sourceCache) sourceCache.readAt = at;
  }

  put(fact: Fact, watched?: WatchedChange): void {
    const cache = this.sourceCaches.get(fact.source)?.kindCaches.get(kindId(fact));
    if (!cache || sameJson(cache.table.get(fact.namespace, fact.name), fact)) return;
    const previous = cache.table.put(fact);
    if (previous) this.touch(cache, previous);
    this.touch(cache, fact);
    this.emit({ type: "put", fact, previous, watched });
  }

  remove(source: string, kind: Kind, namespace: string | undefined, name: string, watched?: WatchedChange): void {
    const cache = this.cache(source, kind);
    const fact = cache?.table.remove(namespace, name);
    if (!cache || !fact) return;
    this.touch(cache, fact);
    this.emit({ type: "remove", fact, watched });
  }

  /** Makes `facts` all that there is of a kind. */
  replace(source: string, kind: Kind, facts: readonly Fact[]): void {
    const before = this.cache(source, kind)?.table.all() ?? [];
    const staying = new Set(before.length > 0 ? facts.map(qualifiedName) : []);
    for (const fact of before)
      if (!staying.has(qualifiedName(fact))) this.remove(source, kind, fact.namespace, fact.name);
    for (const fact of facts) this.put(fact);
  }

  /** Returns whether the note is news. */
  remember({ topic, key, value }: Note): boolean {
    const notes = this.topics.get(topic) ?? new Map<string, Json>();
    if (sameJson(notes.get(key), value)) return false;
    this.topics.set(topic, notes);
    if (value === null) notes.delete(key);
    else notes.set(key, value);
    this.clock.touch(slotOf(NOTE, topic + key));
    this.clock.touch(slotOf(TOPIC, topic));
    this.emit({ type: "notes", note: { topic, key, value } });
    return true;
  }

  statuses(): SourceStatus[] {
    return [...this.sourceCaches.values()].map(({ info, readAt, readings, kindCaches }) => {
      const covered = [...kindCaches.values()].filter(({ kind }) => hasCoverage(kind));
      return { ...statusOf(info, readAt, covered), ...(readings && { readings }) };
    });
  }

  allKinds(): Kind[] {
    return [...this.kinds.values()];
  }

  sources(): readonly SourceInfo[] {
    return this.infos;
  }

  source(id: string): SourceInfo | undefined {
    return this.sourceCaches.get(id)?.info;
  }

  /** The sources that are in their first read. */
  syncing(): ReadonlySet<string> {
    return (this.inFirstRead ??= new Set(this.statuses().flatMap(({ id, state }) => (state === "syncing" ? id : []))));
  }

  kindById(id: string): Kind | undefined {
    return this.kinds.get(id);
  }

  gap(query: Query): Gap | null {
    const { source, kind } = query;
    const coverage = this.cache(source, kind)?.coverage;
    if (!coverage) return { source, kind: kind.plural, state: "failed", reason: "This source does not read them." };
    const short = shortfallOf(coverage, namespaceOf(query));
    return short && { source, kind: kind.plural, state: short.state, reason: short.reason, fix: short.fix };
  }

  served(source: string, kind: Kind): boolean {
    const coverage = this.cache(source, kind)?.coverage;
    return coverage?.state !== "complete" || coverage.served !== false;
  }

  get({ source, kind, namespace, name }: Query & { name: string }): Fact | undefined {
    const cache = this.cache(source, kind);
    if (cache) this.slotsRead?.push(slotOf(cache.seed + BY_NAME, (namespace ?? "") + name));
    return cache?.table.get(namespace, name);
  }

  list(query: Query): readonly Fact[] {
    const byNamespace = this.namespaceIndexes.get(query.kind.id);
    if (query.namespace && byNamespace) return this.find(query, byNamespace, query.namespace);
    const cache = this.cache(query.source, query.kind);
    if (cache) this.slotsRead?.push(slotOf(cache.seed + WHOLE_KIND, ""));
    return cache?.table.all() ?? [];
  }

  find({ source, kind }: Query, index: Index, key: string): readonly Fact[] {
    const cache = this.cache(source, kind);
    if (cache) this.slotsRead?.push(slotOf(cache.seed + index.id, key));
    return cache?.table.find(index, key) ?? [];
  }

  note(topic: string, key: string): Json | undefined {
    this.slotsRead?.push(slotOf(NOTE, topic + key));
    return this.topics.get(topic)?.get(key);
  }

  notes(topic: string): ReadonlyMap<string, Json> {
    this.slotsRead?.push(slotOf(TOPIC, topic));
    return this.topics.get(topic) ?? NO_NOTES;
  }

  derive<T>(key: string, compute: () => T): T {
    this.slotsRead?.push(DerivedValues.slot(key));
    return this.derived.get(key, compute);
  }

  readAt(source: string): number | null {
    return this.sourceCaches.get(source)?.readAt ?? null;
  }

  private cache(source: string, kind: Kind): KindCache | undefined {
    return this.sourceCaches.get(source)?.kindCaches.get(kind.id);
  }

  private emptyKindCaches({ id, system }: SourceInfo): Map<string, KindCache> {
    const kinds = this.allKinds().filter((kind) => kind.system === system);
    return new Map(
      kinds.map((kind) => [
        kind.id,
        {
          kind,
          table: new Table(this.registry),
          coverage: hasCoverage(kind) ? SYNCING : COMPLETE,
          seed: slotOf(0, id + kind.id),
        },
      ]),
    );
  }

  private touch({ seed, table }: KindCache, fact: Fact): void {
    this.clock.touch(slotOf(seed + BY_NAME, (fact.namespace ?? "") + fact.name));
    this.clock.touch(slotOf(seed + WHOLE_KIND, ""));
    for (const index of table.indexes)
      for (const key of index.keys(fact, this.registry)) this.clock.touch(slotOf(seed + index.id, key));
  }

  private sourcesChanged(source: string): void {
    this.inFirstRead = undefined;
    this.infos = [...this.sourceCaches.values()].map(({ info }) => info);
    this.clock.touchEverything();
    this.emit({ type: "sources", source });
  }

  private emit(change: StoreChange): void {
    for (const listener of this.listeners) listener(change);
  }
}
