import type { FactStore, StoreChange } from "@/server/inventory/fact-store";
import { Inventory, type SearchNeed } from "@/server/inventory/inventory";
import { factOfLeak, LeakedPvs } from "@/server/inventory/leaked-pvs";
import { timeIn } from "@/server/inventory/time";
import type { Fact } from "@/server/model/fact";
import type { Finding } from "@/server/model/finding";
import type { Note } from "@/server/model/notes";
import { kindId, refKey } from "@/server/model/ref";
import type { Settings } from "@/server/model/settings";
import type { Volume } from "@/server/model/volume";
import { digest, type RankedFindings } from "./digest";
import { evaluate, type AssessedVolume, type Evaluation } from "./evaluate";
import { rulesIn } from "./index";
import { NewOrphans } from "./new-orphans";
import { unjudged } from "./unjudged";
import { VolumeIndex, type VolumeEntry } from "./volume-index";

export type { VolumeEntry };

interface CacheEntry {
  fact: Fact;
  volumes: readonly AssessedVolume[];
  slots: readonly number[];
  tick: number;
  validUntil: number;
}

const NO_VOLUMES: readonly AssessedVolume[] = [];

export interface Progress {
  /** False when the time ran out with work left. */
  finished: boolean;
  changed: boolean;
  /** What the observers learned, for storing. */
  notes: Note[];
  failures: { fact: Fact; error: unknown }[];
  /** The sources in which a verdict has just come to rest on a search. */
  toSearch: Set<string>;
}

/** A deleted PV lives on only in a note, which is judged as a fact is. */
function asFactChange(change: StoreChange): StoreChange {
  if (change.type !== "notes" || change.note.topic !== LeakedPvs.id) return change;
  return { type: change.note.value === null ? "remove" : "put", fact: factOfLeak(change.note.key) };
}

/** Every volume and finding, kept current by working out again only what read something that has changed. */
export class FindingsCache {
  private readonly entries = new Map<string, CacheEntry>();
  private readonly due = new Map<string, Fact>();
  private readonly volumeIndex = new VolumeIndex();
  private readonly found = new Map<string, Finding[]>();
  private readonly searches = new Map<string, SearchNeed[]>();
  private readonly newOrphans = new NewOrphans();
  private digested: RankedFindings | null = null;
  private changed = false;
  private midPass = false;
  private lastPassAt = 0;
  /** No unit falls due before the store changes again or this time comes. */
  private checked = { tick: -1, until: 0 };

  constructor(
    private readonly store: FactStore,
    private readonly settings: Settings,
  ) {
    const { evaluatedKinds } = rulesIn(store.registry);
    store.subscribe((heard) => {
      const change = asFactChange(heard);
      if (!("fact" in change) || !evaluatedKinds.has(kindId(change.fact))) return;
      const key = refKey(change.fact);
      if (change.type === "put") return void this.due.set(key, change.fact);
      this.drop(key);
      this.newOrphans.forget(key);
    });
  }

  findings(): readonly Finding[] {
    return this.digest().findings;
  }

  /** With each pod of a shared cause on its own, for whoever may see only some of them. */
  unmerged(): readonly Finding[] {
    return this.digest().unmerged;
  }

  /** Most urgent first, then largest. The same array until something changes. */
  volumes(): readonly VolumeEntry[] {
    return this.volumeIndex.inOrder(this.digest());
  }

  volume(id: string): VolumeEntry | undefined {
    return this.volumeIndex.get(id, this.digest());
  }

  /** The namespaces with a volume that nothing holds, unless a custom resource does. */
  candidateNamespaces(source: string): Set<string> {
    return new Set(
      [...this.searches.values()].flat().flatMap((need) => (need.source === source ? need.namespace : [])),
    );
  }

  /** How many facts wait to be judged. */
  get backlog(): number {
    return this.due.size;
  }

  /** Whether a new orphan is held back until this cluster's watches are proved current. */
  awaitsProofOf(source: string): boolean {
    return this.newOrphans.awaits(source);
  }

  /** Whether a source is known to have missed nothing up to `time`. One with no watches always is. */
  isCurrentSince(source: string, time: number): boolean {
    return this.newOrphans.isCurrentSince(source, time);
  }

  /** From the first call on, a source's new orphans wait for the next. */
  markCurrent(source: string, time: number): void {
    for (const fact of this.newOrphans.markCurrent(source, time))
      if (!this.due.has(refKey(fact))) this.due.set(refKey(fact), fact);
  }

  /** Works until all is current or `outOfTime` says to stop. Facts of a source in its first sync wait. */
  advance(now: number, outOfTime: () => boolean = () => false): Progress {
    this.lastPassAt = now;
    if (!this.midPass) this.findDue(now);
    const syncing = this.store.syncing();
    const progress: Progress = { finished: true, changed: false, notes: [], failures: [], toSearch: new Set() };
    for (const [key, fact] of this.due) {
      if (syncing.has(fact.source) && !this.entries.has(key)) continue;
      if (outOfTime()) {
        progress.finished = false;
        break;
      }
      const before = this.entries.get(key)?.volumes[0]?.volume;
      this.drop(key);
      try {
        this.work(key, fact, before, now, progress);
      } catch (error) {
        // One malformed object must not take the verdicts on all the others with it.
        progress.failures.push({ fact, error });
        this.newOrphans.forget(key);
        this.found.set(key, [unjudged(fact)]);
        this.invalidate(true);
      }
    }
    [progress.changed, this.changed, this.midPass] = [this.changed, false, !progress.finished];
    return progress;
  }

  private findDue(now: number): void {
    const { clock, derived } = this.store;
    derived.refresh();
    if (clock.now === this.checked.tick && now < this.checked.until) return;
    let until = Infinity;
    const mayHaveChanged = clock.takeTouched();
    this.entries.forEach(({ fact, validUntil, tick, slots }, key) => {
      if (validUntil > now && !(mayHaveChanged(slots) && clock.changedSince(tick, slots)))
        until = Math.min(until, validUntil);
      else if (!this.due.has(key)) this.due.set(key, fact);
    });
    this.checked = { tick: clock.now, until };
  }

  private work(key: string, fact: Fact, before: Volume | undefined, now: number, progress: Progress): void {
    const time = timeIn(fact.source, this.store.sources(), now);
    const inventory = new Inventory(this.store, this.settings, time);
    const judge = (): Evaluation => inventory.briefly(() => evaluate(fact, inventory, before));
    const { value: probed, slots } = this.store.track(() => inventory.probeSources(judge));
    const { value, sources } = probed;
    for (const note of value.notes) if (this.store.remember(note)) progress.notes.push(note);
    // The rules ran before the note on the PV that has gone, and offer a remedy from it.
    if (before?.pv && !value.volumes[0]?.volume.pv) this.due.set(key, fact);

    const candidates = inventory.searches.filter(({ isCandidate }) => isCandidate);
    if (candidates.length > 0) this.searches.set(key, candidates);
    for (const { source } of candidates) progress.toSearch.add(source);
    const findings = this.newOrphans.admit(key, fact, value.findings, sources, now);

    // Back from the source's clock to ours. An export's stands still.
    const validUntil = inventory.source(fact.source)?.asOf === undefined ? inventory.validUntil - time + now : Infinity;
    const silent = value.volumes.length === 0 && value.findings.length === 0;
    if (silent && slots.length === 0 && validUntil === Infinity) return;
    const volumes = value.volumes.length > 0 ? value.volumes : NO_VOLUMES;
    this.entries.set(key, { fact, volumes, slots, tick: this.store.clock.now, validUntil });
    this.checked.until = Math.min(this.checked.until, validUntil);
    for (const assessed of value.volumes) this.volumeIndex.add(assessed);
    if (findings.length > 0) this.found.set(key, findings);
    if (!silent) this.invalidate(findings.length > 0);
  }

  private drop(key: string): void {
    const volumes = this.entries.get(key)?.volumes ?? [];
    this.due.delete(key);
    this.entries.delete(key);
    this.searches.delete(key);
    for (const assessed of volumes) this.volumeIndex.remove(assessed);
    const hadFindings = this.found.delete(key);
    if (hadFindings || volumes.length > 0) this.invalidate(hadFindings);
  }

  private invalidate(findingsToo: boolean): void {
    if (findingsToo) this.digested = null;
    this.changed = true;
  }

  private digest(): RankedFindings {
    const { store, settings, found, lastPassAt } = this;
    return (this.digested ??= digest(
      [...found.values()].flat(),
      rulesIn(store.registry).order,
      new Inventory(store, settings, lastPassAt),
    ));
  }
}
