import type { VolumeEntry } from "@/server/findings/cache";
import { mergedAndRanked } from "@/server/findings/digest";
import {
  formerPvOutside,
  namedByFinding,
  namedInError,
  outsidersAmong,
  outsidersOf,
  type Outsider,
} from "@/server/findings/named-outside";
import type { Inventory } from "@/server/inventory/inventory";
import { lastSeenOf } from "@/server/inventory/last-seen";
import { placesOfCopy, safetyCopyNamed } from "@/server/inventory/safety-copies";
import { formerPlaceOf } from "@/server/inventory/volume-names";
import type { InventoryService } from "@/server/inventory-service/inventory-service";
import type { Finding } from "@/server/model/finding";
import { hasRoleAt, hasRoleEverywhere, type AuthScope, type Principal } from "@/server/model/principal";
import { refKey, type Ref } from "@/server/model/ref";
import { MAIN_REALM, type SourceStatus } from "@/server/model/source";
import { chainOf, type Volume } from "@/server/model/volume";
import type { Narrowing } from "./narrowing";
import { Redactor } from "./redactor";
import { Repeats } from "./repeats";

/** The inventory as one principal may see it. Every list, count and search starts here. */
export class Viewer {
  private readonly seesAll: boolean;
  private read: Inventory | undefined;
  private repeated: Repeats | null | undefined;

  constructor(
    readonly inventoryService: InventoryService,
    private readonly principal: Principal,
    /** Narrows the lists. What is asked for by its id is still found. */
    readonly only?: Narrowing,
  ) {
    this.seesAll = hasRoleEverywhere(principal, "viewer");
  }

  sees(place: AuthScope): boolean {
    return this.seesAll || hasRoleAt(this.principal, "viewer", place);
  }

  /** Whether an object belongs in a list of all sources. `clusterOf` places one that is in no cluster's own source. */
  lists(ref: Ref, clusterOf?: () => string | null): boolean {
    return this.sees(ref) && !this.isRepeat(ref) && (this.only?.has(ref.source, clusterOf) ?? true);
  }

  /** Whether an exported object stays out of a list of all sources, since a better source speaks for it. */
  isRepeat(ref: Ref): boolean {
    return this.repeats()?.has(ref) ?? false;
  }

  /** The better sources that describe the same system as an export. */
  originalsOf(source: string): string[] {
    return this.repeats()?.originalsOf(source) ?? [];
  }

  /** Most urgent first, then largest. Those of one source or one import are all there, and those of all sources once. */
  volumes(source?: string): readonly VolumeEntry[] {
    if (source)
      return this.seenOf(
        this.inventoryService.findingsCache.volumes().filter(({ volume }) => this.isIn(volume.head, source)),
      );
    const all = this.inventoryService.findingsCache.volumes();
    const [seen, repeats] = [this.seenOf(this.only?.volumes(all) ?? all), this.repeats()];
    return repeats ? seen.filter(({ volume }) => !repeats.hasVolume(volume.id)) : seen;
  }

  volumesWithRepeats(): readonly VolumeEntry[] {
    return this.seenOf(this.inventoryService.findingsCache.volumes());
  }

  volume(id: string): VolumeEntry | undefined {
    const entry = this.inventoryService.findingsCache.volume(id);
    return entry && this.seesVolume(entry) ? this.redacted(entry) : undefined;
  }

  /** By risk, then size. `source` is as for `volumes`. */
  findings(source?: string): readonly Finding[] {
    const { findingsCache } = this.inventoryService;
    const all = this.seesAll ? findingsCache.findings() : findingsCache.unmerged();
    const inView = source ? all : (this.only?.findings(all) ?? all);
    const seen = this.seesAll ? inView : this.seenAmong(inView);
    if (source) return seen.filter(({ subject }) => this.isIn(subject, source));
    const repeats = this.repeats();
    return repeats ? seen.filter((finding) => !repeats.hasFinding(finding)) : seen;
  }

  /** Takes findings that have not been merged, so that a shared cause counts only the pods that this person may see. */
  seenAmong(unmerged: readonly Finding[]): readonly Finding[] {
    const seen = this.seesAll ? unmerged : unmerged.flatMap((finding) => this.shown(finding) ?? []);
    return mergedAndRanked(seen, this.inventory());
  }

  /** An error from a source, without the names of other namespaces' objects. */
  quote(error: string, source: string): string {
    return this.seesAll
      ? error
      : (this.redactorFor(namedInError(error, source, this.inventory()))?.text(error) ?? error);
  }

  /** Stored words about a volume, without the names of what holds it from other namespaces. */
  quoteAbout(volumeId: string, text: string): string {
    const entry = this.seesAll ? undefined : this.inventoryService.findingsCache.volume(volumeId);
    return (entry && this.redactorFor(outsidersOf(entry, this.inventory()))?.text(text)) ?? text;
  }

  /** Someone limited to namespaces still needs to know whether their source could be read. */
  sources(): SourceStatus[] {
    return this.inventoryService.statuses().filter(({ id }) => this.knowsOf(id) && (this.only?.concerns(id) ?? true));
  }

  /** Whether they have a role in any part of a source, which need not be connected now. */
  knowsOf(source: string): boolean {
    return this.principal.grants.some(({ sources }) => sources?.includes(source) ?? true);
  }

  /** The places in each of which someone needs a role to see a finding. */
  placesOf(finding: Finding): [AuthScope, ...AuthScope[]] {
    return this.scopesOf(finding, this.ownVolumeOf(finding));
  }

  private shown(finding: Finding): Finding | undefined {
    const own = this.ownVolumeOf(finding);
    const places = this.scopesOf(finding, own);
    if (!places.every((place) => this.sees(place))) return undefined;
    const outsiders = outsidersAmong(namedByFinding(finding), places[0], own, this.inventory());
    const { verdict, subject, consequence, summary, evidence } = finding;
    const said = verdict === "stuck" ? [consequence, summary, ...evidence.map(({ text }) => text)].join(" ") : "";
    const quoted = namedInError(said, subject.source, this.inventory());
    const past = own ? formerPvOutside(own, this.inventory()) : [];
    return this.redactorFor([...outsiders, ...past, ...quoted])?.finding(finding) ?? finding;
  }

  private seenOf(all: readonly VolumeEntry[]): readonly VolumeEntry[] {
    return this.seesAll ? all : all.flatMap((entry) => (this.seesVolume(entry) ? this.redacted(entry) : []));
  }

  /** `scope` is a source's id, or an import's. */
  private isIn({ source }: Ref, scope: string): boolean {
    return source === scope || (scope !== MAIN_REALM && this.inventory().source(source)?.realm === scope);
  }

  private inventory(): Inventory {
    return (this.read ??= this.inventoryService.inventory());
  }

  private redacted(entry: VolumeEntry): VolumeEntry {
    if (this.seesAll) return entry;
    const shown = this.withOwnerInSight(this.redactorFor(outsidersOf(entry, this.inventory()))?.entry(entry) ?? entry);
    const workload = lastSeenOf(entry.volume, this.inventory())?.lastWorkload;
    const past = [formerPlaceOf(entry.volume, this.inventory()), workload?.namespace ? workload : undefined];
    const withheld = past.some((place) => place && !this.sees(place));
    return withheld ? { ...shown, volume: { ...shown.volume, pastWithheld: true } } : shown;
  }

  /** Whoever sees a volume sees whose it is. The object that said so may be in a cluster or a namespace that they do not. */
  private withOwnerInSight(entry: VolumeEntry): VolumeEntry {
    const { owner, volume } = entry;
    const from = owner?.from;
    if (!from || from.uid === volume.head.uid) return entry;
    const namespace = from.kind === "Namespace" ? from.name : from.namespace;
    return this.sees({ source: from.source, namespace }) ? entry : { ...entry, owner: { ...owner, from: null } };
  }

  private redactorFor(outsiders: readonly Outsider[]): Redactor | undefined {
    const hidden = outsiders.filter(({ place }) => !this.sees(place));
    if (hidden.length === 0) return undefined;
    return new Redactor(
      hidden,
      hidden.flatMap(({ ref: { source } }) => (this.knowsOf(source) ? [] : source)),
    );
  }

  /** Null where there is no export beside another source, which is the common case and must cost nothing. */
  private repeats(): Repeats | null {
    if (this.repeated !== undefined) return this.repeated;
    const { facts } = this.inventoryService;
    const sources = facts.sources().filter(({ id }) => this.knowsOf(id));
    // An export that is chosen alone is shown whole.
    const mayRepeat = this.only?.live !== false && sources.length > 1 && sources.some(({ live }) => !live);
    this.repeated = mayRepeat
      ? new Repeats(facts, sources, this.volumesWithRepeats(), (place) => this.sees(place))
      : null;
    return this.repeated;
  }

  private seesVolume({ volume }: VolumeEntry): boolean {
    return this.sees({ source: volume.head.source, namespace: volume.namespace });
  }

  private ownVolumeOf({ subject, volumeIds }: Finding): Volume | undefined {
    const volume =
      volumeIds.length === 1 ? this.inventoryService.findingsCache.volume(volumeIds[0] ?? "")?.volume : undefined;
    return volume && chainOf(volume).some((link) => refKey(link) === refKey(subject)) ? volume : undefined;
  }

  /** A finding on a PV, a disk or a copy lies where its volume does. One on a node may name any namespace, so it has none. */
  private scopesOf({ subject }: Finding, own: Volume | undefined): [AuthScope, ...AuthScope[]] {
    if (subject.namespace) return [subject];
    if (subject.kind === "Namespace") return [{ source: subject.source, namespace: subject.name }];
    const copy = safetyCopyNamed(subject, this.inventory());
    return copy ? placesOfCopy(copy) : [{ source: subject.source, namespace: own?.namespace }];
  }
}
