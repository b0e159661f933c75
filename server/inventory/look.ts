import type { Registry } from "@/server/extension-points/registry";
import type { Fact, Gap, Kind, Query } from "@/server/model/fact";
import { messageOf } from "@/server/model/fault";
import type { Json } from "@/server/model/json";
import type { Settings } from "@/server/model/settings";
import type { SourceInfo } from "@/server/model/source";
import type { Index } from "./fact-index";
import { Inventory, type Probed } from "./inventory";
import type { FactReader } from "./reader";
import { Table } from "./table";
import { timeIn } from "./time";

/** Reads the outside system now. It throws rather than answer in part. */
export type LiveRead = (query: Query) => Promise<readonly Fact[]>;

/** Each round follows one more link, and no chain is this long. */
const MOST_ROUNDS = 24;

/** Indexing is done once for a list that several looks share. */
const tables = new WeakMap<readonly Fact[], Table>();

export function queryKey({ source, kind, namespace, name }: Query): string {
  return `${source}|${kind.id}|${namespace ?? ""}|${name ?? ""}`;
}

interface Answer {
  table?: Table;
  gap?: Gap;
}

/** Answers only from what has been fetched for this look, and notes what is still wanted. */
class LiveReader implements FactReader {
  readonly wanted = new Map<string, Query>();
  private readonly answers = new Map<string, Answer>();

  constructor(private readonly cache: FactReader) {}

  get registry(): Registry {
    return this.cache.registry;
  }

  async fetchWanted(read: LiveRead): Promise<void> {
    const queries = [...this.wanted];
    this.wanted.clear();
    await Promise.all(queries.map(async ([key, query]) => this.answers.set(key, await this.fetch(query, read))));
  }

  sources(): readonly SourceInfo[] {
    return this.cache.sources();
  }

  source(id: string): SourceInfo | undefined {
    return this.cache.source(id);
  }

  kindById(id: string): Kind | undefined {
    return this.cache.kindById(id);
  }

  served(source: string, kind: Kind): boolean {
    return this.cache.served(source, kind);
  }

  gap(query: Query): Gap | null {
    const answer = this.answer(query);
    if (!answer) this.wanted.set(queryKey(query), { ...query, kind: this.kindById(query.kind.id) ?? query.kind });
    return answer ? (answer.gap ?? null) : gapFor(query, "It has not been read yet.");
  }

  get(query: Query & { name: string }): Fact | undefined {
    return this.table(query).get(query.namespace, query.name);
  }

  list(query: Query): readonly Fact[] {
    return this.table(query).all();
  }

  find(query: Query, index: Index, key: string): readonly Fact[] {
    return this.table(query).find(index, key);
  }

  note(topic: string, key: string): Json | undefined {
    return this.cache.note(topic, key);
  }

  notes(topic: string): ReadonlyMap<string, Json> {
    return this.cache.notes(topic);
  }

  derive<T>(key: string, compute: () => T): T {
    return this.cache.derive(key, compute);
  }

  readAt(source: string): number | null {
    return this.cache.readAt(source);
  }

  private answer(query: Query): Answer | undefined {
    return this.answers.get(queryKey(query));
  }

  private table(query: Query): Table {
    return this.answer(query)?.table ?? new Table(this.registry);
  }

  private async fetch(query: Query, read: LiveRead): Promise<Answer> {
    const source = this.source(query.source);
    if (!source?.live) return { gap: gapFor(query, "It is not a live source.") };
    try {
      const gap = this.cache.gap(query);
      if (gap?.state === "out-of-scope") return { gap, table: await this.fetchInScope(query, source, read) };
      const facts = await read(query);
      const table = tables.get(facts) ?? new Table(this.registry, facts);
      tables.set(facts, table);
      return { table };
    } catch (error) {
      return { gap: gapFor(query, messageOf(error)) };
    }
  }

  /** What a cluster-wide list would have shown in the namespaces that are read. A hit there still counts. */
  private async fetchInScope(query: Query, { namespaces = [] }: SourceInfo, read: LiveRead): Promise<Table> {
    const isWide = query.kind.namespaced && !query.namespace && !query.name;
    const parts = (isWide ? namespaces : [])
      .map((namespace) => ({ ...query, namespace }))
      .filter((part) => !["out-of-scope", "forbidden"].includes(this.cache.gap(part)?.state ?? ""));
    return new Table(this.registry, (await Promise.all(parts.map((part) => read(part)))).flat());
  }
}

function gapFor({ source, kind }: Query, reason: string): Gap {
  return { source, kind: kind.plural, state: "failed", reason };
}

/**
 * Answers a pure question from the live systems. The question is asked, whatever it tried to read is fetched, and
 * it is asked again, until it wants nothing more. So no check can forget to declare a read.
 */
export async function look<T>(
  question: (inventory: Inventory) => T,
  { cache, settings, read, source }: { cache: FactReader; settings: Settings; read: LiveRead; source?: string },
): Promise<Probed<T>> {
  const reader = new LiveReader(cache);
  for (let round = 1; ; round++) {
    const inventory = new Inventory(reader, settings, timeIn(source, cache.sources(), Date.now()), cache);
    const answer = inventory.probe(() => question(inventory));
    if (reader.wanted.size === 0 || round === MOST_ROUNDS) return answer;
    await reader.fetchWanted(read);
  }
}
