import type { Inventory } from "@/server/inventory/inventory";
import type { LiveRead } from "@/server/inventory/look";
import type { InventoryService } from "@/server/inventory-service/inventory-service";
import type { ManifestOptions } from "@/server/sources/source";
import { describeGap } from "@/server/model/fact";
import { Fault, isFault } from "@/server/model/fault";
import type { Json } from "@/server/model/json";
import type { Check, Plan } from "@/server/model/plan";
import type { Ref } from "@/server/model/ref";
import { judge } from "@/server/playbooks/judge";
import { checksOwedBy } from "@/server/playbooks/owners/release-gate";
import { Identities } from "./identities";
import type { Group } from "./lanes";
import { SharedLists } from "./shared-lists";

const LIST_SPACING_MS = 300;
/** More than this take turns, and each turn would read the whole of every list again. */
const MOST_LANES_THAT_LIST = 16;
const MOST_PASSES = 3;

/** What no longer holds among the checks, in sentences. Null if they all do. */
export function changesIn(checks: readonly Check[], inventory: Inventory): string | null {
  const changed = checks.flatMap((check) => {
    const { state, note } = judge([check], inventory);
    return state === "met" ? [] : (note ?? `This no longer holds: ${check.text}`);
  });
  return changed.length > 0 ? [...new Set(changed)].slice(0, 3).join(" ") : null;
}

/**
 * One lane's view of the live systems. An incomplete read throws, and so does an answer from another cluster, so
 * neither can pass for an absence.
 */
export class LiveChecker {
  private notBefore = 0;

  private constructor(
    private readonly inventoryService: InventoryService,
    private readonly source: string,
    private readonly lists: SharedLists,
    readonly identities: Identities,
    private readonly owed: ReadonlyMap<string, Check[]>,
  ) {}

  static for(inventoryService: InventoryService, plan: Plan, lanes = 1): LiveChecker {
    const spacingMs = lanes > 1 ? LIST_SPACING_MS : 0;
    const lists = new SharedLists((source) => inventoryService.live(source), spacingMs, lanes > MOST_LANES_THAT_LIST);
    const { source } = plan.target;
    const owed = checksOwedBy(plan, inventoryService.inventory(source));
    return new LiveChecker(inventoryService, source, lists, new Identities(inventoryService, plan), owed);
  }

  /** One that shares this one's reads. */
  forLane(): LiveChecker {
    return new LiveChecker(this.inventoryService, this.source, this.lists, this.identities, this.owed);
  }

  /** From now on, no list that has already begun will do. */
  forgetLists(): void {
    this.notBefore = performance.now();
  }

  /** Catching up with a followed list can take two seconds. All else that the answer rests on is then read again. */
  async ask<T>(question: (inventory: Inventory) => T, othersNotBefore = 0): Promise<T> {
    for (let pass = 1; ; pass++) {
      const { value, waitedMs } = await this.askOnce(question, othersNotBefore);
      if (waitedMs < 2 * LIST_SPACING_MS || pass === MOST_PASSES) return value;
      othersNotBefore = performance.now() - LIST_SPACING_MS;
    }
  }

  private async askOnce<T>(
    question: (inventory: Inventory) => T,
    othersNotBefore: number,
  ): Promise<{ value: T; waitedMs: number }> {
    let [forbidden, waitedMs] = [false, 0];
    const answered = new Set<string>();
    const read: LiveRead = async (query) => {
      const [followed, askedAt] = [this.lists.isFollowed(query), performance.now()];
      try {
        const facts = await this.lists.read(query, Math.max(this.notBefore, followed ? 0 : othersNotBefore));
        if (followed) waitedMs = Math.max(waitedMs, performance.now() - askedAt);
        answered.add(query.source);
        return facts;
      } catch (error) {
        forbidden ||= isFault(error, "forbidden");
        throw error;
      }
    };
    const { value, gaps } = await this.inventoryService.look(question, read, this.source);
    const gap = gaps.find(({ state }) => state === "forbidden") ?? gaps[0];
    if (gap) throw new Fault(forbidden || gap.state === "forbidden" ? "forbidden" : "unavailable", describeGap(gap));
    await this.identities.require(answered);
    return { value, waitedMs };
  }

  /** The whole object, or null if it is gone. */
  async manifest(ref: Ref, options?: ManifestOptions): Promise<Json | null> {
    const manifest = await this.inventoryService.live(ref.source).manifest(ref, options);
    // A match by UID speaks for itself.
    if (manifest === null || !ref.uid) await this.identities.require([ref.source]);
    return manifest;
  }

  /** Throws `stale`, with what has changed, unless the checks hold in lists that begin from now on. */
  async requireNow(checks: readonly Check[] = []): Promise<void> {
    if (checks.length === 0) return;
    this.forgetLists();
    const changed = await this.ask((inventory) => changesIn(checks, inventory));
    if (changed) throw new Fault("stale", changed);
  }

  /** Throws `stale`, with what has changed, unless every precondition of the group holds. */
  async requirePreconditions(group: Group): Promise<void> {
    const checks = group.flatMap(({ id, preconditions }) => [...preconditions, ...(this.owed.get(id) ?? [])]);
    if (checks.length > 0) await this.lists.turn(this.notBefore);
    // A lane that has acted takes no list that merely began while it waited for its turn.
    const othersNotBefore = this.notBefore && performance.now() - LIST_SPACING_MS;
    const changed = await this.ask((inventory) => changesIn(checks, inventory), othersNotBefore);
    if (changed) throw new Fault("stale", changed);
  }
}
