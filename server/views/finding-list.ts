import { FINDING_VERDICTS } from "@/server/model/finding";
import { sumOfBytes, sumOfKnown } from "@/server/model/lists";
import { qualifiedName } from "@/server/model/ref";
import { FINDING_SORTS } from "./finding-filter";
import { findingGroup, latestOf, type FindingGroup } from "./finding-group-row";
import type { ListEntry } from "./finding-groups";
import { findingName } from "./finding-name";
import { findingRow, type FindingRow } from "./finding-row";
import { sortedBy, type SortKey } from "./order";
import type { Viewer } from "./viewer";

export type ListRow = { finding: FindingRow } | { group: FindingGroup };

/** Each goes by what the row shows, which for a group is its total. */
const ROW_SORTS: Record<keyof typeof FINDING_SORTS, SortKey<ListEntry, [Viewer]>> = {
  name: ({ groupId, findings: [first] }, viewer) => {
    const { namespace, name } = findingName(first, viewer);
    return (groupId && first.group?.title) || qualifiedName({ namespace: namespace ?? undefined, name });
  },
  owner: ({ findings: [{ owner }] }) => owner ?? null,
  size: ({ findings }) => sumOfKnown(findings.map(({ bytes }) => bytes)),
  cost: ({ findings }) => sumOfKnown(findings.map(({ monthlyCost }) => monthlyCost)),
  age: ({ findings }) => {
    const latest = latestOf(findings);
    return latest ? FINDING_SORTS.age(latest) : null;
  },
};

function byRiskThenSize(entries: readonly ListEntry[]): ListEntry[] {
  return entries
    .map((entry) => ({
      entry,
      risk: FINDING_VERDICTS.indexOf(entry.findings[0].verdict),
      bytes: sumOfBytes(entry.findings),
    }))
    .sort((a, b) => a.risk - b.risk || b.bytes - a.bytes)
    .map(({ entry }) => entry);
}

/** `sort` is as for `sortedBy`. Without it, or where it ties, they go by risk and then size. */
export function inListOrder(
  entries: readonly ListEntry[],
  sort: string | undefined,
  viewer: Viewer,
): readonly ListEntry[] {
  return sortedBy(byRiskThenSize(entries), sort, ROW_SORTS, viewer);
}

export function listRow({ groupId, findings }: ListEntry, viewer: Viewer): ListRow {
  return groupId ? { group: findingGroup(groupId, findings, viewer) } : { finding: findingRow(findings[0], viewer) };
}
