import { VERDICTS, type Finding, type Verdict } from "@/server/model/finding";
import { verdictOf, type RankedFindings } from "./digest";
import type { AssessedVolume } from "./evaluate";

export interface VolumeEntry extends AssessedVolume {
  verdict: Verdict;
  findings: readonly Finding[];
}

interface Line {
  assessed: AssessedVolume;
  entry: VolumeEntry | null;
  removed: boolean;
}

const NO_FINDINGS: readonly Finding[] = [];

/** The id breaks ties, so that rows stay put while the findings cache changes. */
export function mostUrgentFirst(a: VolumeEntry, b: VolumeEntry): number {
  return (
    (a.verdict === b.verdict ? 0 : VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict)) ||
    (b.volume.bytes ?? 0) - (a.volume.bytes ?? 0) ||
    (a.volume.id < b.volume.id ? -1 : 1)
  );
}

function entryOf({ assessed }: Line, { byVolume }: RankedFindings): VolumeEntry {
  const { volume, usage, monthlyCost, owner, unreadUse, unreadNodes } = assessed;
  const findings = byVolume.get(volume.id) ?? NO_FINDINGS;
  return {
    volume,
    usage,
    monthlyCost,
    owner,
    unreadUse,
    unreadNodes,
    findings,
    verdict: verdictOf(assessed, findings),
  };
}

/** The findings cache's volumes. Their order is kept between reads, so sorting again costs little when little has changed. */
export class VolumeIndex {
  private readonly lines = new Map<string, Line>();
  private order: Line[] = [];
  private entries: VolumeEntry[] | null = null;
  private digested: RankedFindings | null = null;

  add(assessed: AssessedVolume): void {
    const displaced = this.lines.get(assessed.volume.id);
    if (displaced) displaced.removed = true;
    const line = { assessed, entry: null, removed: false };
    this.lines.set(assessed.volume.id, line);
    this.entries = null;
    // With nobody reading, nothing else would let go of the removed ones.
    if (this.order.push(line) > 1.25 * this.lines.size) this.order = this.order.filter(({ removed }) => !removed);
  }

  remove(assessed: AssessedVolume): void {
    const line = this.lines.get(assessed.volume.id);
    if (line?.assessed !== assessed) return;
    line.removed = true;
    this.lines.delete(assessed.volume.id);
    this.entries = null;
  }

  get(id: string, digest: RankedFindings): VolumeEntry | undefined {
    const line = this.lines.get(id);
    return line && entryOf(line, digest);
  }

  inOrder(digest: RankedFindings): readonly VolumeEntry[] {
    if (digest !== this.digested) this.heed(digest);
    if (this.entries) return this.entries;
    const entry = (line: Line): VolumeEntry => (line.entry ??= entryOf(line, digest));
    this.order = this.order.filter(({ removed }) => !removed).sort((a, b) => mostUrgentFirst(entry(a), entry(b)));
    return (this.entries = this.order.map(entry));
  }

  /** Forgets the entries of the volumes that had a finding, or have one now. */
  private heed(digest: RankedFindings): void {
    for (const id of [...(this.digested?.byVolume.keys() ?? []), ...digest.byVolume.keys()]) {
      const line = this.lines.get(id);
      if (line) line.entry = null;
    }
    [this.digested, this.entries] = [digest, null];
  }
}
