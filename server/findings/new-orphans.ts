import type { Fact } from "@/server/model/fact";
import type { Finding } from "@/server/model/finding";

/**
 * A watch can be dead without having closed. So what has just become an orphan is not shown until the watches of
 * every cluster that the verdict rests on have been proved current since.
 */
export class NewOrphans {
  /** A source that is not here has no watches, or is in its first read. */
  private readonly currentAt = new Map<string, number>();
  private readonly orphans = new Map<string, { uid: string; since: number }>();
  private readonly waiting = new Map<string, { fact: Fact; sources: string[] }>();

  /** The findings about a fact that may be shown. `sources` are those that they rest on. */
  admit(key: string, fact: Fact, findings: Finding[], sources: ReadonlySet<string>, now: number): Finding[] {
    const known = this.orphans.get(key);
    this.forget(key);
    if (!findings.some(({ verdict }) => verdict === "orphan")) return findings;
    const since = known?.uid === fact.uid ? known.since : now;
    this.orphans.set(key, { uid: fact.uid, since });
    const behind = [...new Set([fact.source, ...sources])].filter((id) => (this.currentAt.get(id) ?? since) < since);
    if (behind.length === 0) return findings;
    this.waiting.set(key, { fact, sources: behind });
    return findings.filter(({ verdict }) => verdict !== "orphan");
  }

  forget(key: string): void {
    this.orphans.delete(key);
    this.waiting.delete(key);
  }

  isCurrentSince(source: string, time: number): boolean {
    return (this.currentAt.get(source) ?? time) >= time;
  }

  awaits(source: string): boolean {
    return [...this.waiting.values()].some(({ sources }) => sources.includes(source));
  }

  /** Notes that a source has missed nothing up to `time`, and returns the facts that waited for it. */
  markCurrent(source: string, time: number): Fact[] {
    this.currentAt.set(source, time);
    return [...this.waiting.values()].flatMap(({ fact, sources }) => (sources.includes(source) ? fact : []));
  }
}
