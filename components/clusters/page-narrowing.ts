import { paths } from "@/components/paths";
import { otherThan } from "@/server/model/cluster-choice";

export interface PageNarrowing {
  /** False on a page that shows the same whatever is chosen. */
  isNarrowed: boolean;
  /** What the page must admit to. */
  note?: string;
  /** The parts of its address that a new choice replaces. */
  dropped: string[];
}

interface Chosen {
  id: string;
  /** Whether a cloud account or the like may hold something of its. */
  shares: boolean;
}

const UNPLACED = "What is not known to belong to a cluster, such as a stray cloud disk, is left out.";
const SAVINGS = "What was saved on disks with no PV is counted under their cloud account.";
const recordsOf = (what: string): string =>
  `${what} with no PV are listed too, under their cloud account. Their records do not say which cluster.`;

/** The pages of lists, each with what cannot be told apart by cluster there. */
const LISTS = new Map<string, string | undefined>([
  [paths.overview, UNPLACED],
  [paths.findings(), UNPLACED],
  [paths.volumes(), UNPLACED],
  [paths.bin, UNPLACED],
  [paths.actors, "Actors that are not known to run in a cluster are left out."],
  [paths.costs, `${UNPLACED} A quota is that of the whole cloud account.`],
  [paths.oversized, undefined],
  [paths.savings(), SAVINGS],
  [paths.report(), "Disks with no PV are reported under their cloud account."],
  [paths.classes, undefined],
  [paths.maintenance, undefined],
  [paths.storageClasses, undefined],
  [paths.datasets, undefined],
  [paths.policies, undefined],
  ["/policies/policy", undefined],
  [paths.runs, recordsOf("Runs on disks")],
  [paths.approvals, recordsOf("Runs on disks")],
  [paths.questions, recordsOf("Questions about disks")],
  [paths.timeline(), recordsOf("Disks")],
  [paths.audit(), recordsOf("Entries about disks")],
]);

/** The filters that name a source, on the pages that pass them to their reads. Elsewhere they do nothing. */
const SOURCE_FILTERS = new Map([
  [paths.findings(), ["source", "cluster"]],
  [paths.volumes(), ["source"]],
  [paths.classes, ["source"]],
  [paths.timeline(), ["source"]],
]);

const POLICIES =
  "A policy still acts in all its clusters. They share its daily cap, and pausing or resuming it affects them all.";
const PAGING = ["page", "cursor"];
const AUDIT_OF_ONE = ["run", "volume", "target"];

export function narrowingOfPage(path: string, params: Record<string, string>, chosen: Chosen | null): PageNarrowing {
  const isList = LISTS.has(path);
  const filters = SOURCE_FILTERS.get(path) ?? [];
  const dropped = isList ? [...PAGING, ...filters] : [];
  const whole = (note?: string): PageNarrowing => ({ isNarrowed: false, note, dropped });
  if (!chosen) return whole();
  if (path === paths.sources) return whole(`Every source is listed here, not only ${chosen.id}.`);
  if (!isList) return whole();
  const other = otherThan(chosen.id, Object.fromEntries(filters.map((name) => [name, params[name]])));
  if (other) return whole(`This address asks for ${other}, so the list shows that and not ${chosen.id}.`);
  if (path === paths.audit() && AUDIT_OF_ONE.some((name) => params[name]))
    return whole(`This address asks for one run or volume, so the list is not narrowed to ${chosen.id}.`);
  const note = path.startsWith(paths.policies) ? POLICIES : chosen.shares ? LISTS.get(path) : undefined;
  return { isNarrowed: true, note, dropped };
}
