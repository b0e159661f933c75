import type { SourceAct } from "@/server/model/act";
import type { Coverage, Fact, Gap, Kind, Query, WatchedChange } from "@/server/model/fact";
import type { Meter } from "@/server/model/helper";
import type { Json } from "@/server/model/json";
import type { ReadingsStatus } from "@/server/model/kubernetes/readings";
import type { Principal } from "@/server/model/principal";
import type { Ref } from "@/server/model/ref";
import type { SourceInfo } from "@/server/model/source";

/** Where a source reports to. Every kind of its system starts as syncing, and must be given a coverage. */
export interface FactSink {
  describe(info: SourceInfo): void;
  /** The kinds to read, of all systems. */
  allKinds(): Kind[];
  put(fact: Fact, watched?: WatchedChange): void;
  remove(source: string, kind: Kind, namespace: string | undefined, name: string, watched?: WatchedChange): void;
  replace(source: string, kind: Kind, facts: readonly Fact[]): void;
  setCoverage(source: string, kind: Kind, coverage: Coverage): void;
  markRead(source: string, at: number): void;
  describeReadings(source: string, status: ReadingsStatus): void;
  /** What has been reported so far, for a read that goes by it. */
  get(query: Query & { name: string }): Fact | undefined;
  list(query: Query): readonly Fact[];
  gap(query: Query): Gap | null;
}

export interface OpenOptions {
  /** The caller wants one reading, so nothing need be kept current. */
  once?: boolean;
}

export interface ActContext {
  /** Who the act is for, where the source impersonates. */
  principal: Principal;
  runId: string;
  /** The same each time this act is repeated. */
  requestId: string;
  /** A line for the outside system's own log. */
  summary: string;
  /** For an act that takes long: it gives up with this signal's reason, and says how far it has got. */
  signal?: AbortSignal;
  onProgress?: (meter: Meter) => void;
}

/**
 * One outside system. It reports facts and performs single acts, and never gives a verdict.
 * It throws a Fault: `stale` when the UID or an expected value differs, `unavailable` when it is worth looking
 * again, and `refused` or `forbidden` when it is not.
 */
export interface Source {
  readonly id: string;
  /** Calls `sink.describe` before it returns, then keeps the sink current until `stop`. It never throws. */
  start(sink: FactSink): void;
  stop(): Promise<void>;
  /** For a source that is read once: resolves when the facts that have no coverage are in too. */
  finished?(): Promise<void>;
  /** What a live source can do. An export has none. */
  readonly live?: LiveSource;
  readonly onDemand?: OnDemand;
}

/**
 * Least thorough first. `routine` trusts that a kind which was empty a short while ago still is. `full` does not.
 * `last-look` also reads the kinds that have only free text.
 */
export const SEARCH_DEPTHS = ["routine", "full", "last-look"] as const;
export type SearchDepth = (typeof SEARCH_DEPTHS)[number];

/** What a live cluster reads only when asked. Neither rejects: a failure becomes a gap. */
export interface OnDemand {
  /** Reports a search of each namespace's custom resources. Resolves to how long it should rest before a repeat. */
  search(namespaces: readonly string[], depth: SearchDepth): Promise<number>;
  /** Resolves once each watch has shown that it missed nothing before this call, or has been reported stale. */
  renewWatches(): Promise<void>;
}

export interface ManifestOptions {
  /** For a comparison with what was written. Such an answer is never stored or shown. */
  withSecrets?: boolean;
}

export interface LiveSource {
  /** Reads the system now, not a cache. An object that is not there is an empty list. */
  read(query: Query): Promise<readonly Fact[]>;
  /** Read now, in the same way as `known` was. Null for a system that has no identity of its own. */
  identity(known?: string): Promise<string | null>;
  /** The whole object as the system has it now, with secret values left out. Null if it is gone. */
  manifest(ref: Ref, options?: ManifestOptions): Promise<Json | null>;
  /** Safe to repeat: an act that finds its effect already there succeeds. Returns the object afterwards, if any. */
  perform(act: SourceAct, context: ActContext): Promise<Json | null>;
  /** Reads everything again soon. For sources that poll. */
  refresh?(): void;
  /** For a list that will be read many times over. Undefined where there is no better way than `read`. */
  repeat?(query: Query): RepeatedList | undefined;
}

export interface RepeatedList {
  /** As `LiveSource.read`: the answer has all that was stored before the call. `onWait`: a change would speed it up. */
  read(onWait: () => void): Promise<readonly Fact[]>;
  /** Whether the next read will fetch only the changes. That takes less work, and may take more time. */
  readonly isFollowed: boolean;
  /** While it is followed: every answer so far, brought up to date as far as changes have come in. */
  latest(): readonly Fact[] | undefined;
}
