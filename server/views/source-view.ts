import { ClaimSearches } from "@/server/model/kubernetes/search";
import { isUnread, type KindStatus, type ScopeStatus, type SourceStatus } from "@/server/model/source";
import { pagesOf } from "./extension-pages";
import type { Viewer } from "./viewer";

export interface SourceView extends Omit<SourceStatus, "kinds"> {
  /** A count is null for someone who may see only some namespaces. */
  kinds: (Omit<KindStatus, "count"> & { count: number | null })[];
}

/** Someone limited to namespaces is not told the names of the others. */
function scopeFor({ id: source, scope, namespaces = [] }: SourceStatus, viewer: Viewer): ScopeStatus | undefined {
  const sees = (namespace: string): boolean => viewer.sees({ source, namespace });
  if (!scope || namespaces.every(sees)) return scope;
  const [read, refused, missing] = [scope.read.filter(sees), scope.refused.filter(sees), scope.missing.filter(sees)];
  const problems = scope.problems.length > 0 ? ["Some of its namespaces are refused, or do not exist."] : [];
  return { read, refused, missing, summary: "Only some namespaces are read.", problems };
}

function withoutOtherNamespaces(status: SourceStatus, viewer: Viewer): SourceStatus {
  const scope = scopeFor(status, viewer);
  if (!scope || scope === status.scope) return status;
  const kinds = status.kinds.map(({ readIn, ...kind }) => ({
    ...kind,
    ...(isUnread(kind) && { reason: "They could not be read in one of its namespaces.", fix: undefined }),
    readIn: readIn?.filter((namespace) => scope.read.includes(namespace)),
  }));
  return { ...status, scope, kinds, namespaces: [...scope.read, ...scope.refused, ...scope.missing] };
}

export function sourceView(whole: SourceStatus, viewer: Viewer): SourceView {
  if (viewer.sees({ source: whole.id })) return whole;
  const status = withoutOtherNamespaces(whole, viewer);
  const { quotaGiB: _limit, quotaUsedGiB: _used, ...details } = status.details;
  // Paths and warnings name the namespaces and objects of others.
  const skipped = status.skipped?.map((group) => ({ ...group, names: [] }));
  const kinds = status.kinds.map((kind) => ({ ...kind, count: null }));
  return { ...status, details, kinds, skipped, warnings: undefined, readings: undefined };
}

/** What every page says of a source. */
export interface SourceHealth extends Pick<
  SourceStatus,
  | "id"
  | "realm"
  | "system"
  | "host"
  | "type"
  | "state"
  | "live"
  | "asOf"
  | "readAt"
  | "clockAheadMs"
  | "scope"
  | "fellBack"
> {
  kindsRead: number;
  kinds: number;
  objects: number | null;
  /** The kinds that could not be read, and why the first could not. */
  unread: string[];
  reason: string | null;
  /** The ids of the kinds that its namespaces or rights leave out altogether. */
  outOfSight: string[];
  /** For an export: the live sources or later exports of the same system, which are counted in its place. */
  repeats: string[];
  /** The ids of the extensions' pages that it has, or may have, something for. */
  pages: string[];
}

export function sourceHealth(status: SourceStatus, viewer: Viewer): SourceHealth {
  const { id, realm, type, state, live, asOf, readAt, clockAheadMs, kinds, scope, fellBack } = withoutOtherNamespaces(
    status,
    viewer,
  );
  const unread = kinds.filter(isUnread);
  return {
    id,
    realm,
    system: status.system,
    host: status.host && viewer.knowsOf(status.host) ? status.host : undefined,
    type,
    state,
    live,
    asOf,
    readAt,
    clockAheadMs,
    scope,
    fellBack,
    kindsRead: kinds.filter((kind) => kind.state !== "syncing").length,
    kinds: kinds.length,
    objects: viewer.sees({ source: id }) ? kinds.reduce((sum, { count }) => sum + count, 0) : null,
    unread: unread.map(({ kind }) =>
      kind === ClaimSearches.id ? "some custom resources" : (kind.split(".")[0] ?? kind),
    ),
    reason: unread[0]?.reason ?? null,
    outOfSight: kinds.flatMap(({ kind, state: own, readIn = [] }) =>
      own === "out-of-scope" && readIn.length === 0 ? kind : [],
    ),
    repeats: live ? [] : viewer.originalsOf(id),
    pages: pagesOf(status, viewer),
  };
}
