import { isSearched } from "@/server/holders/search/kinds";
import { searchObject, SearchResults, type Searched } from "@/server/holders/search/references";
import type { Coverage, Kind } from "@/server/model/fact";
import { groupOf } from "@/server/model/kubernetes/object";
import { ClaimSearches, searchFact, type SearchedKind, type UnreadKind } from "@/server/model/kubernetes/search";
import { uniqueBy } from "@/server/model/lists";
import { kindId } from "@/server/model/ref";
import { MARK_COMPLETE } from "@/server/model/source";
import { EXPORT_IN_FULL, type Bundle } from "../bundles/bundle";
import type { ExportedKind } from "../format";
import type { Batch, UntypedObject } from "./batches";
import type { Evidence } from "./coverage";
import { hidesClaim } from "./redaction";

/** Where an object that has been cut down keeps what the search found in the whole of it. */
export const SEARCHED = Symbol("searched");

const UNPROVED = {
  state: "not-exported",
  reason: "Nothing shows that the export has every kind of custom resource.",
  fix: `Export them too or, if this is all there is, ${MARK_COMPLETE}`,
} satisfies Coverage;

type SearchedExport = Searched & { isRedacted: boolean };

/** Undefined for an object of a kind that is not searched. */
export function searchExported(
  object: UntypedObject & { [SEARCHED]?: SearchedExport },
  kinds: readonly Kind[],
): SearchedExport | undefined {
  const { kind, apiVersion } = object;
  const group = typeof apiVersion === "string" ? groupOf(apiVersion) : undefined;
  if (typeof kind !== "string" || !group || !isSearched({ kind, group }, kinds)) return undefined;
  return object[SEARCHED] ?? { ...searchObject(object, kind, group), isRedacted: hidesClaim(object, kind, group) };
}

/** kubectl goes on after a kind that it could not list, and says so only on standard error. */
function failuresIn(noise: readonly string[], kinds: readonly Kind[]): UnreadKind[] {
  return noise.flatMap((line) => {
    if (!/^(Error from server|Unable to connect)/.test(line)) return [];
    const reason = `The export says: ${line.slice(0, 400)}.`;
    const [, plural, refusedGroup] = /: ([a-z0-9-]+)\.?(\S*) is forbidden/.exec(line) ?? [];
    if (plural)
      return isSearched({ kind: "", group: refusedGroup ?? "" }, kinds)
        ? { resource: `${plural}.${refusedGroup}`, reason, forbidden: false }
        : [];
    const [, group, kind] = /([a-z0-9.-]+)\/\w+, (?:Kind|Resource)=(\w+)/.exec(line.slice(0, 1000)) ?? [];
    if (!group || !kind) return { resource: "a kind that the error does not name", reason, forbidden: false };
    return isSearched({ kind, group }, kinds) ? { resource: kindId({ kind, group }), reason, forbidden: false } : [];
  });
}

function bundledCoverage(bundles: readonly Bundle[], namespaces: readonly string[], gone: readonly string[]): Coverage {
  const searched = new Set(bundles.flatMap(({ search }) => search?.namespaces ?? []));
  if (searched.size === 0) return { ...UNPROVED, fix: EXPORT_IN_FULL };
  for (const namespace of gone) searched.add(namespace);
  if (namespaces.every((namespace) => searched.has(namespace))) return { state: "complete" };
  const reason = "The bundle has the custom resources of some namespaces only.";
  return { state: "partial", reason, fix: EXPORT_IN_FULL, completeIn: [...searched] };
}

/** The search of an export's custom resources, for each namespace that it knows of. */
export function searchExport(
  source: string,
  batches: readonly Batch[],
  kinds: readonly Kind[],
  { namespaces, gone, noise, complete, bundles }: Evidence & { namespaces: readonly string[]; gone: readonly string[] },
): ExportedKind {
  const results = new SearchResults(source, new Set(namespaces));
  const found = new Map<string, SearchedKind>();
  const failures = [...failuresIn(noise, kinds), ...bundles.flatMap(({ search }) => search?.unread ?? [])];
  for (const { objects, fragment } of batches) {
    for (const object of objects.flatMap((each) => searchExported(each, kinds) ?? [])) {
      const { kind, group = "" } = object.ref;
      results.add(object);
      found.set(kindId(object.ref), { kind, group });
      const unread = (reason: string): number =>
        failures.push({ resource: kindId(object.ref), reason, forbidden: false });
      if (fragment === "page") unread("The list is one page of a longer one.");
      if (object.isRedacted) unread("One of them names a PVC, and the name is redacted.");
    }
  }
  const [searched, unread] = [[...found.values()], uniqueBy(failures, ({ resource }) => resource)];
  return {
    kind: ClaimSearches,
    facts: namespaces.map((namespace) => searchFact(source, namespace, { ...results.in(namespace), searched, unread })),
    coverage:
      bundles.length > 0 ? bundledCoverage(bundles, namespaces, gone) : complete ? { state: "complete" } : UNPROVED,
  };
}
