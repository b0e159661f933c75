import type { Finding, FindingVerdict } from "@/server/model/finding";
import { NONE } from "@/server/model/page";
import { qualifiedName } from "@/server/model/ref";
import { groupIdOf } from "./finding-groups";
import { PLACES, placesOf, type PlaceName } from "./finding-place";
import { byIdentity } from "./memo";
import type { SortKey } from "./order";
import { matcherFor, searchText } from "./text-search";
import type { Viewer } from "./viewer";
import { searchTextOf } from "./volume-labels";
import { waitersOf } from "./waiters";

export interface FindingFilter extends Partial<Record<PlaceName, string>> {
  q?: string;
  verdict?: FindingVerdict;
  rule?: string;
  source?: string;
  group?: string;
}

const textOf = byIdentity((finding: Finding, { inventoryService }: Viewer): string => {
  const { title, consequence, summary, subject, related, group, owner, owners = [] } = finding;
  const named = [subject, ...related, ...waitersOf(finding, inventoryService)];
  return searchText([title, consequence, summary, group?.title, owner, ...owners, ...named.map(qualifiedName)]);
});

/** A finding on one volume is shown by that volume's names, and so is found by them. */
function textFor(finding: Finding, viewer: Viewer): string {
  const [id, other] = finding.volumeIds;
  const volume = id !== undefined && other === undefined ? viewer.volume(id)?.volume : undefined;
  return textOf(finding, viewer) + (volume ? searchTextOf(volume, viewer.inventoryService) : "");
}

export function filterFindings(viewer: Viewer, filter: FindingFilter): readonly Finding[] {
  return narrowFindings(viewer.findings(filter.source), filter, viewer);
}

/** `group` is the id of a finding's own `group`, or of a group in the list. */
export function narrowFindings(
  findings: readonly Finding[],
  filter: Omit<FindingFilter, "source">,
  viewer: Viewer,
): readonly Finding[] {
  const { q, verdict, rule, group } = filter;
  const places = PLACES.filter((place) => filter[place]);
  if (!q && !verdict && !rule && !group && places.length === 0) return findings;
  const matches = matcherFor(q ?? "");
  return findings.filter(
    (finding) =>
      (!verdict || finding.verdict === verdict) &&
      (!rule || finding.rule === rule) &&
      (!group || finding.group?.id === group || groupIdOf(finding, viewer) === group) &&
      places.every((place) => placesOf(place, finding, viewer).some((name) => (name ?? NONE) === filter[place])) &&
      (!q || matches(textFor(finding, viewer))),
  );
}

export const FINDING_SORTS = {
  name: ({ subject }) => qualifiedName(subject),
  owner: ({ owner }) => owner ?? null,
  size: ({ bytes }) => bytes,
  cost: ({ monthlyCost }) => monthlyCost,
  age: ({ since, idle }) => (since === null || idle?.known === false ? null : -since),
} satisfies Record<string, SortKey<Finding>>;
