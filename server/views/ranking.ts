import type { FindingVerdict } from "@/server/model/finding";
import { grouped } from "./finding-groups";
import { inListOrder, listRow, type ListRow } from "./finding-list";
import type { Viewer } from "./viewer";

const MOST_ROWS = 9;

/** The first rows of the findings list. The verdicts take turns, so that many of one cannot hide the others. */
export function rankFindings(viewer: Viewer): ListRow[] {
  const taken: Partial<Record<FindingVerdict, number>> = {};
  const candidates = inListOrder(grouped(viewer.findings(), viewer), undefined, viewer).flatMap((entry, at) => {
    const { verdict } = entry.findings[0];
    const turn = (taken[verdict] = (taken[verdict] ?? 0) + 1);
    return turn > MOST_ROWS ? [] : { entry, at, turn };
  });
  return candidates
    .sort((a, b) => a.turn - b.turn)
    .slice(0, MOST_ROWS)
    .sort((a, b) => a.at - b.at)
    .map(({ entry }) => listRow(entry, viewer));
}
