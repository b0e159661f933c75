import { VERDICTS, type Finding, type Verdict } from "@/server/model/finding";
import { withChanges } from "@/server/model/sorted";
import { verdictOf, type RankedFindings } from "./digest";
import type { AssessedVolume } from "./evaluate";

export interface VolumeEntry extends AssessedVolume {
  verdict: Verdict;
  findings: readonly Finding[];
}

interface Line {
  assessed: AssessedVolume;
  /** What stands for it in the order, once it has a place there. */
  entry: VolumeEntry | null;
}

const NO_FINDINGS: readonly Finding[] = [];

/** The id breaks ties, so that rows stay put while the findings cache changes. */
function mostUrgentFirst(a: VolumeEntry, b: VolumeEntry): number {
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

/** The findings cache's volumes. Their order is kept between reads, so a read compares only those that have changed. */
export class VolumeIndex {
  private readonly lines = new Map<string, Line>();
  private entries: readonly VolumeEntry[] = [];
  private readonly unplaced = new Set<Line>();
  private outdated: VolumeEntry[] = [];
  private digested: RankedFindings | null = null;

  add(assessed: AssessedVolume): void {
    this.drop(this.lines.get(assessed.volume.id));
    const line = { assessed, entry: null };
    this.lines.set(assessed.volume.id, line);
    this.unplaced.add(line);
  }

  remove(assessed: AssessedVolume): void {
    const line = this.lines.get(assessed.volume.id);
    if (line?.assessed === assessed) this.drop(line);
  }

  get(id: string, digest: RankedFindings): VolumeEntry | undefined {
    const line = this.lines.get(id);
    return line && entryOf(line, digest);
  }

  inOrder(digest: RankedFindings): readonly VolumeEntry[] {
    if (digest !== this.digested) this.heed(digest);
    if (this.unplaced.size > 0 || this.outdated.length > 0)
      this.reorder([...this.unplaced].map((line) => (line.entry = entryOf(line, digest))));
    this.unplaced.clear();
    return this.entries;
  }

  private drop(line: Line | undefined): void {
    if (!line) return;
    this.lines.delete(line.assessed.volume.id);
    this.unplaced.delete(line);
    if (line.entry) this.outdated.push(line.entry);
    // With nobody reading, nothing else would let go of them.
    if (this.outdated.length > this.entries.length / 4) this.reorder([]);
  }

  private reorder(added: VolumeEntry[]): void {
    this.entries = withChanges(this.entries, { removed: this.outdated, added }, mostUrgentFirst);
    this.outdated = [];
  }

  /** Places again the volumes that had a finding, or have one now. */
  private heed(digest: RankedFindings): void {
    for (const id of [...(this.digested?.byVolume.keys() ?? []), ...digest.byVolume.keys()]) {
      const line = this.lines.get(id);
      if (!line?.entry) continue;
      this.outdated.push(line.entry);
      line.entry = null;
      this.unplaced.add(line);
    }
    this.digested = digest;
    // A reader may tell from a new array that the findings have changed.
    this.entries = [...this.entries];
  }
}
