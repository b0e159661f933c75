import type { System } from "./fact";
import type { ReadingsStatus } from "./kubernetes/readings";
import type { UnreadKind } from "./kubernetes/search";
import { formatDuration, GIB, SECOND } from "./words";

export type SourceState = "syncing" | "ready" | "partial" | "failed";

/** The realm of everything that the command line and the config name. */
export const MAIN_REALM = "main";

/** For one export: a file, or a folder or an archive with all that it holds. */
export const EXPORT_LIMITS = { bytes: GIB, files: 50_000 };

/** What an export held that was not read, for one reason. */
export interface Skipped {
  reason: string;
  /** Makes an export that can be read in its place. */
  command?: string;
  count: number;
  /** Paths, or files with their lines. Only the first, where there are very many. */
  names: string[];
}

/** The least config that adds a type of source, and where its credentials come from. */
export interface SourceExample {
  config: string;
  note: string;
}

export interface SourceInfo {
  id: string;
  /** "kubernetes", or the id of the provider or the extension that reads it. */
  type: string;
  system: System;
  /** False for an export, which can be diagnosed and planned but never applied. */
  live: boolean;
  /** Facts are joined only within a realm. Each upload is its own, so an old export cannot sway a live verdict. */
  realm: string;
  /** For a cluster, its `kube-system` UID or, where that is refused, the landmarks of its namespaces. */
  identity?: string;
  /** Set when it reads only these namespaces. Kinds that have no namespace are still read where its rights allow. */
  namespaces?: string[];
  /** Nobody asked for `namespaces`: it is the context's own, read because the cluster-wide lists were refused. */
  fellBack?: boolean;
  /** The id of the cluster that it runs in, and goes with. */
  host?: string;
  /** When an export was taken. Verdicts on it are judged at that time. */
  asOf?: number;
  /** `asOf` comes from the dates of its files, which a copy or a download makes later. */
  isAsOfGuessed?: boolean;
  /** How far a live cluster's clock is ahead of ours, when they differ. Its verdicts are judged by its own. */
  clockAheadMs?: number;
  /** Why the source refuses acts, when it does. */
  readOnlyReason?: string;
  /** Shown to people and used in equivalent commands: context, server, version, regions. Never a credential. */
  details: Record<string, string>;
  /** What this source cannot tell. */
  limits?: string[];
  /** What is wrong with an export that was read all the same. */
  warnings?: string[];
  skipped?: Skipped[];
}

/** Null while the clocks agree. */
export function describeClockSkew({ id, clockAheadMs }: Pick<SourceInfo, "id" | "clockAheadMs">): string | null {
  if (!clockAheadMs) return null;
  // The measure is a second out at most, which must not make two hours read as one.
  const gap = formatDuration(Math.abs(clockAheadMs) + SECOND);
  return `Unberth's clock is ${gap} ${clockAheadMs < 0 ? "ahead of" : "behind"} the clock of ${id}`;
}

export interface KindStatus {
  kind: string;
  count: number;
  state: string;
  served: boolean;
  reason?: string;
  fix?: string;
  /** For a source that reads only some namespaces: those where this kind was read in full. */
  readIn?: readonly string[];
}

/** Whether something is wrong with a kind. */
export function isUnread({ state }: Pick<KindStatus, "state">): boolean {
  return state !== "complete" && state !== "syncing" && state !== "out-of-scope";
}

/** What the searches of a cluster's custom resources cover. */
export interface SearchStatus {
  searched: string[];
  /** These leave every unused claim in doubt. */
  unread: UnreadKind[];
  /** The kinds that a decision or the config sets aside. */
  holdNoClaims: string[];
}

/** How it stands with the namespaces of a source that reads only some. */
export interface ScopeStatus {
  read: string[];
  /** Their PVCs may not be listed. */
  refused: string[];
  /** They do not exist, or an export has nothing of them. */
  missing: string[];
  /** What is read and what is out of sight, in a sentence or two. Empty when nothing is read. */
  summary: string;
  /** A sentence for each of `refused` and `missing` that is not empty. */
  problems: string[];
}

export interface SourceStatus extends SourceInfo {
  state: SourceState;
  /** When the source last showed that our copy is current. */
  readAt: number | null;
  kinds: KindStatus[];
  search?: SearchStatus;
  readings?: ReadingsStatus;
  scope?: ScopeStatus;
}

const WORST_FIRST: SourceState[] = ["failed", "partial", "syncing", "ready"];

export function worstFirst<Source extends { state: SourceState }>(sources: readonly Source[]): Source[] {
  return sources.toSorted((a, b) => WORST_FIRST.indexOf(a.state) - WORST_FIRST.indexOf(b.state));
}

export const COMPLETE_CHECKBOX = "The export holds everything";

/** How to say that an export lacks nothing, whichever way it came in. */
export const MARK_COMPLETE = `tick "${COMPLETE_CHECKBOX}" and import it again (on the command line, --complete).`;
