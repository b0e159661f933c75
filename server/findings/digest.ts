import type { Inventory } from "@/server/inventory/inventory";
import { FINDING_VERDICTS, type Finding, type Verdict } from "@/server/model/finding";
import { addUnder } from "@/server/model/lists";
import { isUnwantedInScope } from "@/server/model/out-of-sight";
import { refKey } from "@/server/model/ref";
import type { AssessedVolume } from "./evaluate";
import { mergeByCause } from "./shared-cause";

export interface RankedFindings {
  /** By risk, then size. */
  findings: Finding[];
  /** The same, but with each pod of a shared cause on its own. So are those in `byVolume`. */
  unmerged: Finding[];
  byVolume: Map<string, Finding[]>;
}

function byUrgency(a: Finding, b: Finding): number {
  return (
    FINDING_VERDICTS.indexOf(a.verdict) - FINDING_VERDICTS.indexOf(b.verdict) ||
    (b.bytes ?? 0) - (a.bytes ?? 0) ||
    (b.monthlyCost ?? 0) - (a.monthlyCost ?? 0) ||
    (a.id < b.id ? -1 : 1)
  );
}

export function mergedAndRanked(findings: readonly Finding[], inventory: Inventory): Finding[] {
  return mergeByCause(findings, inventory).sort(byUrgency);
}

/** One cause gives one finding: a subject is stuck for one reason, and what is stuck is not also called unused. */
export function digest(
  all: readonly Finding[],
  ruleOrder: ReadonlyMap<string, number>,
  inventory: Inventory,
): RankedFindings {
  const stuckVolumes = new Set(all.flatMap(({ verdict, volumeIds }) => (verdict === "stuck" ? volumeIds : [])));
  const chosen = new Map<string, Finding>();
  for (const finding of all.toSorted((a, b) => (ruleOrder.get(a.rule) ?? 0) - (ruleOrder.get(b.rule) ?? 0))) {
    const disuse = finding.verdict === "orphan" || finding.verdict === "unknown";
    if (disuse && finding.volumeIds.some((id) => stuckVolumes.has(id))) continue;
    // A deleted PV may share its name with a new one.
    const subject = `${disuse ? finding.subject.uid : "stuck"}|${refKey(finding.subject)}`;
    const key = finding.verdict === "at-risk" ? finding.id : subject;
    const first = chosen.get(key);
    // Where two rules disagree on whether it is an orphan, the doubt wins.
    if (!first || (first.verdict === "orphan" && finding.verdict === "unknown")) chosen.set(key, finding);
  }

  const unmerged = [...chosen.values()].sort(byUrgency);
  const byVolume = new Map<string, Finding[]>();
  for (const finding of unmerged) for (const id of finding.volumeIds) addUnder(byVolume, id, finding);
  return { findings: mergedAndRanked(unmerged, inventory), unmerged, byVolume };
}

/** With no finding, a volume that nothing wants is still in its grace period, which holds it. */
export function verdictOf({ usage, unreadUse }: AssessedVolume, findings: readonly Finding[]): Verdict {
  if (findings[0]) return findings[0].verdict;
  if (usage.state === "in-use") return "in-use";
  return (usage.state === "unproven" && !isUnwantedInScope(usage)) || unreadUse ? "unknown" : "held";
}
