import type { Registry } from "@/server/extension-points/registry";
import type { Fact } from "@/server/model/fact";
import type { Index } from "./fact-index";

const NONE: readonly Fact[] = Object.freeze([]);

/** Up to here, copying an array for each change costs less than keeping a set. */
const LARGEST_ARRAY = 16;

/** Many facts under one key. A change costs the same however many they are. */
interface LargeBucket {
  members: Set<Fact>;
  listed: readonly Fact[] | null;
}

type Buckets = Map<string, readonly Fact[] | LargeBucket>;

function place(namespace: string | undefined, name: string): string {
  // Joined, since a template would keep each key as a tree of strings.
  return namespace ? [namespace, name].join("/") : name;
}

/** The facts of one kind from one source. An array that it hands out never changes, and is the same until they do. */
export class Table {
  private readonly facts = new Map<string, Fact>();
  private readonly buckets = new Map<Index, Buckets>();
  private listed: readonly Fact[] | null = null;

  constructor(
    private readonly registry: Registry,
    facts: Iterable<Fact> = [],
  ) {
    for (const fact of facts) this.put(fact);
  }

  get size(): number {
    return this.facts.size;
  }

  get indexes(): Iterable<Index> {
    return this.buckets.keys();
  }

  get(namespace: string | undefined, name: string): Fact | undefined {
    return this.facts.get(place(namespace, name));
  }

  all(): readonly Fact[] {
    return (this.listed ??= [...this.facts.values()]);
  }

  find(index: Index, key: string): readonly Fact[] {
    let buckets = this.buckets.get(index);
    if (!buckets) {
      buckets = new Map();
      for (const fact of this.facts.values()) file(buckets, index.keys(fact, this.registry), fact);
      // Only once it is whole: after a throw, half an index would answer that things are absent.
      this.buckets.set(index, buckets);
    }
    const bucket = buckets.get(key) ?? NONE;
    return "members" in bucket ? (bucket.listed ??= [...bucket.members]) : bucket;
  }

  /** Returns the fact that stood in its place. */
  put(fact: Fact): Fact | undefined {
    const previous = this.remove(fact.namespace, fact.name);
    this.facts.set(place(fact.namespace, fact.name), fact);
    this.listed = null;
    for (const [index, buckets] of this.buckets) file(buckets, index.keys(fact, this.registry), fact);
    return previous;
  }

  remove(namespace: string | undefined, name: string): Fact | undefined {
    const fact = this.get(namespace, name);
    if (!fact) return undefined;
    this.facts.delete(place(namespace, name));
    this.listed = null;
    for (const [index, buckets] of this.buckets) unfile(buckets, index.keys(fact, this.registry), fact);
    return fact;
  }
}

function file(buckets: Buckets, keys: readonly string[], fact: Fact): void {
  for (const key of keys) {
    const bucket = buckets.get(key) ?? NONE;
    if ("members" in bucket) {
      bucket.members.add(fact);
      bucket.listed = null;
    } else if (bucket.at(-1) !== fact) {
      const facts = bucket.concat(fact);
      buckets.set(key, facts.length > LARGEST_ARRAY ? { members: new Set(facts), listed: facts } : facts);
    }
  }
}

function unfile(buckets: Buckets, keys: readonly string[], fact: Fact): void {
  for (const key of keys) {
    const bucket = buckets.get(key) ?? NONE;
    if ("members" in bucket) {
      bucket.members.delete(fact);
      bucket.listed = null;
      if (bucket.members.size === 0) buckets.delete(key);
    } else {
      const rest = bucket.filter((other) => other !== fact);
      if (rest.length > 0) buckets.set(key, rest);
      else buckets.delete(key);
    }
  }
}
