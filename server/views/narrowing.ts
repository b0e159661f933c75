import type { VolumeEntry } from "@/server/findings/cache";
import type { InventoryService } from "@/server/inventory-service/inventory-service";
import { bearsOn, choicesAmong, type FiledUnder } from "@/server/model/cluster-choice";
import type { Finding } from "@/server/model/finding";
import type { SourceInfo } from "@/server/model/source";
import type { Volume } from "@/server/model/volume";
import { clusterOfFinding, clusterOfVolume } from "./cluster-of";
import { byIdentity } from "./memo";

/** The cache hands out one array until something changes, so all the reads of a page share one pass over it. */
const partsOf = byIdentity((_all: readonly VolumeEntry[]) => new Map<string, readonly VolumeEntry[]>());

/**
 * What the switch in the header leaves in view: one cluster, cloud account or export. It only takes rows out of lists.
 * It decides nothing about rights, and no rule, plan or check knows of it.
 */
export class Narrowing implements FiledUnder {
  readonly id: string;
  readonly live: boolean;
  readonly own: string[];
  readonly shared: string[];

  private constructor(
    chosen: SourceInfo,
    known: readonly SourceInfo[],
    private readonly service: InventoryService,
  ) {
    [this.id, this.live] = [chosen.id, chosen.live];
    this.own = known.flatMap(({ id, host }) => (id === chosen.id || host === chosen.id ? id : []));
    this.shared = known.flatMap((each) => (bearsOn(each, chosen) && !this.own.includes(each.id) ? each.id : []));
  }

  /** Undefined if the switch does not offer `id` to someone who knows of these sources. */
  static to(id: string, known: readonly SourceInfo[], service: InventoryService): Narrowing | undefined {
    const chosen = choicesAmong(known).find((each) => each.id === id);
    return chosen && new Narrowing(chosen, known, service);
  }

  /** Whether a source may have something in view. */
  concerns(source: string): boolean {
    return this.own.includes(source) || this.shared.includes(source);
  }

  /** `clusterOf` is asked only about what lies in a shared source. */
  has(source: string, clusterOf?: () => string | null): boolean {
    return this.own.includes(source) || (this.shared.includes(source) && clusterOf?.() === this.id);
  }

  hasVolume(volume: Volume): boolean {
    return this.has(volume.head.source, () => clusterOfVolume(volume, this.service));
  }

  volumes(all: readonly VolumeEntry[]): readonly VolumeEntry[] {
    const [parts, key] = [partsOf(all), JSON.stringify([this.id, this.own, this.shared])];
    const part = parts.get(key) ?? all.filter(({ volume }) => this.hasVolume(volume));
    parts.set(key, part);
    return part;
  }

  findings(all: readonly Finding[]): readonly Finding[] {
    return all.filter((finding) => this.has(finding.subject.source, () => clusterOfFinding(finding, this.service)));
  }
}
