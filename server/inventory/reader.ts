import type { Registry } from "@/server/extension-points/registry";
import type { Fact, Gap, Kind, Query } from "@/server/model/fact";
import type { Json } from "@/server/model/json";
import type { SourceInfo } from "@/server/model/source";
import type { Index } from "./fact-index";

/** Where an Inventory gets its answers: the watch-fed store, or reads of the live systems. */
export interface FactReader {
  readonly registry: Registry;
  sources(): readonly SourceInfo[];
  source(id: string): SourceInfo | undefined;
  kindById(id: string): Kind | undefined;
  /** Null when the query can be answered in full. */
  gap(query: Query): Gap | null;
  served(source: string, kind: Kind): boolean;
  get(query: Query & { name: string }): Fact | undefined;
  list(query: Query): readonly Fact[];
  find(query: Query, index: Index, key: string): readonly Fact[];
  derive<T>(key: string, compute: () => T): T;
  readAt(source: string): number | null;
  note(topic: string, key: string): Json | undefined;
  notes(topic: string): ReadonlyMap<string, Json>;
}
